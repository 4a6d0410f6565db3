"""People's trials as a run folder, so that they go through the same statistics as a model's."""
