"""Least squares with errors clustered by participant: the basis of every claim that is ours."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr

from curiogym.analysis.stats.computable import COLLINEAR, require_full_rank
from curiogym.analysis.stats.intervals import Estimate, cluster_sums, t_estimate
from curiogym.analysis.stats.mixed import INTERCEPT


@dataclass(frozen=True)
class Contrast:
    """A difference, and the two-sided p-value that agrees with its interval, if it has one."""

    estimate: Estimate
    p: float | None = None


@dataclass(frozen=True)
class ClusteredFit:
    """`jackknife_deltas`, as in an `Estimate`, is NaN if the fit cannot do without some one cluster."""

    coefficients: pd.Series
    jackknife_deltas: pd.DataFrame
    n: int
    clusters: int

    def estimate(self, name: str) -> Estimate:
        return self.contrast(name, self.clusters).estimate

    def contrast(self, name: str, fewest: int) -> Contrast:
        """A t test on the degrees of freedom of the side with the `fewest` clusters (Hsu 1938).

        These never exceed Welch's, so a small group is not lent the precision of a large one.
        """
        value, error = (
            float(self.coefficients[name]),
            float(np.linalg.norm(self.jackknife_deltas[name])),
        )
        estimate = replace(t_estimate(value, error, self.n, fewest), clusters=self.clusters)
        if estimate.low is None:
            return Contrast(estimate)
        return Contrast(estimate, float(2 * stdtr(fewest - 1, -abs(value) / error)))


def fit_clustered(response: Any, predictors: pd.DataFrame, clusters: Any) -> ClusteredFit:
    """OLS with an intercept, and the CV3 covariance (MacKinnon, Nielsen and Webb 2023)."""
    design = predictors.assign(**{INTERCEPT: 1.0})[[INTERCEPT, *predictors.columns]]
    require_full_rank(design)
    # In an orthonormal basis, near-collinear features lose no precision to the subtractions below.
    basis, triangle = np.linalg.qr(design.to_numpy(float))
    y = np.asarray(response, float)
    projection = basis.T @ y
    residuals = y - basis @ projection
    codes, labels = pd.factorize(pd.Series(clusters))
    count, width = len(labels), design.shape[1]

    own = np.stack([cluster_sums(codes, *(basis.T * column)) for column in basis.T], axis=1)
    without = np.eye(width) - own
    jackknife_deltas = np.full((width, count), np.nan)
    if np.linalg.eigvalsh(without).min() > COLLINEAR:
        scores = cluster_sums(codes, *(basis.T * residuals))
        jackknife_deltas = np.linalg.solve(
            triangle, np.linalg.solve(without, scores[..., None])[..., 0].T
        )
        jackknife_deltas *= -np.sqrt(1 - 1 / count)
    names = design.columns
    return ClusteredFit(
        pd.Series(np.linalg.solve(triangle, projection), names),
        pd.DataFrame(jackknife_deltas.T, labels, names),
        len(y),
        count,
    )
