"""The analysis of Liquin, Callaway and Lombrozo, for any group's candy-machine trials.

Each result comes in two forms. `paper` is their random-intercept model, which reproduces what they
print but assumes that all participants share one slope, so its intervals and p-values are too
small. `clustered` leaves out one participant at a time, and is the one to base a claim on.
What cannot be computed is `None`, and a `note` beside it says why.
"""

from curiogym.analysis.liquin.checks import (
    ManipulationCheck,
    outcome_by_condition_check,
    value_estimate_check,
)
from curiogym.analysis.liquin.comparison import CrossGroupModel, Interaction, cross_group_models
from curiogym.analysis.liquin.regressions import (
    Coefficient,
    Correlations,
    feature_correlations,
    multiple_regressions,
    single_regressions,
)
from curiogym.analysis.liquin.tables import MODELS, TRIGGERS
from curiogym.analysis.stats.regression import Contrast

__all__ = [
    "MODELS",
    "TRIGGERS",
    "Coefficient",
    "Contrast",
    "Correlations",
    "CrossGroupModel",
    "Interaction",
    "ManipulationCheck",
    "cross_group_models",
    "feature_correlations",
    "multiple_regressions",
    "outcome_by_condition_check",
    "single_regressions",
    "value_estimate_check",
]
