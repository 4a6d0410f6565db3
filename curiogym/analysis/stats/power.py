"""How likely a run of some size is to show a difference, judged from a sample of its trials.

The standard error falls with the square root of the size, but for the part that comes from stimuli
which every repeat meets again. How many standard errors an interval is wide depends on the
statistic, so that is found by computing real intervals on resamples.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, reduce

import numpy as np
import pandas as pd
from scipy.special import ndtr, stdtrit

from curiogym.analysis.stats.computable import CannotComputeError
from curiogym.analysis.stats.contrasts import difference
from curiogym.analysis.stats.crossed import shows_a_taste, variance_parts
from curiogym.analysis.stats.intervals import MIN_CLUSTERS, NO_SPREAD, TAIL, Estimate, Floats

POWER = 0.8
RESAMPLES = 40
# Sizes are resampled exactly up to this, and beyond it only at its doublings, up to some units.
EXACT, MOST_UNITS = 12, 100
LARGEST = 10**7
Scorer = Callable[[pd.DataFrame], Estimate]


class Pilot:
    """One agent's trials; or two agents' on the same episodes, and then their difference counts.

    A size counts the `cluster`, such as tasks; or repeats, where that is the episode.
    """

    def __init__(self, tables: Sequence[pd.DataFrame], scorer: Scorer, cluster: str) -> None:
        self._scorer, self.cluster = scorer, cluster
        self._block = "repeat" if cluster == "episode" else cluster
        played = [pd.MultiIndex.from_frame(table[["task", "repeat"]]) for table in tables]
        shared = reduce(pd.MultiIndex.intersection, (own.unique() for own in played))
        self._tables = [
            table.assign(episode=shared.get_indexer(own))[own.isin(shared)]
            for table, own in zip(tables, played, strict=True)
        ]
        self._episodes = len(shared)
        self.tasks, self.repeats = (shared.unique(level).size for level in (0, 1))
        self.size = self._tables[0][self._block].nunique()
        self._units_in_one = self.tasks if cluster == "episode" else 1
        self._resampled: dict[int, list[Estimate]] = {}
        whole = self._estimate(self._tables)
        crossing, (shrinking, lasting) = whole.crossing, variance_parts(whole)
        self.units = (crossing.units if crossing else whole).clusters
        # Further tasks bring further stimuli. Further repeats meet the same ones.
        self.stimuli = crossing.stimuli.clusters if crossing and cluster != "task" else LARGEST
        self._lasting = lasting if cluster != "task" and shows_a_taste(whole) else 0.0
        self.may_have_a_taste = cluster != "task" and not self._lasting and lasting > shrinking / 2
        self._in_every_resample = _variance(crossing.stimuli) if crossing else 0.0
        self.error = np.sqrt(_variance(whole) if cluster == "task" else shrinking + self._lasting)
        if whole.value is None or whole.clusters < MIN_CLUSTERS:
            raise CannotComputeError(whole.note or "the two have no episode in common")
        if not self.error > NO_SPREAD:
            raise CannotComputeError("its episodes do not vary, so they say nothing of noise")

    def power(self, gap: float, size: int, two_agents: bool, noise: float = 1) -> float:
        """The chance that the 95% interval leaves out 0, if the truth is `gap`.

        `two_agents` compares with another that is as noisy, and not with a known level.
        `noise` scales the standard error.
        """
        error = noise * self._error_at(size, two_agents)
        return float(ndtr(abs(gap) / error - self._margins(size, two_agents)).mean())

    def detectable(self, size: int, two_agents: bool, power: float = POWER) -> float:
        """The smallest gap with that power. It is infinite where a run would have no interval."""
        margins = self._margins(size, two_agents)
        gaps = np.arange(0, 60, 0.01)  # in standard errors
        enough = gaps[ndtr(gaps[:, None] - margins).mean(axis=1) >= power]
        return float(enough[0] * self._error_at(size, two_agents)) if len(enough) else np.inf

    def size_for(self, gap: float, two_agents: bool, power: float = POWER) -> int | None:
        """The smallest size with that power; `None` if no run could be so large."""
        normal = (stdtrit(LARGEST, 1 - TAIL) + stdtrit(LARGEST, power)) * self.error / gap
        low = high = max(int(min(normal**2 * (1 + two_agents) * self.size, LARGEST)), 1)
        while self.power(gap, high, two_agents) < power:
            low, high = high + 1, int(1.3 * high) + 2
            if high > LARGEST:
                return None
        return smallest(lambda size: self.power(gap, size, two_agents) >= power, low, high)

    def noise_at(self, repeats: int) -> float:
        """Where tasks are the units: the standard error with these repeats, over the sample's.

        Repeats average out only the part of the variance that lies within a task.
        """
        return float(np.sqrt(1 + self._within_tasks * (1 / repeats - 1 / self.repeats)))

    @cached_property
    def _within_tasks(self) -> float:
        """That part at one repeat, over the sample's variance. One repeat cannot show it."""
        if self.repeats == 1:
            return 0
        firsts = self._tables[0]["repeat"].unique()[:8]
        once = [[table[table["repeat"] == repeat] for table in self._tables] for repeat in firsts]
        single = np.mean([_variance(self._estimate(own)) for own in once]) / self.error**2
        return float(np.clip(np.nan_to_num(single - 1) / (1 - 1 / self.repeats), 0, self.repeats))

    def _error_at(self, size: int, two_agents: bool) -> float:
        variance = self._lasting + (self.error**2 - self._lasting) * self.size / size
        return float(np.sqrt((1 + two_agents) * variance))

    def _margins(self, size: int, two_agents: bool) -> Floats:
        """Half the width of each of some runs' intervals, in true standard errors."""
        if (units := size * self._units_in_one) < MIN_CLUSTERS:
            return np.array([np.inf])
        tried = min(size, -(-MOST_UNITS // self._units_in_one))
        tried = tried if tried <= EXACT else EXACT * 2 ** int(np.log2(tried / EXACT))
        found = self._estimates(tried)
        if two_agents:
            rng = np.random.default_rng(0)
            others = [_unpaired(estimate, rng) for estimate in found]
            found = [
                difference(own, others[n - by]) for by in (1, 2) for n, own in enumerate(found)
            ]
        widths = np.array(
            [np.inf if e.low is None or e.high is None else e.high - e.low for e in found]
        )
        shrinking = np.mean(np.nan_to_num([variance_parts(estimate)[0] for estimate in found]))
        typical = np.sqrt(shrinking + (1 + two_agents) * self._in_every_resample)
        counts = np.minimum([tried * self._units_in_one, units], self.stimuli)
        then, now = stdtrit(counts - 1, 1 - TAIL)
        excess = widths / 2 / max(typical, NO_SPREAD) - then
        return np.asarray(now + excess * np.sqrt(counts[0] / counts[1]))

    def _estimates(self, size: int) -> list[Estimate]:
        if size not in self._resampled:
            places = [table.groupby(self._block).indices for table in self._tables]
            picks = np.random.default_rng(size).choice(list(places[0]), (RESAMPLES, size))
            self._resampled[size] = [
                self._estimate(
                    [
                        self._resample(table, [rows[block] for block in blocks])
                        for table, rows in zip(self._tables, places, strict=True)
                    ]
                )
                for blocks in picks
            ]
        return self._resampled[size]

    def _resample(self, table: pd.DataFrame, blocks: list[Floats]) -> pd.DataFrame:
        rows = table.take(np.concatenate(blocks)).reset_index(drop=True)
        copy = np.repeat(np.arange(len(blocks)), list(map(len, blocks)))
        return rows.assign(episode=rows["episode"] + copy * self._episodes, **{self._block: copy})

    def _estimate(self, tables: Sequence[pd.DataFrame]) -> Estimate:
        return reduce(difference, map(self._scorer, tables))


def smallest(is_enough: Callable[[int], bool], low: int, high: int) -> int:
    return low + bisect_left(range(low, high), True, key=is_enough)


def _variance(estimate: Estimate) -> float:
    return max(sum(variance_parts(estimate)), 0)


def _unpaired(estimate: Estimate, rng: np.random.Generator) -> Estimate:
    """As another agent's on the same seeds, whose noise has nothing to do with the first's."""
    if (deltas := estimate.jackknife_deltas) is None:
        return estimate
    if crossing := estimate.crossing:
        stimuli, cells = (_unpaired(way, rng) for way in (crossing.stimuli, crossing.cells))
        estimate = replace(estimate, crossing=crossing._replace(stimuli=stimuli, cells=cells))
    return replace(estimate, jackknife_deltas=deltas.set_axis(rng.permutation(deltas.index)))
