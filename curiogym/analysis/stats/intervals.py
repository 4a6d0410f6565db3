"""95% intervals that allow for clusters, for small samples, and for values at their bounds."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import betaincinv, gammaincinv, ndtri, stdtrit

from curiogym.analysis.stats.weights import effective_count
from curiogym.envs.core.measure import Bounds

Floats = NDArray[np.float64]

TAIL = 0.025
MIN_CLUSTERS = 3
NO_SPREAD = 1e-9
MOST_REFITS = 200


@dataclass(frozen=True)
class Estimate:
    """A value with its interval. `note` says why one of them is missing.

    `jackknife_deltas` has how the value moves when each cluster is left out, scaled so that their
    squares sum to its variance. Two estimates are paired through them. `crossing` is set where
    stimuli were sampled too. `margins` is set where the interval allows for unseen units.
    """

    value: float | None = None
    low: float | None = None
    high: float | None = None
    n: int = 0
    clusters: int = 0
    note: str = ""
    jackknife_deltas: Any = field(default=None, compare=False, repr=False)
    crossing: "Crossing | None" = field(default=None, compare=False, repr=False)
    margins: "Margins | None" = field(default=None, compare=False, repr=False)

    @property
    def numbers(self) -> tuple[float | None, float | None, float | None, int]:
        return self.value, self.low, self.high, self.n

    def within(self, margins: "Margins") -> "Estimate":
        """With the interval that the larger margin on each side gives."""
        low, high = np.round(np.maximum(*margins) * [-1, 1] + self.value, 12).tolist()
        return replace(self, low=low, high=high, margins=margins)

    def noted(self, note: str) -> "Estimate":
        return replace(self, note="; ".join(filter(None, [self.note, note])))


class Score(NamedTuple):
    """An estimate, and the shares of its trials that were unreadable or cut off.

    For a mean over episodes, they are the shares of episodes with any such trial.
    """

    estimate: Estimate
    invalid_rate: float | None = None
    truncated_rate: float | None = None


class Margins(NamedTuple):
    """Below and above a value: what the units' spread gives, and what unseen units could add."""

    seen: tuple[float, float]
    unseen: tuple[float, float]


def margins_of(estimate: Estimate) -> Margins | None:
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return None
    plain = estimate.value - estimate.low, estimate.high - estimate.value
    return estimate.margins or Margins(plain, (0.0, 0.0))


def agreement(values: Any) -> float:
    """The share of the pairs of values that are equal."""
    ties = np.unique(np.round(values, 9), return_counts=True)[1]
    return float(ties @ (ties - 1) / max(len(values) * (len(values) - 1), 1))


class Crossing(NamedTuple):
    """One value, clustered in three ways. A cell is one unit's trials of one stimulus."""

    units: Estimate
    stimuli: Estimate
    cells: Estimate
    lowest: float
    highest: float


def numbered(clusters: Any) -> tuple[NDArray[np.intp], Any]:
    """Each row's cluster as a number, and the clusters' labels."""
    # Without a hint, pandas makes room for every row to be a cluster of its own.
    codes, labels = pd.factorize(np.asarray(clusters), size_hint=1)
    return codes, labels


def cluster_sums(clusters: Any, *columns: Any) -> Floats:
    """The sum of each column within each cluster, a row for each cluster."""
    codes, names = numbered(clusters)
    sums = [np.bincount(codes, np.asarray(column, float), len(names)) for column in columns]
    return np.column_stack(sums).astype(float)


def cluster_products(clusters: Any, columns: Floats) -> Floats:
    """`columns.T @ columns` within each cluster, a matrix for each."""
    return np.stack([cluster_sums(clusters, *(columns.T * one)) for one in columns.T], axis=1)


def jackknife(statistic: Callable[..., Any], clusters: Any, *columns: Any) -> tuple[float, Any]:
    """A statistic of the columns' totals, and its `jackknife_deltas` from leaving out each cluster.

    This is the CV3 estimator that MacKinnon, Nielsen and Webb (2023) advise for few clusters.
    """
    sums = cluster_sums(clusters, *columns)
    total = sums.sum(axis=0)
    with np.errstate(all="ignore"):
        value = float(statistic(*total))
        jackknife_deltas = (statistic(*(total - sums).T) - value) * np.sqrt(1 - 1 / len(sums))
    return value, pd.Series(jackknife_deltas, numbered(clusters)[1])


def t_estimate(value: float, error: float, n: int, clusters: int, degrees: float = 0) -> Estimate:
    """A value with a t interval, by default on one degree of freedom fewer than the clusters."""
    if clusters < MIN_CLUSTERS:
        why = f"it needs {MIN_CLUSTERS} independent units, and has {clusters}"
    elif not np.isfinite(error):
        why = "the value rests on a single independent unit"
    elif error <= NO_SPREAD:
        why = "every independent unit gave the same value"
    else:
        margin = error * _t(degrees or clusters - 1)
        return Estimate(value, value - margin, value + margin, n, clusters)
    return Estimate(value, n=n, clusters=clusters, note=f"no interval: {why}")


def degrees_of_freedom(clusters: Any, weights: Any) -> float:
    """One fewer than the clusters, or fewer still where weights let some of them dominate."""
    weighted, plain = cluster_sums(clusters, weights, np.ones(len(weights))).T
    return max(len(plain) * min(effective_count(weighted) / effective_count(plain), 1) - 1, 1)


def mean_estimate(
    values: Any, clusters: Any, bounds: Bounds = None, weights: Any = None
) -> Estimate:
    """The mean of clustered values, weighted if `weights` are given.

    With bounds, this is Korn and Graubard's (1998) interval: Clopper-Pearson at the sample size
    that the clustered standard error implies. They give it for rates; we rescale any bounded mean.
    A count, which has only a lower bound, gets Fay and Feuer's (1997) gamma interval likewise.
    """
    values = np.asarray(values, float)
    weights = np.ones(len(values)) if weights is None else np.asarray(weights, float)
    mean, jackknife_deltas = jackknife(np.divide, clusters, values * weights, weights)
    degrees = degrees_of_freedom(clusters, weights)
    if bounds is None and np.isin(values, (0, 1)).all():
        bounds = (0, 1)
    floor = min(bounds[0], float(values.min())) if bounds else -np.inf
    top = max(bounds[1], float(values.max())) if bounds and bounds[1] is not None else None
    estimate = _mean_interval(values, weights, mean, jackknife_deltas, degrees, floor, top)
    means = np.divide(*cluster_sums(clusters, values * weights, weights).T)
    estimate = _allowing_for_unseen(estimate, means, degrees + 1, (floor, top))
    return replace(estimate, jackknife_deltas=jackknife_deltas)


def function_estimate(
    function: Callable[[pd.DataFrame], float], rows: pd.DataFrame, cluster: str, bounds: Bounds
) -> Estimate:
    """Any function of a table, with a jackknife interval. Many clusters are left out in blocks."""
    codes, labels = pd.factorize(rows[cluster])
    blocks, value = min(len(labels), MOST_REFITS), float(function(rows.copy()))
    if not np.isfinite(value):
        return Estimate(note="its function gave no finite number")
    deltas = np.full(blocks, np.nan)
    for block in range(blocks) if blocks >= MIN_CLUSTERS else ():
        without = float(function(rows[codes % blocks != block].copy()))
        deltas[block] = (without - value) * np.sqrt(1 - 1 / blocks)
    error = float(np.linalg.norm(deltas))
    # A median or a maximum can stand still though the units differ, so that shows no agreement.
    estimate = t_estimate(value, error, len(rows), len(labels), blocks - 1)
    if estimate.low is not None and estimate.high is not None and bounds:
        top = np.inf if bounds[1] is None else bounds[1]
        estimate = replace(estimate, low=max(estimate.low, bounds[0]), high=min(estimate.high, top))
    own = np.arange(len(labels)) % blocks
    shares = pd.Series(deltas[own] / np.sqrt(np.bincount(own)[own]), labels)
    return replace(estimate, jackknife_deltas=shares if np.isfinite(error) else None)


def _mean_interval(
    values: Floats,
    weights: Floats,
    mean: float,
    jackknife_deltas: Any,
    degrees: float,
    floor: float,
    top: float | None,
) -> Estimate:
    n, count, error = len(values), len(jackknife_deltas), float(np.linalg.norm(jackknife_deltas))
    is_rate = top is not None and top > floor and np.isin(values, (floor, top)).all()
    if floor == -np.inf or count < MIN_CLUSTERS or (error <= NO_SPREAD and not is_rate):
        return t_estimate(mean, error, n, count, degrees)

    few_clusters = (ndtri(1 - TAIL) / _t(degrees)) ** 2
    if top is None:
        events = ((mean - floor) / error) ** 2 * few_clusters
        ends = gammaincinv([events, events + 1], [TAIL, 1 - TAIL]) * (mean - floor) / events
        return Estimate(mean, floor + float(ends[0]), floor + float(ends[1]), n, count)
    span = top - floor
    share = (mean - floor) / span
    size = share * (1 - share) / (error / span) ** 2 if error > NO_SPREAD else np.inf
    if is_rate:
        independent = effective_count(weights)
        size = independent if count == n else min(size, independent)
        size *= (_t(max(independent - 1, 1)) / _t(degrees)) ** 2
    else:
        size *= few_clusters
    hits, misses = share * size, (1 - share) * size
    low = betaincinv(hits, misses + 1, TAIL) if hits > NO_SPREAD else 0
    high = betaincinv(hits + 1, misses, 1 - TAIL) if misses > NO_SPREAD else 1
    return Estimate(mean, floor + span * float(low), floor + span * float(high), n, count)


def _allowing_for_unseen(estimate: Estimate, means: Any, units: float, bounds: Bounds) -> Estimate:
    """Widen an interval for units unlike any that were seen, which few units cannot rule out.

    Their share is bounded as a rate is after no hits. They may lie at either bound, and count in
    proportion to the pairs of `means` that agree, since the others show how far units differ. And
    no interval claims more than it would if every unit had been at the bound.
    """
    if bounds is None or bounds[1] is None or (value := estimate.value) is None:
        return estimate
    if estimate.clusters < MIN_CLUSTERS or not np.isfinite(bounds[0]):
        return estimate
    floor, top, unseen = bounds[0], bounds[1], 1 - TAIL ** (1 / units)
    share, span = agreement(means) * unseen, top - floor
    below = max(share * (value - floor), value - top + unseen * span)
    above = max(share * (top - value), floor + unseen * span - value)
    seen = margins.seen if (margins := margins_of(estimate)) else (0.0, 0.0)
    return replace(estimate, note="").within(Margins(seen, (below, above)))


def _t(degrees: float) -> float:
    return float(stdtrit(degrees, 1 - TAIL))


def reclustered(estimate: Estimate, larger: pd.Series, bounds: Bounds) -> Estimate:
    """The same value, with an interval over `larger` units. That maps each of its own to one."""
    if estimate.value is None or (deltas := estimate.jackknife_deltas) is None:
        return replace(estimate, low=None, high=None)
    summed = deltas.groupby(larger).sum()
    count = len(summed)
    summed *= np.sqrt((1 - 1 / len(deltas)) * count / max(count - 1, 1))
    found = t_estimate(estimate.value, float(np.linalg.norm(summed)), estimate.n, count)
    return replace(_allowing_for_unseen(found, summed, count, bounds), jackknife_deltas=summed)
