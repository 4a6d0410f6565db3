"""The random-intercept model against lme4, statsmodels' MixedLM and the closed form."""

import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from curiogym.analysis.stats.computable import CannotComputeError
from curiogym.analysis.stats.mixed import fit_mixed, likelihood_ratio

pytestmark = pytest.mark.filterwarnings("error")


def simulated(sizes, intercept_sd=1.0):
    rng = np.random.default_rng(0)
    who = np.repeat(np.arange(len(sizes)), sizes)
    table = pd.DataFrame({"who": who, "x": rng.normal(size=len(who)), "arm": who % 2})
    own = rng.normal(0, intercept_sd, len(sizes))[who]
    return table.assign(y=2 + 0.5 * table["x"] - table["arm"] + own + rng.normal(size=len(who)))


def fit(table, predictors=("x", "arm"), reml=True):
    return fit_mixed(table["y"], table[list(predictors)], table["who"], reml=reml)


def test_sleepstudy_matches_lme4(shared_data):
    table = pd.read_csv(shared_data / "statistics" / "sleepstudy.csv")
    model = (table["Reaction"], table[["Days"]], table["Subject"])
    restricted = fit_mixed(*model, reml=True)
    assert list(restricted.coefficients) == approx([251.41, 10.47], abs=0.005)
    assert -2 * restricted.log_likelihood == approx(1786.5, abs=0.05)
    assert fit_mixed(*model, reml=False).aic == approx(1802.1, abs=0.05)


def test_dyestuff2_matches_lme4_at_zero_variance(shared_data):
    table = pd.read_csv(shared_data / "statistics" / "Dyestuff2.csv")
    found = fit_mixed(table["Yield"], table[[]], table["Batch"], reml=True)
    assert found.intercept_sd == 0
    assert -2 * found.log_likelihood == approx(161.8283, abs=5e-5)
    assert found.residual_sd == approx(3.716, abs=5e-4)


@pytest.mark.parametrize("reml", [True, False])
def test_unbalanced_clusters_match_mixedlm(reml):
    from statsmodels.regression.mixed_linear_model import MixedLM

    table = simulated([1, 2, 3, 5, 8, 13] * 5).sample(frac=1, random_state=0)
    with warnings.catch_warnings(action="ignore"):
        model = MixedLM.from_formula("y ~ x + arm", table, groups="who")
        theirs = model.fit(reml=reml, gtol=1e-8)
    ours = fit(table, reml=reml)
    assert ours.log_likelihood == approx(theirs.llf, abs=1e-6)
    assert list(ours.coefficients) == approx(list(theirs.fe_params), abs=1e-5)
    # MixedLM inverts the joint Hessian, where lme4 and we hold the variances fixed.
    assert list(ours.errors) == approx(list(theirs.bse_fe), rel=0.02)
    assert ours.intercept_sd**2 == approx(theirs.cov_re.iloc[0, 0], rel=1e-4)


@pytest.mark.parametrize("intercept_sd", [0.5, 10, 10_000])
def test_balanced_reml_equals_the_analysis_of_variance(intercept_sd):
    table = simulated([6] * 30, intercept_sd)
    by_cluster = table.groupby("who")["y"]
    within, between = by_cluster.var().mean(), 6 * by_cluster.mean().var()
    found = fit(table, ())
    assert found.residual_sd**2 == approx(within, rel=1e-5)
    assert found.intercept_sd**2 == approx((between - within) / 6, rel=1e-5)
    assert found.errors["intercept"] == approx(np.sqrt(between / 180), rel=1e-5)


def test_a_response_centred_within_clusters_gives_ols():
    table = simulated([10] * 20)
    table["y"] -= table.groupby("who")["y"].transform("mean")
    line = stats.linregress(table["x"], table["y"])
    found = fit(table, ["x"])
    assert found.intercept_sd == 0
    assert (found.coefficients["x"], found.errors["x"]) == approx((line.slope, line.stderr))
    test = likelihood_ratio(fit(table, ["x"], reml=False), fit(table, (), reml=False))
    assert (test.chi_square, test.df) == approx((-200 * np.log(1 - line.rvalue**2), 1))
    assert test.p == approx(stats.chi2.sf(test.chi_square, 1))


def test_likelihood_ratio_refuses_models_that_do_not_compare():
    table = simulated([5] * 10)
    with pytest.raises(ValueError, match="fit by ML"):
        likelihood_ratio(fit(table), fit(table, ["x"]))
    with pytest.raises(ValueError, match="subset"):
        likelihood_ratio(fit(table, ["arm"], reml=False), fit(table, ["x"], reml=False))


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda t: t.assign(arm=2 * t["x"] + 1), "arm cannot be told apart"),
        (lambda t: t.assign(x=3.0), "x cannot be told apart"),
        (lambda t: t.assign(y=0.1), "fits perfectly"),
        (lambda t: t.assign(y=t["x"] / 3 + t["who"]), "fits perfectly"),
        (lambda t: t.assign(who=0), "needs 2 participants"),
        (lambda t: t.assign(who=t.index), "repeated observations"),
        (lambda t: t[t["who"] < 2], "too few participants"),
        (lambda t: t.assign(y=t["y"].shift()), "missing"),
        (lambda t: t[:0], "too few observations"),
    ],
)
def test_what_cannot_be_fitted_gets_a_reason(change, reason):
    with pytest.raises(CannotComputeError, match=reason):
        fit(change(simulated([5] * 10)))


def test_importing_the_engines_loads_no_heavy_library():
    code = (
        "import sys; from curiogym.analysis import liquin;"
        "from curiogym.analysis.stats import mixed, omega, ordinal;"
        "assert not {'statsmodels', 'pymc', 'arviz'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
