"""The social chat's analysis."""
