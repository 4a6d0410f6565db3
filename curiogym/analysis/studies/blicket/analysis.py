"""What the blicket game adds to the analysis."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from curiogym.analysis.base import Analysis
from curiogym.analysis.load.people.published import recognised
from curiogym.analysis.stats.intervals import Estimate, mean_estimate
from curiogym.analysis.stats.weights import weights_of
from curiogym.envs import blicket
from curiogym.envs.blicket.observer import RULES
from curiogym.envs.blicket.tables import ANSWER_COLUMNS, TEST_COLUMNS, blicket_cohorts
from curiogym.envs.core.cohorts import Cohort
from curiogym.envs.core.measure import Measure
from curiogym.files import FileTable


def over_rules(rows: pd.DataFrame, measure: Measure) -> Estimate:
    """A mean in which both rules weigh the same. A fixed plan can suit one, and not the two."""
    totals = (
        pd.Series(weights := weights_of(rows)).groupby(rows["rule"].to_numpy()).transform("sum")
    )
    if rows["rule"].nunique() < len(RULES):
        return Estimate(note="it needs games under both rules")
    values, units = rows[measure.column], rows[measure.cluster]
    return mean_estimate(values, units, measure.bounds, weights / totals.to_numpy())


class BlicketAnalysis(Analysis):
    statistics = {"over_rules": over_rules}
    reads = ("rule",)
    people_tables = (ANSWER_COLUMNS, TEST_COLUMNS)

    @classmethod
    def join_people(cls, tables: Sequence[FileTable], study: Any) -> list[Cohort]:
        return recognised(blicket_cohorts(tables, study), blicket.__name__)


ANALYSIS = BlicketAnalysis
