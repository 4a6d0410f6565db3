"""Any model that Inspect AI can call, as an agent."""
