"""The difference between two groups' scores, on the tasks and seeds that both have."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from curiogym.analysis.formats import counted
from curiogym.analysis.groups import Group
from curiogym.analysis.measures import Score
from curiogym.analysis.stats.intervals import NO_SPREAD, Estimate
from curiogym.envs.core.measure import Measure
from curiogym.sims.manifest import unswept


def difference(first: Estimate, second: Estimate) -> Estimate:
    """`first` minus `second`. Units that have the same label in both `jackknife_deltas` are paired.

    The interval is built from the two scores' own and their correlation (MOVER: Zou and Donner
    2008), so it stays sound at the bounds. As Newcombe (1998) does for paired rates, we shrink a
    positive correlation: a few units that all agree do not show that every unit would.
    """
    if first.value is None or second.value is None:
        return Estimate(note=first.note if first.value is None else second.note)
    value, n = first.value - second.value, min(first.n, second.n)
    clusters = min(first.clusters, second.clusters)
    if first.low is None or first.high is None or second.low is None or second.high is None:
        note = first.note if first.low is None else second.note
        return Estimate(value, n=n, clusters=clusters, note=note)
    r = 0.0
    if first.jackknife_deltas is not None and second.jackknife_deltas is not None:
        sizes = np.linalg.norm(first.jackknife_deltas), np.linalg.norm(second.jackknife_deltas)
        if min(sizes) > NO_SPREAD:
            r = float(
                (first.jackknife_deltas * second.jackknife_deltas).sum() / (sizes[0] * sizes[1])
            )
            r = min(r, max(r - 2 / clusters, 0))

    def margin(one: float, other: float) -> float:
        return float(np.sqrt(max(one**2 + other**2 - 2 * r * one * other, 0)))

    low = value - margin(first.value - first.low, second.high - second.value)
    high = value + margin(first.high - first.value, second.value - second.low)
    return Estimate(value, low, high, n, clusters)


def compare(first: Group, second: Group, measure: Measure) -> Estimate:
    """The first group's score on a measure, minus the second's."""
    kinds = {first.kind == "people", second.kind == "people"}
    if first.study_spec["analysis"] == "questionnaire" and len(kinds) == 2:
        return Estimate(note="repeats of one model are not a sample of people")
    if first.measures[measure.name].bounds != second.measures[measure.name].bounds:
        return Estimate(note="the two scores are on different scales")
    found = _paired_difference(first, second, measure)
    if differing := unswept_differences([first, second], measure.versus):
        return _noted(found, f"the study's options differ too: {', '.join(differing)}")
    return found


def _paired_difference(first: Group, second: Group, measure: Measure) -> Estimate:
    """The difference on the tasks, and where they are the units the seeds, that both have."""
    groups = (first, second)
    whole = [group.paired_estimate(measure) for group in groups]
    same_tasks = first.study_spec["task_count"] == second.study_spec["task_count"]
    if not same_tasks or first.is_imported or second.is_imported:
        return difference(*(replace(estimate, jackknife_deltas=None) for estimate in whole))
    if any(estimate.value is None for estimate in whole):
        return difference(*whole)

    units = [group.units(measure) for group in groups]
    by_seed = measure.cluster != "task" and units[0]["seed"].isin(units[1]["seed"]).any()
    key, noun = ("seed", "episode") if by_seed else ("task", "task")
    one, other = (set(own[key]) for own in units)
    if one == other:
        return difference(*whole)
    if not (shared := one & other):
        return Estimate(note="no task has a score from both")
    estimates = (
        group.paired_estimate(measure, own["episode"][own[key].isin(shared)])
        for group, own in zip(groups, units, strict=True)
    )
    note = f"on the {counted(len(shared), noun)} of {len(one | other):,} that both have"
    return _noted(difference(*estimates), note)


def _noted(estimate: Estimate, note: str) -> Estimate:
    return replace(estimate, note="; ".join(filter(None, [estimate.note, note])))


def unswept_differences(groups: Sequence[Group], meant: Container[str] = ()) -> list[str]:
    """The study's options in which groups differ, though their labels do not show it."""
    swept = {
        factor: None for factor in groups[0].factors if all(factor in g.factors for g in groups)
    }
    shared = [
        unswept({"options": group.study_spec["options"], "factors": swept}) for group in groups
    ]
    return [
        option
        for option in shared[0]
        if option not in meant and len({str(options.get(option)) for options in shared}) > 1
    ]


def score_versus(group: Group, measure: Measure, groups: Sequence[Group]) -> Score:
    """A measure that is a difference from the same agent under other options of the study."""
    wanted = group.study_spec["options"] | measure.versus
    named = ", ".join(f"{option} {value}" for option, value in measure.versus.items())
    own = group.scores[measure.name]
    if wanted == group.study_spec["options"]:
        return own._replace(estimate=Estimate(note="this is what the others are compared with"))
    for other in groups:
        same_study = (other.study, other.study_spec["options"]) == (group.study, wanted)
        if same_study and other.plays_as(group):
            return own._replace(estimate=compare(group, other, measure))
    return own._replace(estimate=Estimate(note=f"this agent has not played with {named}"))


def contenders(groups: Sequence[Group]) -> list[Group]:
    """The agents and people. Where there is no agent, the baselines stand in."""
    has_agent = any(group.kind == "agent" for group in groups)
    return [group for group in groups if group.kind != "baseline" or not has_agent]


def contrasts(groups: Sequence[Group]) -> Iterator[tuple[Group, Group]]:
    """Each group with those that differ only in the first agent or factor value; and a baseline."""
    main = contenders(groups)
    baselines = [group for group in groups if group not in main]
    baselines.sort(key=lambda group: group.agent_spec["options"]["model"] != "random")
    for group in main:
        if chance := next(
            (each for each in baselines if each.study_spec == group.study_spec), None
        ):
            yield group, chance
    references: dict[Any, Group] = {}
    for group in main:
        setting = {"": group.agent, **group.factors}
        for varied in setting:
            rest = frozenset(pair for pair in setting.items() if pair[0] != varied)
            if (reference := references.setdefault((varied, rest), group)) is not group:
                yield group, reference


def difference_table(by_study: dict[str, list[Group]]) -> pd.DataFrame:
    rows = [
        [study, name, group.label, other.label, each.value, each.low, each.high, each.n, each.note]
        for study, groups in by_study.items()
        for group, other in contrasts(groups)
        for name, measure in group.measures.items()
        if measure.headline and not measure.versus and name in other.measures
        for each in [compare(group, other, measure)]
    ]
    columns = ["study", "measure", "agent", "minus", "value", "low", "high", "n", "note"]
    return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(columns[4:7], float))
