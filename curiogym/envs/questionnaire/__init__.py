"""The questionnaire study."""
