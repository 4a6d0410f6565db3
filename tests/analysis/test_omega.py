"""Factor analysis against lavaan, and against samples built to have a known solution."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from curiogym.analysis.stats import omega as cfa
from curiogym.analysis.stats.computable import CannotComputeError
from curiogym.analysis.stats.omega import fit_cfa, omega

pytestmark = pytest.mark.filterwarnings("error")

ABILITIES = {
    "visual": ["x1", "x2", "x3"],
    "textual": ["x4", "x5", "x6"],
    "speed": ["x7", "x8", "x9"],
}


def with_correlations(correlations, n=200):
    """A sample whose correlations are exactly those given, off the diagonal."""
    target = np.array(correlations, float)
    np.fill_diagonal(target, 1)
    noise = np.random.default_rng(0).normal(size=(n, len(target)))
    return pd.DataFrame(np.linalg.qr(noise - noise.mean(axis=0))[0] @ np.linalg.cholesky(target).T)


def one_factor(*loadings, n=200):
    return with_correlations(np.outer(loadings, loadings), n)


def two_factors(loadings, correlation):
    between = np.kron([[1, correlation], [correlation, 1]], np.ones((3, 3)))
    return with_correlations(np.outer(loadings, loadings) * between)


def test_holzinger_swineford_matches_lavaan(shared_data):
    table = pd.read_csv(shared_data / "statistics" / "HolzingerSwineford1939.csv")
    fit = fit_cfa(table, ABILITIES)
    lavaan = [0.772, 0.424, 0.581, 0.852, 0.855, 0.838, 0.570, 0.723, 0.665]
    assert list(fit.loadings) == approx(lavaan, abs=5e-4)
    assert (fit.chi_square, fit.df, fit.n) == approx((85.306, 24, 301), abs=5e-4)
    omegas = [cfa.omega_of(fit.loadings[x], fit.error_variances[x]) for x in ABILITIES.values()]
    assert omegas == approx([0.626, 0.885, 0.691], abs=1e-3)


def test_correlated_factors_are_recovered_whatever_the_units():
    loadings = [0.8, 0.6, 0.7, 0.5, 0.9, 0.4]
    answers = two_factors(loadings, -0.4) * [1, 10, 100, 1, 2, 3] + 5
    fit = fit_cfa(answers, {"a": [0, 1, 2], "b": [3, 4, 5]})
    assert list(fit.loadings) == approx(loadings, abs=1e-5)
    assert fit.factor_correlations.at["a", "b"] == approx(-0.4, abs=1e-5)
    assert (fit.chi_square, fit.df) == approx((0, 8), abs=1e-6)


def test_factors_that_correlate_beyond_one_are_refused():
    with pytest.raises(CannotComputeError, match="cannot be told apart"):
        fit_cfa(two_factors([0.6] * 6, 1.1), {"a": [0, 1, 2], "b": [3, 4, 5]})


def test_omega_follows_the_formula_and_skips_incomplete_respondents():
    answers = one_factor(0.8, 0.7, 0.6, 0.5)
    answers.loc[len(answers)] = [9, 9, 9, np.nan]
    found = omega(answers)
    assert found.value == approx(2.6**2 / (2.6**2 + 0.36 + 0.51 + 0.64 + 0.75), abs=1e-5)
    assert (found.n, found.note) == (200, "")


def test_the_interval_for_parallel_items_is_near_feldts_exact_one_for_alpha():
    from scipy.stats import f

    found = omega(one_factor(0.7, 0.7, 0.7, 0.7, n=500))
    exact = 1 - (1 - found.value) * f.ppf([0.975, 0.025], 499, 499 * 3)
    assert [found.low, found.high] == approx(exact, abs=0.008)


def test_a_small_sample_carries_a_caution():
    assert "tends to be too high" in omega(one_factor(0.8, 0.8, 0.8, 0.8, n=20)).note


def test_an_item_that_runs_against_the_rest_lowers_omega_and_is_named():
    found = omega(one_factor(-0.7, 0.7, 0.7, 0.7))
    assert found.value == approx(1.4**2 / (1.4**2 + 4 * 0.51), abs=1e-5)
    assert found.note == "lowered by a negative loading: item 0"


@pytest.mark.parametrize(
    ("answers", "reason"),
    [
        (pd.DataFrame(7, range(30), range(4)), "do not vary between respondents"),
        (one_factor(0.7, 0.7, 0.7).assign(last=4), "item last do not vary"),
        (one_factor(0.7, 0.7, 0.7, n=9), "needs 10 respondents"),
        (pd.DataFrame(np.nan, range(30), range(4)), "and has 0"),
        (pd.DataFrame(), "needs 3 items"),
        (one_factor(0.7, 0.7), "needs 3 items"),
        (one_factor(0.1, 0.1, 0.1, 0.1), "not detectably correlated"),
        (one_factor(1.1, 0.6, 0.6, 0.6), "item 0 no error variance"),
        (with_correlations([[1, 0.4, 0.4], [0.4, 1, -0.3], [0.4, -0.3, 1]]), "Heywood"),
        (one_factor(0.8, 0.8, 0, 0), "fewer than 3 items load"),
        (one_factor(0.7, 0.7, 0.7).assign(copy=lambda t: t[0]), "follow exactly"),
    ],
)
def test_omega_gives_a_reason_in_place_of_a_number(answers, reason):
    found = omega(answers)
    assert (found.value, found.low, found.high) == (None, None, None)
    assert reason in found.note


def test_a_fit_that_has_not_converged_gives_no_number(monkeypatch):
    monkeypatch.setattr(cfa, "CONVERGED", 0)
    found = omega(one_factor(0.8, 0.7, 0.6, 0.5))
    assert (found.value, found.note) == (None, "the factor model did not converge")
