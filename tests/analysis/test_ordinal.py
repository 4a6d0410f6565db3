"""The ordinal model recovers the weights that made its data, and refuses what it cannot trust."""

import numpy as np
import pandas as pd
import pytest

from curiogym import errors
from curiogym.analysis.stats.ordinal import SamplingError, check_draws
from curiogym.analysis.studies.candy_machine.ordinal import fit_ratings

pytestmark = pytest.mark.filterwarnings("error")
needs_pymc = pytest.mark.skipif(not errors.find_spec("pymc"), reason="needs the bayes extra")

WEIGHTS = {"surprise_it": -0.7, "value_uncertainty": 0.0, "value_eig": 1.2}
SPREADS = {"intercept": 1.0, "surprise_it": 0.7, "value_uncertainty": 0.3, "value_eig": 0.5}


def simulated(count=30):
    """Ratings from a latent variable with logistic noise, cut at three points."""
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(count), 20)
    features = rng.normal(size=(len(person), 3))
    own = rng.normal([0, *WEIGHTS.values()], list(SPREADS.values()), (count, 4))[person]
    latent = own[:, 0] + (own[:, 1:] * features).sum(axis=1) + rng.logistic(size=len(person))
    trials = pd.DataFrame(features * [0.4, 0.3, 0.02] + 1, columns=list(WEIGHTS))
    return trials.assign(episode=person, curiosity=1 + np.digitize(latent, [-1.2, 0.2, 1.5]))


@needs_pymc
def test_parameters_are_recovered():
    fit = fit_ratings(simulated())
    for estimates, truths in ((fit.weights, WEIGHTS), (fit.spreads, SPREADS)):
        for name, truth in truths.items():
            assert estimates[name].low < truth < estimates[name].high, name
    assert fit.weights["surprise_it"].high < 0 < fit.weights["value_eig"].low
    assert all(each.high - each.low < 0.9 for each in fit.weights.values())


@needs_pymc
def test_a_short_run_fails_loudly_and_in_the_same_way_whatever_ran_before():
    def failure(trials):
        with pytest.raises(SamplingError, match="effective sample size") as caught:
            fit_ratings(trials, draws=12)
        return str(caught.value)

    first, other, again = (failure(simulated(count)) for count in (30, 20, 30))
    assert first == again != other


@needs_pymc
def test_a_fit_that_fails_is_sampled_again_at_twice_the_length(monkeypatch):
    lengths = []

    def passes_the_second(draws, divergences):
        lengths.append(draws.shape[1])
        if len(lengths) == 1:
            raise SamplingError("R-hat")

    monkeypatch.setattr("curiogym.analysis.stats.ordinal.check_draws", passes_the_second)
    assert fit_ratings(simulated(20), draws=12).weights["value_eig"].value > 0
    assert lengths == [12, 24]


@needs_pymc
def test_each_diagnostic_names_itself():
    draws = np.random.default_rng(0).normal(size=(4, 500, 2))
    assert check_draws(draws, 0).ess > 1_000
    with pytest.raises(SamplingError, match="3 divergences"):
        check_draws(draws, 3)
    with pytest.raises(SamplingError, match="R-hat"):
        check_draws(draws + np.arange(4)[:, None, None], 0)
    with pytest.raises(SamplingError, match="R-hat nan"):
        check_draws(draws * [1, 0], 0)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda t: t[["episode"]], "no rating could be read"),
        (lambda t: t.assign(curiosity=4), "one rating throughout"),
        (lambda t: t[t["episode"] == 0], "needs 3 participants"),
        (lambda t: t.assign(value_eig=0.0), "value_eig does not vary"),
        (lambda t: t.assign(value_eig=t["surprise_it"]), "cannot be told apart"),
        (lambda t: t.assign(curiosity=1 + 3 * (t["value_eig"] > 1)), "perfectly"),
        (lambda t: t.assign(curiosity=1 + pd.qcut(t["value_eig"], 4, labels=False)), "perfectly"),
    ],
)
def test_a_degenerate_group_gets_a_reason_and_no_weights(monkeypatch, change, reason):
    monkeypatch.setattr(errors, "find_spec", lambda name: True)
    fit = fit_ratings(change(simulated()))
    assert reason in fit.note
    assert [each.value for each in fit.weights.values()] == [None] * 3


def test_a_missing_extra_names_the_install_command(monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda name: None)
    with pytest.raises(errors.InputError, match=r"\[bayes\]"):
        fit_ratings(simulated())
