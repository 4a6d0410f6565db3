"""Intervals, regressions and models. Nothing here knows of any study."""
