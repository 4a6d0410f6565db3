"""McDonald's omega, from a one-factor model that is fitted by maximum likelihood."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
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


class Solution(NamedTuple):
    """A standardised one-factor solution. Its loadings sum to at least 0."""

    loadings: Floats
    errors: Floats
    discrepancy: float
    converged: bool
    parameters: Floats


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
        solution = fit_factor(correlations, list(answers.columns))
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


def fit_factor(correlations: Floats, items: Sequence[Hashable]) -> Solution:
    """Where lavaan warns of a negative variance and prints the solution, this refuses it."""
    # One start with each item as the marker, since small samples have local optima.
    starts = [np.concatenate([row, np.sqrt(1 - row**2)]) for row in 0.9 * correlations]
    tried = [_minimise(correlations, start) for start in starts]
    best = min(tried, key=lambda fit: (round(fit.discrepancy, 8), not fit.converged))
    if best.errors.min() <= 2 * MIN_ERROR_VARIANCE:
        item = items[int(best.errors.argmin())]
        raise CannotComputeError(f"the fit leaves item {item} no error variance (a Heywood case)")
    if not best.converged:
        raise CannotComputeError("the factor model did not converge")
    # With only two items behind it, any pair of loadings with the right product fits equally well.
    if (np.abs(best.loadings) > 1e-3).sum() < MIN_ITEMS:
        raise CannotComputeError(f"fewer than {MIN_ITEMS} items load on a factor")
    return best


def _minimise(correlations: Floats, start: Floats) -> Solution:
    """Joreskog's (1969) discrepancy, over the loadings and the error SDs."""
    from scipy.optimize import minimize

    saturated = np.linalg.slogdet(correlations)[1] + len(correlations)

    def discrepancy(parameters: Floats) -> tuple[float, Floats]:
        loadings, error_sds = np.split(parameters, 2)
        implied = np.outer(loadings, loadings) + np.diag(error_sds**2 + MIN_ERROR_VARIANCE)
        inverse = np.linalg.inv(implied)
        ratio = inverse @ correlations
        slope = inverse - ratio @ inverse
        value = np.linalg.slogdet(implied)[1] + ratio.trace() - saturated
        return float(value), 2 * np.concatenate([slope @ loadings, slope.diagonal() * error_sds])

    options = {"ftol": 1e-15, "gtol": 1e-7, "maxiter": 2_000, "maxcor": 30}
    found = minimize(discrepancy, start, jac=True, method="L-BFGS-B", options=options)
    loadings, error_sds = np.split(found.x, 2)
    common, errors = loadings * (-1 if loadings.sum() < 0 else 1), error_sds**2 + MIN_ERROR_VARIANCE
    variances, converged = common**2 + errors, bool(np.abs(found.jac).max() < CONVERGED)
    return Solution(
        common / np.sqrt(variances), errors / variances, float(found.fun), converged, found.x
    )


def _with_interval(table: pd.DataFrame, solution: Solution) -> Estimate:
    """Large samples leave out interleaved blocks of respondents, to bound the number of fits.

    A refit that ends on a Heywood case is kept: dropping those would narrow the interval.
    """
    n, value = len(table), omega_of(solution.loadings, solution.errors)
    blocks = min(n, JACKKNIFE_BLOCKS)
    without = []
    for block in range(blocks):
        try:
            correlations = _correlations(table[np.arange(n) % blocks != block])
        except CannotComputeError:
            note = "no interval: the value rests on very few respondents"
            return Estimate(value, n=n, clusters=n, note=note)
        refit = _minimise(correlations, solution.parameters)
        without.append(np.log1p(-omega_of(refit.loadings, refit.errors)))
    centre = float(np.log1p(-value))
    error = float(np.sqrt((blocks - 1) * np.mean((np.array(without) - centre) ** 2)))
    logged = t_estimate(centre, error, n, blocks)
    if logged.low is None or logged.high is None:
        return Estimate(value, n=n, clusters=n, note=logged.note)
    return Estimate(
        value, float(-np.expm1(min(logged.high, 0))) + 0.0, float(-np.expm1(logged.low)), n, n
    )
