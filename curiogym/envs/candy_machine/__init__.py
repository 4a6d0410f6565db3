"""The candy-machine study."""
