"""Other frameworks. Nothing imports these: the registry of agents finds them by name."""
