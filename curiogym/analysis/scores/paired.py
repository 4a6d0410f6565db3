"""A group's scores, and the difference between two, on the tasks and seeds that both have."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from curiogym.analysis.formats import counted
from curiogym.analysis.load.groups import Group
from curiogym.analysis.scores.measures import score, score_table, scored_episodes, statistic_of
from curiogym.analysis.scores.saved_scores import saved_score
from curiogym.analysis.stats.contrasts import difference
from curiogym.analysis.stats.intervals import Estimate, Score
from curiogym.analysis.stats.weights import with_task_weights
from curiogym.envs.core.measure import Measure
from curiogym.envs.core.study import SUBJECT
from curiogym.sims.config.dotted import without


def score_of(group: Group, measure: Measure) -> Score:
    return _score_versus(group, measure) if measure.versus else score_group(group, measure)


def score_group(group: Group, measure: Measure, episodes: pd.Series | None = None) -> Score:
    """A measure's score on some episodes, or on all, and not against any other group."""
    if (statistic := statistic_of(measure, group.analysis.statistics)) is None:
        return saved_score(group, measure, episodes)
    # Imported people are a sample of people, and no repeats of a task: each counts once.
    is_even = group.is_imported or (episodes is None and group.has_equal_repeats)
    rows = _among(group.table_for(measure, *() if is_even else ("task", "repeat")), episodes)
    found = score(rows if is_even else with_task_weights(rows), measure, statistic)
    if (deltas := found.estimate.jackknife_deltas) is None:
        return found
    # Each unit is labelled by the row of its first episode: names would fill the memory.
    firsts = _among(group.episodes, episodes)[measure.cluster].drop_duplicates()
    places = pd.Index(firsts).get_indexer(deltas.index)
    # A user's statistic may have units of its own, which cannot be paired.
    labelled = deltas.set_axis(firsts.index[places]) if (places >= 0).all() else None
    return found._replace(estimate=replace(found.estimate, jackknife_deltas=labelled))


def paired_estimate(group: Group, name: str, episodes: pd.Series | None = None) -> Estimate:
    """A score on some episodes, or on all. Its units are named as another group's would be."""
    measure = group.measures[name]
    if measure.versus:
        measure = measure.model_copy(update={"bounds": None})
    is_known = episodes is None and not measure.versus
    estimate = (group.scores[name] if is_known else score_group(group, measure, episodes)).estimate
    if (deltas := estimate.jackknife_deltas) is None or group.is_imported:
        return replace(estimate, jackknife_deltas=None)
    names = group.episodes["task" if measure.cluster == "task" else "seed"].to_numpy()
    return replace(estimate, jackknife_deltas=deltas.set_axis(names[deltas.index]))


def _units(group: Group, measure: Measure) -> pd.DataFrame:
    """The `episode`, `task` and `seed` of each episode that a measure can speak for."""
    if measure.name not in group.units:
        scored = _among(group.episodes, scored_episodes(group.table_for(measure), measure))
        group.units[measure.name] = scored[["episode", "task", "seed"]]
    return group.units[measure.name]


def _among(rows: pd.DataFrame, episodes: Any) -> pd.DataFrame:
    return rows if episodes is None else rows[rows["episode"].isin(episodes)]


def compare(first: Group, second: Group, measure: Measure) -> Estimate:
    """The first group's score on a measure, minus the second's."""
    if (key := (measure.name, second)) not in first.gaps:
        first.gaps[key] = _compared(first, second, measure)
    return first.gaps[key]


def _compared(first: Group, second: Group, measure: Measure) -> Estimate:
    kinds = {first.kind == "people", second.kind == "people"}
    if first.study_spec.is_self_report and len(kinds) == 2:
        return Estimate(note="repeats of one model are not a sample of people")
    if first.measures[measure.name].bounds != second.measures[measure.name].bounds:
        return Estimate(note="the two scores are on different scales")
    if first.measures[measure.name].kind != second.measures[measure.name].kind:
        return Estimate(note="only one of the two scores is from a controlled test")
    found = _paired_difference(first, second, measure)
    if differing := unswept_differences([first, second], measure.versus):
        return found.noted(f"the study's options differ too: {', '.join(differing)}")
    return found


def _paired_difference(first: Group, second: Group, measure: Measure) -> Estimate:
    """The difference on the tasks, and where they are the units the seeds, that both have."""
    groups = (first, second)
    whole = [paired_estimate(group, measure.name) for group in groups]
    same_tasks = first.study_spec.task_count == second.study_spec.task_count
    if not same_tasks or first.is_imported or second.is_imported:
        return difference(*(replace(estimate, jackknife_deltas=None) for estimate in whole))
    if any(estimate.value is None for estimate in whole):
        return difference(*whole)

    units = [_units(group, measure) for group in groups]
    by_seed = all(g.measures[measure.name].cluster != "task" for g in groups)
    by_seed = by_seed and units[0]["seed"].isin(units[1]["seed"]).any()
    key, noun = ("seed", "episode") if by_seed else ("task", "task")
    one, other = (set(own[key]) for own in units)
    if one == other:
        return difference(*whole)
    if not (shared := one & other):
        return Estimate(note="no task has a score from both")
    estimates = (
        paired_estimate(group, measure.name, own["episode"][own[key].isin(shared)])
        for group, own in zip(groups, units, strict=True)
    )
    note = f"on the {counted(len(shared), noun)} of {len(one | other):,} that both have"
    return difference(*estimates).noted(note)


def unswept_differences(groups: Sequence[Group], meant: Container[str] = ()) -> list[str]:
    """The study's options in which groups differ, though their labels do not show it."""
    swept = [factor for factor in groups[0].factors if all(factor in g.factors for g in groups)]
    shared = [without(group.study_spec.options, *swept) for group in groups]
    return [
        option
        for option in shared[0]
        if option not in meant and len({str(options.get(option)) for options in shared}) > 1
    ]


def _score_versus(group: Group, measure: Measure) -> Score:
    """A measure that is a difference from the same agent under other options of the study."""
    wanted = group.study_spec.options | measure.versus
    named = ", ".join(f"{option} {value}" for option, value in measure.versus.items())
    own = score_group(group, measure)
    if wanted == group.study_spec.options:
        return own._replace(estimate=Estimate(note="this is what the others are compared with"))
    for other in group.peers:
        same_study = (other.study, other.study_spec.options) == (group.study, wanted)
        if same_study and other.plays_as(group):
            return own._replace(estimate=compare(group, other, measure))
    return own._replace(estimate=Estimate(note=f"this agent has not played with {named}"))


def contenders(groups: Sequence[Group]) -> list[Group]:
    """The agents and people. Where there is no agent, the baselines stand in."""
    groups = [group for group in groups if group.seat == SUBJECT]
    has_agent = any(group.kind == "agent" for group in groups)
    return [group for group in groups if group.kind != "baseline" or not has_agent]


def contrasts(groups: Sequence[Group]) -> Iterator[tuple[Group, Group]]:
    """Each group with those that differ only in the first agent or factor value; and a baseline."""
    main = contenders(groups)
    baselines = [group for group in groups if group not in main and group.seat == SUBJECT]
    baselines.sort(key=lambda group: group.agent_spec.model != "random")
    for group in main:
        if chance := next(
            (baseline for baseline in baselines if baseline.study_spec == group.study_spec), None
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
    rows = []
    for study, groups in by_study.items():
        for group, other in contrasts(groups):
            for name, measure in group.measures.items():
                if measure.headline and not measure.versus and name in other.measures:
                    gap = compare(group, other, measure)
                    rows.append([study, name, group.label, other.label, *gap.numbers, gap.note])
    return score_table(
        rows, ["study", "measure", "agent", "minus", "value", "low", "high", "n", "note"]
    )
