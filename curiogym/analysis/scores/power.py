"""Planning a run: what its design can detect, and what size a pilot says that it needs."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
from scipy.special import chdtri

from curiogym.analysis.base import Analysis
from curiogym.analysis.load.groups import Group
from curiogym.analysis.scores.measures import score, statistic_of
from curiogym.analysis.scores.paired import contenders, contrasts
from curiogym.analysis.scores.saved_scores import NEEDS_CODE
from curiogym.analysis.scores.verdicts import scale_of
from curiogym.analysis.stats.computable import CannotComputeError
from curiogym.analysis.stats.intervals import Estimate
from curiogym.analysis.stats.power import LARGEST, Sample, smallest
from curiogym.envs.core.measure import Bounds, Measure

CHANCE, TWIN = "chance", "another such agent"
COLUMNS = ["study", "measure", "agent", "against", "detectable", "difference", "tasks", "repeats"]
ROUGH_BELOW, MOST_REPEATS = 30, 1_000


def sample_of(tables: Sequence[pd.DataFrame], measure: Measure, analysis: Analysis) -> Sample:
    if (statistic := statistic_of(measure, analysis.statistics)) is None:
        raise CannotComputeError(NEEDS_CODE)
    if any(table.empty for table in tables):
        raise CannotComputeError("no episode has finished")

    def scorer(rows: pd.DataFrame) -> Estimate:
        return score(rows, measure, statistic).estimate

    return Sample(tables, scorer, measure.cluster)


def power_table(
    studies: Sequence[Sequence[Group]], name: str | None, gap: float | None, power: float
) -> pd.DataFrame:
    """The size that each comparison in a pilot needs. `studies` has each study's groups."""
    rows = [row for groups in studies for row in _rows(groups, name, gap, power)]
    numbers = {"detectable": float, "difference": float, "tasks": "Int64", "repeats": "Int64"}
    return pd.DataFrame(rows, columns=[*COLUMNS, "note"]).astype(numbers)


def _rows(
    groups: Sequence[Group], name: str | None, gap: float | None, power: float
) -> Iterator[dict[str, Any]]:
    played = [group for group in contenders(groups) if group.kind != "people"]
    pairs = [pair for pair in contrasts(groups) if set(pair) <= set(played)]
    for own in [*((group,) for group in played), *pairs]:
        measure = own[0].measures.get(name) if name else own[0].primary
        if measure is None or measure.name not in own[-1].measures:
            continue
        if len({group.life for group in own}) > 1:
            continue  # their units differ, so neither can be resampled with the other's
        against = [CHANCE] * (measure.chance is not None) + [TWIN] * (not pairs)
        against = [own[1].label] if len(own) == 2 else against
        found: list[dict[str, Any]]
        try:
            sample = sample_of(
                [g.table_for(measure, "task", "repeat") for g in own], measure, own[0].analysis
            )
            wanted, available = (
                gap or _span(scale_of(measure)) / 10 or None,
                own[0].study_spec.task_count,
            )
            if (span := _span(measure.range)) and wanted and wanted > span:
                raise CannotComputeError(f"no difference can exceed {span:g}, the whole scale")
            twins = [len(own) == 1 and other == TWIN for other in against]
            found = [_need(sample, wanted, twin, power, available) for twin in twins]
        except CannotComputeError as reason:
            found = [{"note": str(reason)}] * len(against)
        identity = {"study": own[0].study, "measure": measure.name, "agent": own[0].label}
        for other, need in zip(against, found, strict=True):
            yield identity | {"against": other} | need


def _span(bounds: Bounds) -> float:
    return 0 if bounds is None or bounds[1] is None else bounds[1] - bounds[0]


def _need(
    sample: Sample, gap: float | None, twin: bool, power: float, available: int
) -> dict[str, Any]:
    row: dict[str, Any] = {"detectable": sample.detectable(sample.size, twin, power)}
    if gap is None:
        return row | {"note": "it has no bounds, so name a difference"}
    row["difference"] = gap
    if (size := sample.size_for(gap, twin, power)) is None:
        why = f": its score varies too much over the {sample.stimuli} stimuli that repeats share"
        return row | {"note": "no run could be large enough" + why * (sample.stimuli < LARGEST)}
    if sample.cluster != "task":
        row |= {"tasks": sample.tasks, "repeats": size * sample.repeats // sample.size}
    elif size <= available:
        row |= {"tasks": size, "repeats": sample.repeats}
    elif repeats := _repeats_of_all_tasks(sample, gap, twin, power, available):
        row |= {"tasks": available, "repeats": repeats}
    else:
        unknown = "a pilot with 2 repeats would show whether more repeats help"
        why = unknown if sample.repeats == 1 else "more repeats would not make up for that"
        return row | {"note": f"it needs {size:,} tasks, and the study has {available:,}; {why}"}
    degrees = sample.units - 1
    rough = f"small pilot: it may take {degrees / chdtri(degrees, 0.95):.1f} times as many"
    taste = "a taste for some stimuli, which this pilot hints at, would raise the need"
    notes = [rough] * (sample.units < ROUGH_BELOW) + [taste] * bool(sample.may_have_a_taste)
    return row | {"note": "; ".join(notes)}


def _repeats_of_all_tasks(
    sample: Sample, gap: float, twin: bool, power: float, tasks: int
) -> int | None:
    def is_enough(repeats: int) -> bool:
        return sample.power(gap, tasks, twin, sample.noise_at(repeats)) >= power

    return smallest(is_enough, 1, MOST_REPEATS) if is_enough(MOST_REPEATS) else None
