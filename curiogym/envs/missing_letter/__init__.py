"""The missing-letter study."""
