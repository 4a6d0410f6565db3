"""Where `adapters/inspect.py` still finds `trial_table`."""

from curiogym.analysis.load.trials import trial_table as trial_table
