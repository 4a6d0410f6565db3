"""The analysis of inquiry."""
