"""The few functions that join the parts. The package exports them."""

from curiogym.analysis.base import Analysis
from curiogym.analysis.report.blocks import Figure, Part, Table
from curiogym.analysis.results import Results
from curiogym.analysis.stats.intervals import Estimate
from curiogym.api.audits import audit, lens
from curiogym.api.checks import check_study
from curiogym.api.frameworks import import_logs, serve
from curiogym.api.merging import merge
from curiogym.api.people import import_people
from curiogym.api.planning import dry_run, power
from curiogym.api.reports import load, report
from curiogym.api.runs import run
from curiogym.api.training import dry_train, dry_transfer, export, traces, train, transfer
from curiogym.training.rollouts import Rollouts

__all__ = [
    "Analysis",
    "Estimate",
    "Figure",
    "Part",
    "Results",
    "Rollouts",
    "Table",
    "audit",
    "check_study",
    "dry_run",
    "dry_train",
    "dry_transfer",
    "export",
    "import_logs",
    "import_people",
    "lens",
    "load",
    "merge",
    "power",
    "report",
    "run",
    "serve",
    "traces",
    "train",
    "transfer",
]
