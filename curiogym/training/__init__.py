"""Thinking traces, SFT and GRPO. Only what trains imports torch."""
