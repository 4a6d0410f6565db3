"""A slope with a fixed effect for each cluster, and one for each period."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from curiogym.analysis.stats.intervals import (
    NO_SPREAD,
    Estimate,
    Floats,
    cluster_products,
    cluster_sums,
    numbered,
    t_estimate,
)
from curiogym.analysis.stats.weights import effective_count

CLUSTERS_AT_A_TIME = 400


def two_way_slope(y: Any, x: Any, clusters: Any, periods: Any, weights: Any) -> Estimate:
    """Its jackknife fits the periods anew without each cluster. A cluster's rows weigh alike."""
    codes, labels = numbered(clusters)
    if not len(labels):
        return Estimate(note="no trial was of this kind")
    period_codes, levels = numbered(periods)
    columns = np.asarray(y, float), np.asarray(x, float)

    def blocks() -> Iterator[tuple[Any, Floats]]:
        """Some clusters at a time, since each takes a matrix: their rows, less their own means."""
        for first in range(0, len(labels), CLUSTERS_AT_A_TIME):
            rows = np.flatnonzero((codes >= first) & (codes < first + CLUSTERS_AT_A_TIME))
            dummies = np.eye(len(levels))[period_codes[rows]]
            table = np.column_stack([*(column[rows] for column in columns), dummies])
            own = codes[rows] - first
            means = cluster_sums(own, *table.T) / np.bincount(own)[:, None]
            yield own, (table - means[own]) * np.sqrt(weights[rows])[:, None]

    whole = np.sum([within.T @ within for _, within in blocks()], axis=0)
    slope, effects = _fitted(whole[None])
    left_out = (_fitted(whole - cluster_products(*block))[0] for block in blocks())
    slopes = np.concatenate([slope, *left_out])
    if np.isnan(slopes[0]):
        return Estimate(note="the feature does not vary, apart from with the trial number")
    deltas = (slopes[1:] - slopes[0]) * np.sqrt(1 - 1 / len(labels))
    # Clusters can weigh very unequally, so they count as Kish's (1965) effective number.
    leverage = np.concatenate(
        [
            np.bincount(own, (rows[:, 1] - rows[:, 2:] @ effects[0, :, 0]) ** 2)
            for own, rows in blocks()
        ]
    )
    degrees, error = max(effective_count(leverage) - 1, 1), float(np.linalg.norm(deltas))
    estimate = t_estimate(float(slopes[0]), error, len(codes), len(labels), degrees)
    return replace(
        estimate, jackknife_deltas=pd.Series(deltas, labels) if np.isfinite(error) else None
    )


def _fitted(products: Floats) -> tuple[Floats, Floats]:
    """For each matrix of cross products: the slope, and the periods' effects on the feature."""
    effects = np.linalg.pinv(products[:, 2:, 2:], 1e-10, hermitian=True) @ products[:, 2:, 1:2]
    xy, xx = (products[:, :2, 1] - (products[:, :2, 2:] @ effects)[..., 0]).T
    return xy / np.where(xx > NO_SPREAD, xx, np.nan), effects
