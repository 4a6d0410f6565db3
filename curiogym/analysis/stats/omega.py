"""Confirmatory factor analysis by maximum likelihood, and McDonald's omega from it."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from curiogym.analysis.stats.computable import CannotComputeError
from curiogym.analysis.stats.intervals import NO_SPREAD, Estimate, Floats, t_estimate

MIN_ITEMS = 3
MIN_RESPONDENTS = 10
# Below this, mostly the luckier samples pass the checks: at 20, a true 0.65 averages 0.77.
FEW_RESPONDENTS = 50
# Stricter than 0.05: a report asks this of six subscales for every agent.
CORRELATED_P = 0.01
JACKKNIFE_BLOCKS = 50
SINGULAR = 1e-8
MIN_ERROR_VARIANCE = 1e-4  # where the search stops an error variance on its way to 0 or below
CONVERGED = 1e-4  # the steepest slope allowed at an optimum


@dataclass(frozen=True)
class FactorFit:
    """The standardised solution, indexed by item. Each factor's loadings sum to at least 0."""

    loadings: pd.Series
    error_variances: pd.Series
    factor_correlations: pd.DataFrame
    chi_square: float
    df: int
    n: int


class _Solution(NamedTuple):
    loadings: Floats
    errors: Floats
    factor_correlations: Floats
    discrepancy: float
    converged: bool
    parameters: Floats


def fit_cfa(answers: pd.DataFrame, factors: Mapping[str, Sequence[Hashable]]) -> FactorFit:
    """Fit correlated factors, each with its own items, or raise `CannotComputeError`.

    This minimises Joreskog's (1969) discrepancy over the respondents with no missing answer, and
    the chi-square is n times its minimum, as in lavaan. Where lavaan warns of a negative variance
    and prints the solution, this refuses it.
    """
    items = [item for own in factors.values() for item in own]
    if len(set(items)) < len(items):
        raise ValueError("an item can belong to only one factor")
    if (fewest := min(map(len, factors.values()), default=0)) < MIN_ITEMS:
        raise CannotComputeError(f"a factor needs {MIN_ITEMS} items, and has {fewest}")
    table = _complete(answers[items])
    membership = np.repeat(np.arange(len(factors)), [len(own) for own in factors.values()])
    solution = _proper_solution(_correlations(table), membership, items)
    count = len(items)
    return FactorFit(
        pd.Series(solution.loadings, items),
        pd.Series(solution.errors, items),
        pd.DataFrame(solution.factor_correlations, list(factors), list(factors)),
        chi_square=len(table) * max(solution.discrepancy, 0.0),
        df=count * (count + 1) // 2 - len(solution.parameters),
        n=len(table),
    )


def omega_of(loadings: Any, error_variances: Any) -> float:
    """Wang et al.'s formula (section 3.1), on one factor's standardised solution."""
    common = np.sum(loadings) ** 2
    return float(common / (common + np.sum(error_variances)))


def omega(answers: pd.DataFrame) -> Estimate:
    """McDonald's omega for a subscale: a row for each respondent, a column for each keyed item.

    Wang et al. print a number whatever the answers. This gives a reason instead unless the items
    vary, are correlated, and have a proper one-factor solution. Loadings keep their signs: an item
    that runs against the rest lowers omega, as it does the reliability of the subscale's mean, and
    `note` names it. The interval is a jackknife over respondents on log(1 - omega).
    """
    n = len(answers.dropna())
    try:
        if (count := answers.shape[1]) < MIN_ITEMS:
            raise CannotComputeError(f"omega needs {MIN_ITEMS} items, and has {count}")
        table = _complete(answers)
        correlations = _correlations(table)
        _require_correlated(correlations, n)
        solution = _proper_solution(correlations, np.zeros(count, int), list(answers.columns))
    except CannotComputeError as reason:
        return Estimate(n=n, clusters=n, note=str(reason))
    estimate = _with_interval(table, solution)
    against = ", ".join(str(item) for item in answers.columns[solution.loadings < 0])
    notes = [estimate.note] if estimate.note else []
    if against:
        notes.append(f"lowered by a negative loading: item {against}")
    if n < FEW_RESPONDENTS:
        notes.append(f"with under {FEW_RESPONDENTS} respondents, omega tends to be too high")
    return replace(estimate, note="; ".join(notes))


def _complete(answers: pd.DataFrame) -> pd.DataFrame:
    table = answers.dropna().astype(float)
    needed = max(MIN_RESPONDENTS, 2 * table.shape[1])
    if len(table) < needed:
        raise CannotComputeError(
            f"it needs {needed} respondents who answered every item, and has {len(table)}"
        )
    return table


def _correlations(table: pd.DataFrame) -> Floats:
    values = table.to_numpy()
    constant = np.ptp(values, axis=0) <= NO_SPREAD
    if constant.all():
        raise CannotComputeError("the answers do not vary between respondents")
    if constant.any():
        raise CannotComputeError(f"the answers to item {table.columns[constant][0]} do not vary")
    correlations = np.asarray(np.corrcoef(values, rowvar=False), float)
    if np.linalg.eigvalsh(correlations)[0] < SINGULAR:
        raise CannotComputeError("the answers to one item follow exactly from those to the others")
    return correlations


def _require_correlated(correlations: Floats, n: int) -> None:
    """Bartlett's (1950) test of sphericity."""
    count = len(correlations)
    chi_square = -(n - 1 - (2 * count + 5) / 6) * np.linalg.slogdet(correlations)[1]
    p = chdtrc(count * (count - 1) / 2, max(chi_square, 0))
    if p >= CORRELATED_P:
        raise CannotComputeError(
            f"the items are not detectably correlated (Bartlett's test, p = {p:.2f})"
        )


def _proper_solution(correlations: Floats, membership: Any, items: list[Hashable]) -> _Solution:
    tried = [_minimise(correlations, membership, at) for at in _starts(correlations, membership)]
    best = min(tried, key=lambda each: (round(each.discrepancy, 8), not each.converged))
    if best.errors.min() <= 2 * MIN_ERROR_VARIANCE:
        item = items[int(best.errors.argmin())]
        raise CannotComputeError(f"the fit leaves item {item} no error variance (a Heywood case)")
    if np.linalg.eigvalsh(best.factor_correlations)[0] < 1e-3:
        raise CannotComputeError("the factors cannot be told apart")
    if not best.converged:
        raise CannotComputeError("the factor model did not converge")
    # With only two items behind it, any pair of loadings with the right product fits equally well.
    if np.bincount(membership, np.abs(best.loadings) > 1e-3).min() < MIN_ITEMS:
        raise CannotComputeError(f"fewer than {MIN_ITEMS} items load on a factor")
    return best


def _starts(correlations: Floats, membership: Any) -> list[Floats]:
    """One start with each item as its factor's marker, since small samples have local optima."""
    own = [np.flatnonzero(membership == factor) for factor in range(membership.max() + 1)]
    uncorrelated = np.zeros(len(own) * (len(own) - 1) // 2)
    starts = []
    for place in range(max(map(len, own))):
        markers = np.array([items[place % len(items)] for items in own])[membership]
        loadings = 0.9 * correlations[np.arange(len(membership)), markers]
        starts.append(np.concatenate([loadings, np.sqrt(1 - loadings**2), uncorrelated]))
    return starts


def _minimise(correlations: Floats, membership: Any, start: Floats) -> _Solution:
    """The parameters are the loadings, the error SDs, and what lies below the diagonal in the unit
    Cholesky factor of the factors' covariance, which keeps it positive definite."""
    from scipy.optimize import minimize

    count, factors = len(membership), int(membership.max()) + 1
    pattern, below = np.eye(factors)[membership], np.tril_indices(factors, -1)
    saturated = np.linalg.slogdet(correlations)[1] + count

    def unpack(parameters: Floats) -> tuple[Floats, Floats, Floats]:
        root = np.eye(factors)
        root[below] = parameters[2 * count :]
        return pattern * parameters[:count, None], parameters[count : 2 * count], root

    def discrepancy(parameters: Floats) -> tuple[float, Floats]:
        loadings, error_sds, root = unpack(parameters)
        paths = loadings @ root
        implied = paths @ paths.T + np.diag(error_sds**2 + MIN_ERROR_VARIANCE)
        inverse = np.linalg.inv(implied)
        ratio = inverse @ correlations
        slope = inverse - ratio @ inverse
        by_path = slope @ paths
        gradient = [
            (by_path @ root.T * pattern).sum(axis=1),
            slope.diagonal() * error_sds,
            (loadings.T @ by_path)[below],
        ]
        value = np.linalg.slogdet(implied)[1] + ratio.trace() - saturated
        return float(value), 2 * np.concatenate(gradient)

    options = {"ftol": 1e-15, "gtol": 1e-7, "maxiter": 2_000, "maxcor": 30}
    found = minimize(discrepancy, start, jac=True, method="L-BFGS-B", options=options)
    loadings, error_sds, root = unpack(found.x)
    covariance = root @ root.T
    scales = np.sqrt(covariance.diagonal()) * np.where(loadings.sum(axis=0) < 0, -1, 1)
    common, errors = loadings @ scales, error_sds**2 + MIN_ERROR_VARIANCE
    variances = common**2 + errors
    return _Solution(
        common / np.sqrt(variances),
        errors / variances,
        covariance / np.outer(scales, scales),
        float(found.fun),
        bool(np.abs(found.jac).max() < CONVERGED),
        found.x,
    )


def _with_interval(table: pd.DataFrame, solution: _Solution) -> Estimate:
    """Large samples leave out interleaved blocks of respondents, to bound the number of fits.

    A refit that ends on a Heywood case is kept: dropping those would narrow the interval.
    """
    n, value = len(table), omega_of(solution.loadings, solution.errors)
    blocks = min(n, JACKKNIFE_BLOCKS)
    one_factor, without = np.zeros(table.shape[1], int), []
    for block in range(blocks):
        try:
            correlations = _correlations(table[np.arange(n) % blocks != block])
        except CannotComputeError:
            note = "no interval: the value rests on very few respondents"
            return Estimate(value, n=n, clusters=n, note=note)
        refit = _minimise(correlations, one_factor, solution.parameters)
        without.append(np.log1p(-omega_of(refit.loadings, refit.errors)))
    centre = float(np.log1p(-value))
    error = float(np.sqrt((blocks - 1) * np.mean((np.array(without) - centre) ** 2)))
    logged = t_estimate(centre, error, n, blocks)
    if logged.low is None or logged.high is None:
        return Estimate(value, n=n, clusters=n, note=logged.note)
    return Estimate(
        value, float(-np.expm1(min(logged.high, 0))) + 0.0, float(-np.expm1(logged.low)), n, n
    )
