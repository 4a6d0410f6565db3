"""The hierarchical ordinal model of the 1-4 ratings. It is ours: the paper has none."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from curiogym.analysis.liquin import TRIGGERS, z_scored_features, z_scored_ratings
from curiogym.analysis.load.groups import Group
from curiogym.analysis.report.blocks import Part, Table
from curiogym.analysis.scores.paired import contenders
from curiogym.analysis.stats.computable import CannotComputeError
from curiogym.analysis.stats.intervals import MIN_CLUSTERS, Estimate
from curiogym.analysis.stats.ordinal import OrdinalFit, fit_ordinal
from curiogym.analysis.studies.candy_machine.statistics import participants
from curiogym.errors import SamplingError, require_extra

POINTS = 4


def fit_ratings(trials: pd.DataFrame, **sampling: Any) -> OrdinalFit:
    """One group's weights on `TRIGGERS`, in log odds for one SD of each.

    Participants who gave one rating throughout are left out, as they are from the paper's models.
    """
    require_extra("bayes", "the ordinal model", "pymc", "arviz")
    try:
        rows = z_scored_ratings(trials, TRIGGERS)
        if (count := rows["episode"].nunique()) < MIN_CLUSTERS:
            raise CannotComputeError(
                f"it needs {MIN_CLUSTERS} participants whose ratings vary, and has {count}"
            )
        features, levels = z_scored_features(rows, TRIGGERS), rows["curiosity"].to_numpy(int) - 1
        return fit_ordinal(levels, POINTS, features, rows["episode"], **sampling)
    except CannotComputeError as reason:
        return OrdinalFit(dict.fromkeys(TRIGGERS, Estimate(note=str(reason))), {}, note=str(reason))


def ordinal_part(groups: Sequence[Group], draws: int) -> Part:
    rows = []
    for group in contenders(groups):
        try:
            fit = fit_ratings(participants(group), draws=draws)
        except SamplingError as error:
            raise SamplingError(f"{group.label}: {error}") from None
        diagnostics = vars(fit.diagnostics) if fit.diagnostics else {}
        rows.append({"agent": group.label, **fit.weights, **diagnostics})
    caption = (
        "A hierarchical model of the raw 1-4 ratings: posterior means and 95% intervals, in log "
        "odds for one SD of each feature."
    )
    table = Table(f"{groups[0].study}-ordinal", "Ordinal model", pd.DataFrame(rows), caption)
    return Part(tables=[table])
