"""Omega against exact solutions, and against samples built to have a known one."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from curiogym.analysis.stats import omega as cfa
from curiogym.analysis.stats.omega import omega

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


@pytest.mark.parametrize("items", ABILITIES.values())
def test_three_real_items_have_spearmans_exact_solution(shared_data, items):
    table = pd.read_csv(shared_data / "statistics" / "HolzingerSwineford1939.csv")[items]
    (_, ab, ac), (_, _, bc), _ = table.corr().to_numpy()
    loadings = np.sqrt([ab * ac / bc, ab * bc / ac, ac * bc / ab])
    exact = loadings.sum() ** 2 / (loadings.sum() ** 2 + (1 - loadings**2).sum())
    assert omega(table).value == approx(exact, abs=1e-5)


def test_omega_does_not_depend_on_the_units():
    answers = one_factor(0.8, 0.6, 0.7, 0.5)
    assert omega(answers * [1, 10, 100, 2] + 5).value == approx(omega(answers).value, abs=1e-6)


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
