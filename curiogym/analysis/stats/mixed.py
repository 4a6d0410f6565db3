"""Linear models with a random intercept, fitted as lme4's `lmer(y ~ x + (1 | cluster))` is."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtri

from curiogym.analysis.stats.computable import CannotComputeError, require_full_rank
from curiogym.analysis.stats.intervals import TAIL, Estimate, Floats, cluster_sums

INTERCEPT = "intercept"
PERFECT_FIT = 1e-12  # a residual sum of squares this small a share of the total is rounding error
# Where the search starts: the intercepts' SD over the residual SD. The profile can have two dips.
_SD_RATIOS = np.concatenate([[0], np.logspace(-3, 7, 61)])
_GRIDS = 7  # each is 16 times as fine as the last, so the ratio ends with seven digits


@dataclass(frozen=True)
class MixedFit:
    """`coefficients` and `errors` are indexed by `intercept` and the predictors' names."""

    coefficients: pd.Series
    errors: pd.Series
    intercept_sd: float
    residual_sd: float
    log_likelihood: float
    reml: bool
    n: int
    clusters: int

    @property
    def aic(self) -> float:
        """As lme4 counts it, under REML too: the fixed effects and both variances."""
        return -2 * self.log_likelihood + 2 * (len(self.coefficients) + 2)

    def estimate(self, name: str) -> Estimate:
        """A Wald interval. It holds only if the slope is the same in every cluster."""
        value, margin = float(self.coefficients[name]), float(ndtri(1 - TAIL) * self.errors[name])
        return Estimate(value, value - margin, value + margin, self.n, self.clusters)


@dataclass(frozen=True)
class LikelihoodRatio:
    """A chi-square test of nested models. `note` says why there is none."""

    chi_square: float | None = None
    df: int | None = None
    p: float | None = None
    note: str = ""


def fit_mixed(response: Any, predictors: pd.DataFrame, clusters: Any, *, reml: bool) -> MixedFit:
    """Fit the predictors and an intercept, or raise `CannotComputeError`.

    This minimises the profiled deviance or REML criterion of Bates, Maechler, Bolker and Walker
    (2015). With one random intercept, GLS is OLS after taking a share of each cluster's mean from
    its rows (Fuller and Battese 1973), which stands in for their sparse Cholesky factor. Unlike
    statsmodels' `MixedLM`, it reaches a variance of exactly 0 and does not loop over clusters.
    """
    names = [INTERCEPT, *predictors.columns]
    data = np.column_stack(
        [np.ones(len(predictors)), predictors.to_numpy(float), np.asarray(response, float)]
    )
    codes, labels = pd.factorize(pd.Series(clusters))
    if not np.isfinite(data).all() or (codes < 0).any():
        raise CannotComputeError("some values are missing")
    require_full_rank(pd.DataFrame(data[:, :-1], columns=names))

    sizes = np.bincount(codes)
    means = cluster_sums(codes, *data.T) / sizes[:, None]
    within = np.asarray(np.linalg.qr(data - means[codes], mode="r"))
    _require_both_variances(data, within, len(labels))
    profile = _Profile(within, means, sizes, reml)
    ratio = profile.best_ratio()

    share = 1 - 1 / np.sqrt(1 + sizes * ratio**2)
    whitened = data - (share[:, None] * means)[codes]
    triangle = np.asarray(np.linalg.qr(whitened, mode="r"))
    inverse, variance = np.linalg.inv(triangle[:-1, :-1]), triangle[-1, -1] ** 2 / profile.degrees
    return MixedFit(
        coefficients=pd.Series(inverse @ triangle[:-1, -1], names),
        errors=pd.Series(np.sqrt(variance * (inverse**2).sum(axis=1)), names),
        intercept_sd=float(ratio * np.sqrt(variance)),
        residual_sd=float(np.sqrt(variance)),
        log_likelihood=-float(profile.deviances(np.array([ratio]))[0]) / 2,
        reml=reml,
        n=len(data),
        clusters=len(labels),
    )


def likelihood_ratio(full: MixedFit, reduced: MixedFit) -> LikelihoodRatio:
    """Wilks's (1938) test of the fixed effects that `reduced` lacks, as in lme4's `anova`."""
    if full.reml or reduced.reml:
        raise ValueError("REML likelihoods of different fixed effects do not compare: fit by ML")
    kept, every = set(reduced.coefficients.index), set(full.coefficients.index)
    if full.n != reduced.n or not kept < every:
        raise ValueError("the reduced model must have the same rows and a subset of the predictors")
    chi_square = max(2 * (full.log_likelihood - reduced.log_likelihood), 0.0)
    df = len(every - kept)
    return LikelihoodRatio(chi_square, df, float(chdtrc(df, chi_square)))


class _Profile:
    """The deviance as a function of the ratio of the two SDs, at a cost that ignores the rows."""

    def __init__(self, within: Floats, means: Floats, sizes: Any, reml: bool) -> None:
        self.within, self.reml = within, reml
        self.degrees = int(sizes.sum()) - (means.shape[1] - 1) * reml
        # Clusters of one size share a weight, so a triangular factor can stand for all of them.
        self.sizes, self.counts = np.unique(sizes, return_counts=True)
        factors = [np.linalg.qr(means[sizes == size], mode="r") for size in self.sizes]
        self.between = np.vstack(factors)
        self.row_sizes = np.repeat(self.sizes, [len(factor) for factor in factors])

    def deviances(self, ratios: Floats) -> Floats:
        squared = ratios[:, None] ** 2
        weights = np.sqrt(self.row_sizes / (1 + self.row_sizes * squared))
        within = np.broadcast_to(self.within, (len(ratios), *self.within.shape))
        stacked = np.concatenate([within, weights[..., None] * self.between], axis=1)
        squares = np.diagonal(np.linalg.qr(stacked, mode="r"), axis1=1, axis2=2) ** 2
        return np.asarray(
            np.log1p(self.sizes * squared) @ self.counts
            + self.degrees * (1 + np.log(2 * np.pi * squares[:, -1] / self.degrees))
            + self.reml * np.log(squares[:, :-1]).sum(axis=1)
        )

    def best_ratio(self) -> float:
        """The best point of a wide grid, and then of ever finer ones around it."""
        ratios = _SD_RATIOS
        for _ in range(_GRIDS):
            best = int(np.argmin(self.deviances(ratios)))
            low, ratio, high = ratios[np.clip([best - 1, best, best + 1], 0, len(ratios) - 1)]
            ratios = np.linspace(low, high, 33)
        # 0 is the optimum whenever clusters are alike, and rounding must not hide that.
        at_zero, found = self.deviances(np.array([0, ratio]))
        return 0.0 if at_zero <= found + 1e-8 else float(ratio)


def _require_both_variances(data: Floats, within: Floats, clusters: int) -> None:
    if clusters < 2:
        raise CannotComputeError("a random intercept needs 2 participants, and there is 1")
    if clusters == len(data):
        raise CannotComputeError("a random intercept needs repeated observations of a participant")
    x, y = within[:, :-1] / np.linalg.norm(data[:, :-1], axis=0), within[:, -1]
    directions, strengths, _ = np.linalg.svd(x, full_matrices=False)
    varying = directions[:, strengths > 1e-10]
    residuals = y - varying @ (varying.T @ y)
    response = data[:, -1]
    if np.ptp(response) == 0 or residuals @ residuals <= PERFECT_FIT * response.var() * len(data):
        raise CannotComputeError("the model fits perfectly, so its likelihood has no maximum")
    if clusters <= x.shape[1] - varying.shape[1]:
        raise CannotComputeError("too few participants to tell their variance from the predictors")
