"""What a run costs: estimates, usage and budgets."""
