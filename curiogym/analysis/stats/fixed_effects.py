"""A slope with a fixed effect for each cluster, and one for each period."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from curiogym.analysis.stats.intervals import NO_SPREAD, Estimate, cluster_products, t_estimate
from curiogym.analysis.stats.weights import effective_count


def two_way_slope(y: Any, x: Any, clusters: Any, periods: Any, weights: Any) -> Estimate:
    """Its jackknife fits the periods anew without each cluster. A cluster's rows weigh alike."""
    codes, labels = pd.factorize(np.asarray(clusters))
    if not len(labels):
        return Estimate(note="no trial was of this kind")
    table = pd.DataFrame(np.column_stack([y, x, pd.get_dummies(periods)]).astype(float))
    within = (table - table.groupby(codes).transform("mean")).to_numpy() * np.sqrt(weights)[:, None]
    own = cluster_products(codes, within)
    whole = own.sum(axis=0)
    products = np.concatenate([whole[None], whole - own])
    effects = np.linalg.pinv(products[:, 2:, 2:], 1e-10, hermitian=True) @ products[:, 2:, 1:2]
    xy, xx = (products[:, :2, 1] - (products[:, :2, 2:] @ effects)[..., 0]).T
    slopes = xy / np.where(xx > NO_SPREAD, xx, np.nan)
    if np.isnan(slopes[0]):
        return Estimate(note="the feature does not vary, apart from with the trial number")
    deltas = (slopes[1:] - slopes[0]) * np.sqrt(1 - 1 / len(labels))
    # Clusters can weigh very unequally, so they count as Kish's (1965) effective number.
    leverage = np.bincount(codes, (within[:, 1] - within[:, 2:] @ effects[0, :, 0]) ** 2)
    degrees, error = max(effective_count(leverage) - 1, 1), float(np.linalg.norm(deltas))
    estimate = t_estimate(float(slopes[0]), error, len(codes), len(labels), None, degrees)
    return replace(
        estimate, jackknife_deltas=pd.Series(deltas, labels) if np.isfinite(error) else None
    )
