"""The few functions that join the parts. The package exports them."""

from curiogym.analysis.results import Results
from curiogym.api.audits import audit, lens
from curiogym.api.people import import_people
from curiogym.api.runs import dry_run, load, report, run
from curiogym.api.training import export, traces, train
from curiogym.training.rollouts import Rollouts

__all__ = [
    "Results",
    "Rollouts",
    "audit",
    "dry_run",
    "export",
    "import_people",
    "lens",
    "load",
    "report",
    "run",
    "traces",
    "train",
]
