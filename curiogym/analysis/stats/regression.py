"""Linear and logistic regressions, with errors clustered by the unit that was sampled."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, stdtr

from curiogym.analysis.stats.computable import COLLINEAR, CannotComputeError, require_full_rank
from curiogym.analysis.stats.intervals import (
    Estimate,
    cluster_products,
    cluster_sums,
    degrees_of_freedom,
    t_estimate,
)
from curiogym.analysis.stats.mixed import INTERCEPT

MAX_LEVELS = 100  # of a covariate that holds text
NEWTON_STEPS = 50


@dataclass(frozen=True)
class Contrast:
    """A difference, and the two-sided p-value that agrees with its interval, if it has one."""

    estimate: Estimate
    p: float | None = None


@dataclass(frozen=True)
class ClusteredFit:
    """`jackknife_deltas` is NaN if the fit cannot do without some one cluster."""

    coefficients: pd.Series
    jackknife_deltas: pd.DataFrame
    n: int
    clusters: int
    degrees: float

    def estimate(self, name: str) -> Estimate:
        deltas = self.jackknife_deltas[name]
        value, error = float(self.coefficients[name]), float(np.linalg.norm(deltas))
        estimate = t_estimate(value, error, self.n, self.clusters, degrees=self.degrees)
        return replace(estimate, jackknife_deltas=deltas if np.isfinite(error) else None)

    def contrast(self, name: str, fewest: int) -> Contrast:
        """A t test on the degrees of freedom of the side with the `fewest` clusters (Hsu 1938).

        These never exceed Welch's, so a small group is not lent the precision of a large one.
        """
        value = float(self.coefficients[name])
        error = float(np.linalg.norm(self.jackknife_deltas[name]))
        estimate = replace(t_estimate(value, error, self.n, fewest), clusters=self.clusters)
        if estimate.low is None:
            return Contrast(estimate)
        return Contrast(estimate, float(2 * stdtr(fewest - 1, -abs(value) / error)))


def with_dummies(columns: pd.DataFrame, predictor: str) -> pd.DataFrame:
    """Numbers for a regression. A covariate that never varies has nothing to adjust, and goes."""
    levels = columns.nunique()
    if levels[predictor] < 2:
        raise CannotComputeError(f"{predictor} does not vary")
    for name in columns.select_dtypes(exclude="number"):
        if levels[name] > MAX_LEVELS:
            raise CannotComputeError(f"{name} has over the limit of {MAX_LEVELS} levels")
    return pd.get_dummies(columns.loc[:, levels > 1], drop_first=True, dtype=float)


def fit_clustered(
    response: Any, predictors: pd.DataFrame, clusters: Any, weights: Any = None
) -> ClusteredFit:
    """Least squares with an intercept, and CV3 covariance (MacKinnon, Nielsen and Webb 2023)."""
    design = _design(predictors)
    weights = np.ones(len(design)) if weights is None else weights
    # In an orthonormal basis, near-collinear features lose no precision to the subtractions below.
    basis, triangle = np.linalg.qr(design.to_numpy(float) * np.sqrt(weights)[:, None])
    y = np.asarray(response, float) * np.sqrt(weights)
    projection = basis.T @ y
    residuals = y - basis @ projection
    codes, labels = pd.factorize(pd.Series(clusters))
    count, width = len(labels), design.shape[1]

    own = cluster_products(codes, basis)
    without = np.eye(width) - own
    deltas = np.full((width, count), np.nan)
    if np.linalg.eigvalsh(without).min() > COLLINEAR:
        scores = cluster_sums(codes, *(basis.T * residuals))
        deltas = np.linalg.solve(triangle, np.linalg.solve(without, scores[..., None])[..., 0].T)
        deltas *= -np.sqrt(1 - 1 / count)
    return ClusteredFit(
        pd.Series(np.linalg.solve(triangle, projection), design.columns),
        pd.DataFrame(deltas.T, labels, design.columns),
        len(y),
        count,
        degrees_of_freedom(codes, weights),
    )


def fit_logit(
    response: Any, predictors: pd.DataFrame, clusters: Any, weights: Any = None
) -> ClusteredFit:
    """Logistic regression. Each cluster is left out of its last Newton step, which is CV3L."""
    y, x = np.asarray(response, float), _design(predictors).to_numpy(float)
    if not np.isin(y, (0, 1)).all():
        raise CannotComputeError("a logit needs a column of 0s and 1s, or `equals`")
    if np.ptp(y) == 0:
        raise CannotComputeError("the outcome never varies")
    if separates(x * (2 * y - 1)[:, None]):
        raise CannotComputeError("the predictors separate the outcomes, so no weight is finite")
    weights = np.ones(len(y)) if weights is None else weights
    log_odds = np.zeros(len(y))
    for _ in range(NEWTON_STEPS):
        chance = expit(log_odds).clip(1e-12, 1 - 1e-12)
        variance = chance * (1 - chance)
        working, root = log_odds + (y - chance) / variance, np.sqrt(weights * variance)
        before, log_odds = log_odds, x @ np.linalg.lstsq(x * root[:, None], working * root)[0]
        if np.abs(log_odds - before).max() < 1e-9:
            fit = fit_clustered(working, predictors, clusters, weights * variance)
            return replace(fit, degrees=degrees_of_freedom(clusters, weights))
    raise CannotComputeError("the logit did not converge")


def separates(margins: Any) -> bool:
    """Whether some weights make no row's margin negative, and some positive (Konis 2007)."""
    from scipy.optimize import linprog

    margins = np.unique(margins / np.abs(margins).max(axis=0).clip(1e-12), axis=0)
    best = linprog(-margins.sum(axis=0), -margins, np.zeros(len(margins)), bounds=(-1, 1))
    return bool(best.success and -best.fun > 1e-6)


def _design(predictors: pd.DataFrame) -> pd.DataFrame:
    design = predictors.assign(**{INTERCEPT: 1.0})[[INTERCEPT, *predictors.columns]]
    if not np.isfinite(design.to_numpy(float)).all():
        raise CannotComputeError("a predictor holds an infinite number")
    require_full_rank(design)
    return design
