"""Planning a run: what its design can detect, and what size a pilot says that it needs."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
from scipy.special import chdtri

from curiogym.analysis.base import Analysis
from curiogym.analysis.formats import counted, listed
from curiogym.analysis.load.groups import Group
from curiogym.analysis.scores.measures import score, statistic_of
from curiogym.analysis.scores.paired import contenders, contrasts
from curiogym.analysis.scores.saved_scores import NEEDS_CODE
from curiogym.analysis.scores.verdicts import scale_of
from curiogym.analysis.stats.computable import CannotComputeError
from curiogym.analysis.stats.intervals import Estimate
from curiogym.analysis.stats.power import LARGEST, Pilot, smallest
from curiogym.envs.core.measure import Bounds, Measure

CHANCE, ANOTHER_AGENT = "chance", "another such agent"
COLUMNS = ["study", "measure", "agent", "against", "detectable", "difference", "tasks", "repeats"]
ROUGH_BELOW, MOST_REPEATS = 30, 1_000


def pilot_of(tables: Sequence[pd.DataFrame], measure: Measure, analysis: Analysis) -> Pilot:
    if (statistic := statistic_of(measure, analysis.statistics)) is None:
        raise CannotComputeError(NEEDS_CODE)
    if any(table.empty for table in tables):
        raise CannotComputeError("no episode has finished")

    def scorer(rows: pd.DataFrame) -> Estimate:
        return score(rows, measure, statistic).estimate

    return Pilot(tables, scorer, measure.cluster)


def power_table(
    studies: Sequence[Sequence[Group]], name: str | None, gap: float | None, power: float
) -> pd.DataFrame:
    """The size that each comparison in a pilot needs. `studies` has each study's groups."""
    rows = [row for groups in studies for row in _rows(groups, name, gap, power)]
    numbers = {"detectable": float, "difference": float, "tasks": "Int64", "repeats": "Int64"}
    return pd.DataFrame(rows, columns=[*COLUMNS, "note"]).astype(numbers)


def recommendation(needs: pd.DataFrame, power: float) -> str:
    """One sentence, with the sizes that are enough for every row that any size is enough for."""
    sized = needs.dropna(subset="repeats")
    if sized.empty:
        return "No size can be recommended from this pilot: see each row's note."
    sizes = sized.groupby("study", sort=False)[["tasks", "repeats"]].max().itertuples()
    runs = (
        f"{study} with {counted(repeats, 'repeat')}" + f" of {tasks:,} tasks" * bool(tasks > 1)
        for study, tasks, repeats in sizes
    )
    but = f", but for the {len(needs) - len(sized)} with no size" * (len(sized) < len(needs))
    return (
        f"Recommendation: run {listed(runs)}. If scores are as noisy as in the pilot, at least "
        f"{power:.0%} of such runs would show each of these differences{but}. "
        "Take more if a note says that the pilot is small, or to show an interaction."
    )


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
        against = [CHANCE] * (measure.chance is not None) + [ANOTHER_AGENT] * (not pairs)
        against = [own[1].label] if len(own) == 2 else against
        found: list[dict[str, Any]]
        try:
            pilot = pilot_of(
                [g.table_for(measure, "task", "repeat") for g in own], measure, own[0].analysis
            )
            wanted, available = (
                gap or _span(scale_of(measure)) / 10 or None,
                own[0].study_spec.task_count,
            )
            if (span := _span(measure.range)) and wanted and wanted > span:
                raise CannotComputeError(f"no difference can exceed {span:g}, the whole scale")
            unpaired = [len(own) == 1 and other == ANOTHER_AGENT for other in against]
            found = [_need(pilot, wanted, two, power, available) for two in unpaired]
        except CannotComputeError as reason:
            found = [{"note": str(reason)}] * len(against)
        identity = {"study": own[0].study, "measure": measure.name, "agent": own[0].label}
        for other, need in zip(against, found, strict=True):
            yield identity | {"against": other} | need


def _span(bounds: Bounds) -> float:
    return 0 if bounds is None or bounds[1] is None else bounds[1] - bounds[0]


def _need(
    pilot: Pilot, gap: float | None, two_agents: bool, power: float, available: int
) -> dict[str, Any]:
    row: dict[str, Any] = {"detectable": pilot.detectable(pilot.size, two_agents, power)}
    if gap is None:
        return row | {"note": "it has no bounds, so name a difference"}
    row["difference"] = gap
    if (size := pilot.size_for(gap, two_agents, power)) is None:
        why = f": its score varies too much over the {pilot.stimuli} stimuli that repeats share"
        return row | {"note": "no run could be large enough" + why * (pilot.stimuli < LARGEST)}
    if pilot.cluster != "task":
        row |= {"tasks": pilot.tasks, "repeats": size * pilot.repeats // pilot.size}
    elif size <= available:
        row |= {"tasks": size, "repeats": pilot.repeats}
    elif repeats := _repeats_of_all_tasks(pilot, gap, two_agents, power, available):
        row |= {"tasks": available, "repeats": repeats}
    else:
        unknown = "a pilot with 2 repeats would show whether more repeats help"
        why = unknown if pilot.repeats == 1 else "more repeats would not make up for that"
        return row | {"note": f"it needs {size:,} tasks, and the study has {available:,}; {why}"}
    degrees = pilot.units - 1
    rough = f"small pilot: it may take {degrees / chdtri(degrees, 0.95):.1f} times as many"
    taste = "a taste for some stimuli, which this pilot hints at, would raise the need"
    notes = [rough] * (pilot.units < ROUGH_BELOW) + [taste] * bool(pilot.may_have_a_taste)
    return row | {"note": "; ".join(notes)}


def _repeats_of_all_tasks(
    pilot: Pilot, gap: float, two_agents: bool, power: float, tasks: int
) -> int | None:
    def is_enough(repeats: int) -> bool:
        return pilot.power(gap, tasks, two_agents, pilot.noise_at(repeats)) >= power

    return smallest(is_enough, 1, MOST_REPEATS) if is_enough(MOST_REPEATS) else None
