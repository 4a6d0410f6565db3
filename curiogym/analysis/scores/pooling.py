"""Scores and differences over several conditions of a sweep, and the factors' effects."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, product
from typing import NamedTuple

import pandas as pd

from curiogym.analysis.load.groups import Group, grouped
from curiogym.analysis.scores.measures import score_table
from curiogym.analysis.scores.paired import compare, contenders, paired_estimate
from curiogym.analysis.scores.verdicts import (
    ABOVE,
    BELOW,
    HIGHER,
    LOWER,
    fault_texts,
    faults,
    scale_of,
    verdict,
)
from curiogym.analysis.stats.contrasts import average, difference
from curiogym.analysis.stats.intervals import Estimate
from curiogym.envs.core.measure import Bounds, Measure

AGENT = "agent"  # no swept factor can have this name
BY = " × "  # joins the two factors of an interaction, and their levels


class Effect(NamedTuple):
    """One level of a factor, less its first, over all the conditions that both were played in."""

    study: str
    measure: str
    agent: str
    factor: str
    level: str
    minus: str
    estimate: Estimate
    verdict: str
    lost: str  # any high rate of invalid, truncated or failed, on either side


def pooled_score(groups: Sequence[Group], name: str) -> Estimate:
    """The mean over conditions, each of which weighs the same."""
    scores = [group.scores[name].estimate for group in groups]
    if len(groups) == 1:
        return scores[0]
    paired = (paired_estimate(group, name).jackknife_deltas for group in groups)
    return average([replace(s, jackknife_deltas=d) for s, d in zip(scores, paired, strict=True)])


def pooled_difference(
    firsts: Sequence[Group], seconds: Sequence[Group], name: str, held: Container[str] = ()
) -> Estimate:
    """The mean of the differences between groups that are alike, but for the `held` factors."""
    shared = [f for f in firsts[0].factors if f in seconds[0].factors and f not in held]
    # Where the two have no value in common, that factor is what is being compared.
    matched = [f for f in shared if split(firsts, f).keys() & split(seconds, f).keys()]

    def setting(group: Group) -> tuple[str, ...]:
        return tuple(str(group.factors.get(factor)) for factor in matched)

    partners = grouped(seconds, setting)
    gaps = [
        compare(group, other, group.measures[name])
        for group in firsts
        for other in partners.get(setting(group), ())
    ]
    return average(gaps) if gaps else Estimate(note="the two were never played alike")


def named(groups: Sequence[Group], name: str) -> list[Group]:
    """The groups with this label, or with it once the factors that it leaves out are dropped."""
    if exact := [group for group in groups if group.label == name]:
        return exact
    return [g for g in groups if g.label_without(*g.factors.keys() - held_by(name, g)) == name]


def held_by(name: str, group: Group) -> set[str]:
    """The factors that a name gives this group's value of."""
    listed = name.removeprefix(f"{group.agent} (").removesuffix(")")
    return {k for k, v in group.factors.items() if f", {k} {v}, " in f", {listed}, "}


def main_effects(by_study: dict[str, list[Group]]) -> list[Effect]:
    """On each primary measure: every agent against the first, and each factor within each agent."""
    effects: list[Effect] = []
    for groups in by_study.values():
        played = [group for group in contenders(groups) if group.kind != "people"]
        by_agent = split(played, AGENT)
        effects += _effects(by_agent, AGENT)
        for own in by_agent.values():
            for factor in own[0].factors:
                effects += _effects(split(own, factor), factor)
    return effects


def interactions(by_study: dict[str, list[Group]]) -> list[Effect]:
    """On each primary measure: every agent with each factor, and each two factors in each agent."""
    effects: list[Effect] = []
    for groups in by_study.values():
        played = [group for group in contenders(groups) if group.kind != "people"]
        for factor in dict.fromkeys(factor for group in played for factor in group.setting):
            effects += _interactions([g for g in played if factor in g.setting], AGENT, factor)
        for own in split(played, AGENT).values():
            for factors in combinations(own[0].setting, 2):
                effects += _interactions(own, *factors)
    return effects


def effect_table(effects: Sequence[Effect]) -> pd.DataFrame:
    rows = [(*names, *found.numbers, reading, found.note) for *names, found, reading, _ in effects]
    return score_table(rows, [*Effect._fields[:-3], "value", "low", "high", "n", "verdict", "note"])


def _effects(levels: dict[str, list[Group]], factor: str) -> Iterator[Effect]:
    for level, groups in list(levels.items())[1:]:
        first, references = next(iter(levels.items()))
        if measure := _shared_primary([*references, *groups]):
            gap = pooled_difference(groups, references, measure.name)
            yield _effect(gap, measure, factor, {level: groups, first: references})


def _interactions(groups: Sequence[Group], one: str, other: str) -> Iterator[Effect]:
    """How much larger the effect of `one` is at a later level of `other` than at its first."""
    grid = {level: split(own, other) for level, own in split(groups, one).items()}
    (first, *levels), (its_first, *its_levels) = grid, split(groups, other)
    for level, its in product(levels, its_levels):
        corners = [grid[a].get(b, []) for b in (its, its_first) for a in (level, first)]
        if all(corners) and (measure := _shared_primary([g for own in corners for g in own])):
            later, before = (
                pooled_difference(corners[n], corners[n + 1], measure.name) for n in (0, 2)
            )
            names = (a + BY + b for b in (its, its_first) for a in (level, first))
            sides = dict(zip(names, corners, strict=True))
            yield _effect(difference(later, before), measure, one + BY + other, sides)


def _effect(gap: Estimate, measure: Measure, factor: str, sides: dict[str, list[Group]]) -> Effect:
    """It is named for the first of its `sides`, and against the last."""
    lost = "; ".join(
        f"{name} had {' and '.join(texts.values())}"
        for name, own in sides.items()
        if (texts := fault_texts(faults(own, measure)))
    )
    reading = verdict(gap, 0, _difference_scale(measure, len(sides)))
    reading = {ABOVE: HIGHER, BELOW: LOWER}.get(reading, reading)
    (level, (group, *_)), *_, (first, _) = sides.items()
    who = group.study, measure.name, group.player
    return Effect(*who, factor, level, first, gap.noted(lost), reading, lost)


def _difference_scale(measure: Measure, sides: int) -> Bounds:
    """As long as the scores' scale, with 0 in its middle; for an interaction, twice that."""
    low, high = scale_of(measure) or (0, None)
    return None if high is None else ((low - high) * sides / 4, (high - low) * sides / 4)


def _shared_primary(groups: Sequence[Group]) -> Measure | None:
    """Controls can change which measure is primary. This is the first that all of them have."""
    primaries = {group.primary.name: group.primary for group in groups if group.primary}
    return next((m for n, m in primaries.items() if all(n in g.measures for g in groups)), None)


def split(groups: Sequence[Group], factor: str) -> dict[str, list[Group]]:
    """The groups at each level of a factor, or of `AGENT`."""
    return grouped(groups, lambda g: g.player if factor == AGENT else str(g.factors.get(factor)))
