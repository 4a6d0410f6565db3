"""From a config to episodes, and from episodes to a run folder."""
