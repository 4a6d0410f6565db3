"""AutoGen agents and teams as policies."""
