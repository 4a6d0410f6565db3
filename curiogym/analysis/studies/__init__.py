"""What particular studies add to the analysis."""
