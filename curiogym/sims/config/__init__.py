"""From YAML or arguments to a plan."""
