"""Policies: baselines, local models, OpenAI-compatible servers and the user's own."""
