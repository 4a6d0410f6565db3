"""The analysis of the blicket game."""
