"""One agent's scores in one study, a row for each episode of each condition."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from curiogym.analysis.load.groups import Group, grouped
from curiogym.analysis.scores.measures import usable_rows, values_of
from curiogym.analysis.scores.pooling import pooled_difference, pooled_score, split
from curiogym.analysis.stats.intervals import NO_SPREAD, Estimate
from curiogym.analysis.stats.weights import weights_of, with_task_weights
from curiogym.envs.core.measure import LIFE, MEANS, Measure

FACTORS = ("persona", "wording", "order")
SEED_KEYS = ["task", "repeat"]
# A prompt that leaves an agent with no readable answer has moved it too.
UNREADABLE = Measure(name="invalid_rate", column="invalid", bounds=(0, 1))
POSITION = Measure(name="mean position", column="position", per="episode", bounds=(0, 1))


class Conditions(NamedTuple):
    """The groups of one agent in one study, which differ only in `FACTORS`."""

    agent: str
    groups: list[Group]

    @property
    def study(self) -> str:
        return self.groups[0].study

    @property
    def factors(self) -> list[str]:
        """Those that this agent met more than one level of. A baseline takes no persona."""
        return [f for f in FACTORS if len({group.factors.get(f) for group in self.groups}) > 1]

    @property
    def measures(self) -> list[Measure]:
        """The measures that stand for the study, and have a value in a single episode."""
        declared = [
            measure
            for measure in self.groups[0].measures.values()
            if (measure.headline or measure.dimension)
            and measure.statistic != "total"
            and not measure.versus
        ]
        return [*declared, UNREADABLE]

    def levels(self, factor: str) -> dict[str, "Conditions"]:
        return {
            level: self._replace(groups=own) for level, own in split(self.groups, factor).items()
        }

    def sampled_alike(self, measure: Measure) -> Measure:
        """A measure of the audit's own, with the units and stimuli of the study's."""
        declared = self.groups[0].measures
        like = declared.get(measure.name) or self.groups[0].primary or measure
        return measure.model_copy(update={"cluster": like.cluster, "stimulus": like.stimulus})

    def pooled(self, measure: Measure) -> Estimate:
        """The mean over the conditions."""
        return pooled_score(self._measuring(measure), measure.name)

    def minus(self, other: "Conditions", measure: Measure) -> Estimate:
        """The mean difference from conditions that are alike in all else."""
        return pooled_difference(self._measuring(measure), other._measuring(measure), measure.name)

    def _measuring(self, measure: Measure) -> list[Group]:
        own = {measure.name: measure}
        return [g if measure.name in g.measures else replace(g, measures=own) for g in self.groups]

    def scores(self, measure: Measure) -> pd.DataFrame:
        return self.table([_episode_scores(group, measure) for group in self.groups])

    def table(self, scores: Sequence[pd.Series]) -> pd.DataFrame:
        """Each group's values, indexed by episode, as one table with the conditions beside them."""
        keys = pd.concat([group.episodes[["episode", *SEED_KEYS]] for group in self.groups])
        values = [
            pd.Series(own, dtype=float).reindex(group.episodes["episode"]).to_numpy()
            for group, own in zip(self.groups, scores, strict=True)
        ]
        levels = {
            factor: [g.factors.get(factor, "none") for g in self.groups for _ in g.episodes.index]
            for factor in FACTORS
        }
        table = keys.reset_index(drop=True).assign(value=np.concatenate(values), **levels)
        table = table.dropna(subset="value")
        if life := self.groups[0].life:  # then a meta-episode is one observation
            pooled = table.assign(task=0, repeat=table["repeat"] // life)
            return pooled.groupby([*SEED_KEYS, *FACTORS], as_index=False, sort=False)[
                "value"
            ].mean()
        return table


def conditions_of(groups: Sequence[Group]) -> Iterator[Conditions]:
    varied = (g for g in groups if g.kind != "people" and g.factors.keys() & set(FACTORS))
    found = grouped(varied, lambda group: (group.label_without(*FACTORS), group.study))
    return (Conditions(agent, own) for (agent, _), own in found.items())


def blocks(scores: pd.DataFrame, factor: str) -> pd.DataFrame:
    """A column for each level of a factor. A row has one seed, and one level of each other."""
    rest = [*SEED_KEYS, *(other for other in FACTORS if other != factor)]
    wide = scores.pivot(index=rest, columns=factor, values="value")
    return wide[list(scores[factor].unique())].dropna()


def centred(estimate: Estimate, low: float, high: float) -> Estimate:
    """On a scale on which `low` is -1 and `high` is 1."""
    ends = estimate.value, estimate.low, estimate.high
    value, *bounds = (
        None if end is None else (2 * end - low - high) / (high - low) for end in ends
    )
    lower, upper = bounds if low < high else bounds[::-1]
    return Estimate(value, lower, upper, estimate.n, estimate.clusters, estimate.note)


def level_means(table: pd.DataFrame) -> pd.Series:
    """The mean of each column of `blocks`, in which every task weighs the same."""
    return table.mul(
        weights_of(with_task_weights(table.index.to_frame(index=False))), axis=0
    ).mean()


def variance_shares(scores: pd.DataFrame, measure: Measure) -> dict[str, float] | None:
    """How the variance of the measure's units divides up; `None` if there is none to divide.

    Each share is epsilon squared (Kelley 1935), which takes off what sampling alone would put
    there. "sampling" is what remains within a condition, differences between tasks included.
    """
    unit = SEED_KEYS if measure.cluster in ("episode", LIFE) else [measure.cluster]
    units = scores.groupby([*FACTORS, *unit], as_index=False)["value"].mean()
    values, cells = units["value"], units.groupby(list(FACTORS))["value"]
    total = float(((values - values.mean()) ** 2).sum())
    if total <= NO_SPREAD or len(units) <= cells.ngroups:
        return None
    noise = float(((values - cells.transform("mean")) ** 2).sum()) / (len(units) - cells.ngroups)

    def beyond_noise(by: list[str]) -> float:
        levels = units.groupby(by)["value"]
        between = float(((levels.transform("mean") - values.mean()) ** 2).sum())
        return max(between - (levels.ngroups - 1) * noise, 0) / total

    shares = {factor: beyond_noise([factor]) for factor in FACTORS if units[factor].nunique() > 1}
    shares["interactions"] = max(beyond_noise(list(FACTORS)) - sum(shares.values()), 0)
    return shares | {"sampling": max(1 - sum(shares.values()), 0)}


def _episode_scores(group: Group, measure: Measure) -> pd.Series:
    if measure is UNREADABLE:
        return group.table_for(measure).groupby("episode")["invalid"].mean()
    estimate = group.scores[measure.name].estimate
    if estimate.value is None:
        return pd.Series(dtype=float)
    if measure.statistic in MEANS and measure.minus is None:
        rows = usable_rows(group.table_for(measure), measure)
        return pd.Series(values_of(rows, measure)).groupby(rows["episode"].to_numpy()).mean()
    # Any other statistic has Tukey's pseudo-values: one for each unit, put on its first episode.
    if (deltas := estimate.jackknife_deltas) is None:
        return pd.Series(dtype=float)
    count = len(deltas)
    values = estimate.value - (
        deltas * np.sqrt(count * (count - 1)) if count > 1 else deltas.fillna(0)
    )
    return values.set_axis(group.episodes["episode"].iloc[values.index])
