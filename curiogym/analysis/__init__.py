"""From trial tables to statistics to a report. Nothing here calls a model."""
