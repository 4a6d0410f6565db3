"""The analysis of observe-or-bet."""
