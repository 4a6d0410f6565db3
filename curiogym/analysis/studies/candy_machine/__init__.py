"""The candy machine's analysis."""
