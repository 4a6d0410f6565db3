"""95% intervals that allow for clusters, for small samples, and for values at their bounds."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import betaincinv, ndtri, stdtrit

Floats = NDArray[np.float64]
Bounds = tuple[float, float | None] | None

TAIL = 0.025
MIN_CLUSTERS = 3
NO_SPREAD = 1e-9


@dataclass(frozen=True)
class Estimate:
    """A value with its interval. `note` says why one of them is missing."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    n: int = 0
    clusters: int = 0
    note: str = ""


def cluster_sums(clusters: Any, *columns: Any) -> Floats:
    """The sum of each column within each cluster, a row for each cluster."""
    codes, names = pd.factorize(np.asarray(clusters))
    sums = [np.bincount(codes, np.asarray(column, float), len(names)) for column in columns]
    return np.column_stack(sums).astype(float)


def jackknife(statistic: Callable[..., Any], sums: Floats) -> tuple[float, float]:
    """A statistic of the column totals, and its standard error from leaving out each cluster.

    This is the CV3 estimator that MacKinnon, Nielsen and Webb (2023) advise for few clusters.
    """
    total = sums.sum(axis=0)
    with np.errstate(all="ignore"):
        value = float(statistic(*total))
        without = statistic(*(total - sums).T)
        return value, float(np.sqrt((len(sums) - 1) * np.mean((without - value) ** 2)))


def t_estimate(
    value: float, error: float, n: int, clusters: int, bounds: Bounds = None
) -> Estimate:
    """A value with a t interval on one degree of freedom fewer than there are clusters."""
    if clusters < MIN_CLUSTERS:
        note = f"no interval: it needs {MIN_CLUSTERS} independent units, and has {clusters}"
        return Estimate(value, n=n, clusters=clusters, note=note)
    if not np.isfinite(error):
        note = "no interval: the value rests on a single independent unit"
        return Estimate(value, n=n, clusters=clusters, note=note)
    if error > NO_SPREAD:
        margin = error * _t(clusters - 1)
        lowest, highest = bounds or (-np.inf, np.inf)
        return Estimate(
            value, max(value - margin, lowest), min(value + margin, highest), n, clusters
        )
    if bounds is None:
        note = "no interval: every independent unit gave the same value"
        return Estimate(value, n=n, clusters=clusters, note=note)
    # All clusters agree. At most this share of unseen ones can differ, however far the bounds allow.
    share = 1 - TAIL ** (1 / clusters)
    low, high = (value + share * (bound - value) for bound in bounds)
    return Estimate(value, low, high, n, clusters)


def mean_estimate(values: Any, clusters: Any, bounds: Bounds = None) -> Estimate:
    """The mean of clustered values.

    With bounds, this is Korn and Graubard's (1998) interval: Clopper-Pearson at the sample size
    that the clustered standard error implies. They give it for rates; we rescale any bounded mean.
    """
    values = np.asarray(values, float)
    sums = cluster_sums(clusters, values, np.ones(len(values)))
    n, count = len(values), len(sums)
    mean, error = jackknife(np.divide, sums)
    lowest, highest = float(values.min()), float(values.max())
    if bounds is None and np.isin(values, (0, 1)).all():
        bounds = (0, 1)
    if bounds is not None:
        bounds = (min(bounds[0], lowest), max(bounds[1], highest))
    if bounds is None or count < MIN_CLUSTERS or error <= NO_SPREAD:
        return t_estimate(mean, error, n, count, bounds)

    floor, span = bounds[0], bounds[1] - bounds[0]
    share = (mean - floor) / span
    size = share * (1 - share) / (error / span) ** 2
    if np.isin(values, bounds).all():
        size = (n if count == n else min(size, n)) * (_t(n - 1) / _t(count - 1)) ** 2
    else:
        size *= (ndtri(1 - TAIL) / _t(count - 1)) ** 2
    hits, misses = share * size, (1 - share) * size
    low, high = betaincinv(hits, misses + 1, TAIL), betaincinv(hits + 1, misses, 1 - TAIL)
    return Estimate(mean, floor + span * float(low), floor + span * float(high), n, count)


def _t(degrees: int) -> float:
    return float(stdtrit(degrees, 1 - TAIL))
