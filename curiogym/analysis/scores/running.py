"""The score so far, for a run's progress."""

from collections.abc import Sequence

import pandas as pd

from curiogym.analysis.base import analysis_of
from curiogym.analysis.formats import number
from curiogym.analysis.load.trials import trial_table
from curiogym.analysis.scores.measures import score, statistic_of
from curiogym.envs.core.checked_measures import checked_measures
from curiogym.envs.core.measure import primary_of
from curiogym.sims.config.plan import Cell
from curiogym.sims.store.describing import describe_study
from curiogym.sims.store.records import Episode


def running_score(cell: Cell, records: Sequence[Episode]) -> str:
    """The primary measure's name and value in some of a cell's episodes; or "", if it has none."""
    measure = primary_of(checked_measures(cell.study.made))
    analysis = analysis_of(cell.study.made)([describe_study(cell.study, cell.partners)], {})
    statistic = statistic_of(measure, analysis.statistics) if measure else None
    rows = pd.DataFrame(
        {"episode": record["id"], "task": record["task"], "repeat": record["repeat"]} | trial
        for record in records
        for trial in record["trials"]
    )
    if measure is None or statistic is None or measure.per != "trial" or measure.versus:
        return ""
    value = score(analysis.derived(trial_table(rows, rows)), measure, statistic).estimate.value
    return "" if value is None else f"{measure.name} {number(value)}"
