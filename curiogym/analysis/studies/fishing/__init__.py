"""The analysis of fishing."""
