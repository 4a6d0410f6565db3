"""Playing a plan: the episode loop, the runner, progress and Ray."""
