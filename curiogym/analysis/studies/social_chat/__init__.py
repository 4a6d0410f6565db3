"""The reasoning study's analysis."""
