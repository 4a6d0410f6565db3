"""The questionnaire's analysis."""
