"""Scores and differences over several conditions of a sweep, and each factor's main effect."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from curiogym.analysis.load.groups import Group, grouped
from curiogym.analysis.scores.measures import score_table
from curiogym.analysis.scores.paired import compare, contenders, paired_estimate
from curiogym.analysis.scores.verdicts import ABOVE, BELOW, fault_texts, faults, scale_of, verdict
from curiogym.analysis.stats.contrasts import average
from curiogym.analysis.stats.intervals import Estimate
from curiogym.envs.core.measure import Bounds, Measure

AGENT = "agent"  # no swept factor can have this name
HIGHER, LOWER = "higher", "lower"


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


def effect_table(effects: Sequence[Effect]) -> pd.DataFrame:
    rows = [(*names, *found.numbers, reading, found.note) for *names, found, reading, _ in effects]
    return score_table(rows, [*Effect._fields[:-3], "value", "low", "high", "n", "verdict", "note"])


def _effects(levels: dict[str, list[Group]], factor: str) -> Iterator[Effect]:
    for level, groups in list(levels.items())[1:]:
        first, references = next(iter(levels.items()))
        if measure := _shared_primary([*references, *groups]):
            gap = pooled_difference(groups, references, measure.name)
            lost = "; ".join(
                f"{name} had {' and '.join(texts.values())}"
                for name, own in ((level, groups), (first, references))
                if (texts := fault_texts(faults(own, measure)))
            )
            reading = verdict(gap, 0, _half_range(measure))
            reading = {ABOVE: HIGHER, BELOW: LOWER}.get(reading, reading)
            who = groups[0].study, measure.name, groups[0].player
            yield Effect(*who, factor, level, first, gap.noted(lost), reading, lost)


def _half_range(measure: Measure) -> Bounds:
    """A difference is judged on as long a scale as the scores are, with 0 in its middle."""
    low, high = scale_of(measure) or (0, None)
    return None if high is None else ((low - high) / 2, (high - low) / 2)


def _shared_primary(groups: Sequence[Group]) -> Measure | None:
    """Controls can change which measure is primary. This is the first that all of them have."""
    primaries = {group.primary.name: group.primary for group in groups if group.primary}
    return next((m for n, m in primaries.items() if all(n in g.measures for g in groups)), None)


def split(groups: Sequence[Group], factor: str) -> dict[str, list[Group]]:
    """The groups at each level of a factor, or of `AGENT`."""
    return grouped(groups, lambda g: g.player if factor == AGENT else str(g.factors.get(factor)))
