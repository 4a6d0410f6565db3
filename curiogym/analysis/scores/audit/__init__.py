"""Trait or prompt: how an agent's scores move with wording, option order and persona."""
