"""Liquin's analysis against the printed figures, and against plain refits of simulated groups."""

import dataclasses

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from curiogym.analysis import liquin
from curiogym.analysis.load.people.importing import read_cohorts
from curiogym.analysis.stats.computable import CannotComputeError
from curiogym.analysis.studies.candy_machine.profiles import profile
from curiogym.analysis.studies.candy_machine.statistics import with_features
from curiogym.envs.observer import PAPER_FEATURES

pytestmark = pytest.mark.filterwarnings("error")

TABLE_1 = {
    "kids": [
        *((-0.21, -0.27, -0.16), (-0.20, -0.26, -0.14), (-0.005, -0.06, 0.05)),
        *((-0.08, -0.13, -0.02), (0.08, 0.02, 0.14), (0.27, 0.21, 0.32), (0.25, 0.19, 0.31)),
    ],
    "adults": [
        *((-0.28, -0.34, -0.23), (-0.28, -0.34, -0.23), (0.20, 0.14, 0.25)),
        *((0.12, 0.06, 0.18), (0.11, 0.05, 0.16), (0.53, 0.48, 0.57), (0.52, 0.47, 0.57)),
    ],
}


def people(shared_data, name):
    ((_, cohort),) = read_cohorts(
        [shared_data / "liquin2021" / f"studySI2_{name}.csv"], None, {"epsilon": 0.3}
    )
    rows = [
        {"episode": person.name, "trial": number, **trial}
        for person in cohort.people
        for number, trial in enumerate(person.trials)
    ]
    return with_features(pd.DataFrame(rows), 0.3)


def simulated(count=12, seed=0, weight=30):
    rng = np.random.default_rng(seed)
    episode, trial = np.divmod(np.arange(count * 24), 24)
    pull = trial < 20
    better = np.where(pull, rng.integers(2, size=len(trial)), trial % 2)
    pays = 0.3 + 0.4 * better
    table = pd.DataFrame({"episode": episode, "trial": trial, "better": better}).assign(
        task=episode % 2,
        repeat=episode // 2,
        condition=np.where(episode % 2, "thief", "donor"),
        machine=np.where(better, "A", "B"),
        candy=np.where(pull, rng.random(len(trial)) < pays, np.nan),
        estimate=np.where(pull, np.nan, rng.binomial(4, pays) / 4),
    )
    table = with_features(table, 1 / 3)
    wish = 2 + weight * table["value_eig"] + rng.normal(size=len(table))
    return table.assign(curiosity=wish.round().clip(1, 4))


def rated(trials):
    rows = trials.dropna(subset="curiosity")
    z = rows.groupby("episode")["curiosity"].transform(lambda x: stats.zscore(x.to_numpy(), ddof=1))
    return rows.assign(z=z)


def slopes(rows, features):
    design = np.column_stack([np.ones(len(rows)), rows[list(features)]])
    return np.linalg.lstsq(design, rows["z"])[0][1:]


def everything(trials, other):
    return [
        liquin.single_regressions(trials),
        liquin.multiple_regressions(trials),
        liquin.value_estimate_check(trials),
        liquin.outcome_by_condition_check(trials),
        liquin.cross_group_models(other, trials),
    ]


def assert_numbers_or_reasons(result):
    if isinstance(result, list | dict):
        for part in result.values() if isinstance(result, dict) else result:
            assert_numbers_or_reasons(part)
    elif dataclasses.is_dataclass(result):
        for_pairing = ("jackknife_deltas", "crossing", "margins")
        parts = [part for name, part in vars(result).items() if name not in for_pairing]
        if any(part is None for part in parts):
            assert getattr(result, "estimate", result).note
        assert_numbers_or_reasons(parts)
    elif not isinstance(result, str | None):
        assert np.isfinite(np.asarray(result)).all()


@pytest.mark.parametrize("name", TABLE_1)
def test_table_1(shared_data, name):
    found = liquin.single_regressions(people(shared_data, name))
    for feature, printed in zip(PAPER_FEATURES, TABLE_1[name], strict=True):
        paper = found[feature].paper
        assert (paper.value, paper.low, paper.high) == approx(printed, abs=0.01)
        assert (paper.n, paper.clusters) == (1100, 55)


def test_children_against_adults(shared_data):
    groups = [people(shared_data, name) for name in TABLE_1]
    correlations = liquin.feature_correlations(*groups)
    assert correlations.table.at["query_eig", "value_eig"] == approx(0.72, abs=0.005)
    models = liquin.cross_group_models(*groups).values()
    assert [model.aic for model in models] == approx([5673.7, 5675.5, 5677.9, 5677.2], abs=0.05)
    for model in models:
        significant = [each.paper.p < 0.05 for each in model.interactions.values()]
        assert significant == [True, True, True, False]


@pytest.mark.parametrize(
    ("name", "interaction", "twenty_fold"), [("kids", 88.25, 571.89), ("adults", 472.65, 1116.70)]
)
def test_the_printed_manipulation_checks(shared_data, name, interaction, twenty_fold):
    trials = people(shared_data, name)
    assert liquin.outcome_by_condition_check(trials).paper.chi_square == approx(
        interaction, abs=0.005
    )
    assert liquin.value_estimate_check(trials, copies=20).paper.chi_square == approx(
        twenty_fold, abs=0.05
    )


@pytest.mark.parametrize(("name", "once"), [("kids", 14.66), ("adults", 28.86)])
def test_value_estimates_counted_once_equal_the_closed_form(shared_data, name, once):
    trials = people(shared_data, name)
    worse, better = trials.pivot_table("estimate", "episode", "better").to_numpy().T

    def deviance(within):
        """Sums and differences are independent, and the sums' variance cannot be the smaller."""
        between = np.var(better + worse)
        product = between * within if between > within else ((between + within) / 2) ** 2
        return len(better) * np.log(product)

    expected = deviance(np.mean((better - worse) ** 2)) - deviance(np.var(better - worse))
    assert expected == approx(once, abs=0.005)
    assert liquin.value_estimate_check(trials).paper.chi_square == approx(expected)


def test_weights_and_covariance_equal_refitting_without_each_participant():
    trials, names = simulated(), list(liquin.TRIGGERS)
    rows = rated(trials)
    scales = rows[names].std().to_numpy()
    whole = slopes(rows, names) * scales
    jackknife_deltas = np.array(
        [slopes(rows[rows["episode"] != e], names) * scales - whole for e in range(12)]
    )
    covariance = 11 / 12 * jackknife_deltas.T @ jackknife_deltas
    found = profile(trials)
    assert found.participants == 12
    assert found.weights[:3] == approx(whole)
    assert found.covariance[:3, :3] == approx(covariance, abs=1e-9)
    margin = stats.t.ppf(0.975, 11) * np.sqrt(covariance[2, 2])
    assert found.estimate(np.eye(4)[2]).high == approx(whole[2] + margin)


def test_a_single_regression_is_a_correlation_on_the_papers_scale():
    trials = simulated()
    rows = rated(trials)
    for feature, found in liquin.single_regressions(trials).items():
        expected = stats.pearsonr(rows[feature], rows["z"]).statistic * rows["z"].std()
        assert (found.paper.value, found.clustered.value) == approx((expected, expected))


def test_an_interaction_is_the_difference_between_separate_fits():
    first, second = simulated(weight=0), simulated(seed=1, count=20)
    features = liquin.MODELS["surprise_it"]
    scales = pd.concat([first, second])[list(features)].std().to_numpy()
    expected = (slopes(rated(second), features) - slopes(rated(first), features)) * scales
    found = liquin.cross_group_models(first, second)["surprise_it"].interactions
    assert [each.clustered.estimate.value for each in found.values()] == approx(expected)
    for contrast in (each.clustered for each in found.values()):
        assert contrast.estimate.clusters == 32
        assert (contrast.p < 0.05) == (contrast.estimate.low * contrast.estimate.high > 0)


def test_pairing_cancels_the_luck_that_two_groups_share():
    def width(paired):
        models = liquin.cross_group_models(simulated(), simulated(weight=31), paired=paired)
        estimate = models["surprise_it"].interactions["value_eig"].clustered.estimate
        return estimate.high - estimate.low

    assert width(True) < width(False) / 2


def test_the_checks_measure_effects_within_participants():
    trials = simulated()
    estimates = trials.pivot_table("estimate", "episode", "better")
    found = liquin.value_estimate_check(trials).clustered
    assert found.value == approx((estimates[1] - estimates[0]).mean())
    ratings = trials.pivot_table("curiosity", ["condition", "episode"], "candy")
    effects = (ratings[1] - ratings[0]).groupby("condition").mean()
    found = liquin.outcome_by_condition_check(trials).clustered
    assert found.value == approx(effects["donor"] - effects["thief"])


DEGENERATE = {
    "empty": lambda t: pd.DataFrame(),
    "all invalid": lambda t: t[["episode", "task", "repeat", "trial", "condition"]],
    "no ratings": lambda t: t.drop(columns="curiosity"),
    "one rating": lambda t: t.assign(curiosity=t["curiosity"] * 0 + 4, estimate=t["estimate"] * 0),
    "one episode": lambda t: t[t["episode"] == 0],
    "two episodes": lambda t: t[t["episode"] < 2],
    "two trials": lambda t: t[:2],
    "one condition": lambda t: t[t["condition"] == "thief"],
    "one outcome": lambda t: t[t["candy"] == 1],
    "one machine": lambda t: t[t["better"] == 1],
    "constant feature": lambda t: t.assign(value_eig=t["value_eig"] * 0),
    "collinear": lambda t: t.assign(value_eig=t["query_eig"] / 10),
    "clones": lambda t: pd.concat([t[t["episode"] == 0].assign(episode=e) for e in range(5)]),
}


@pytest.mark.parametrize("name", DEGENERATE)
def test_a_degenerate_group_gets_a_reason_for_each_missing_number(name):
    other = simulated(6)
    trials = DEGENERATE[name](other)
    assert_numbers_or_reasons(everything(trials, other))
    correlations = liquin.feature_correlations(trials)
    assert correlations.table.isna().any(axis=None) == bool(correlations.note)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("all invalid", "no rating could be read"),
        ("one rating", "one rating throughout"),
        ("constant feature", "value_eig does not vary"),
        ("one episode", "participant"),
    ],
)
def test_the_reason_names_the_cause(name, reason):
    with pytest.raises(CannotComputeError, match=reason):
        profile(DEGENERATE[name](simulated()))


def test_a_deterministic_agent_has_an_effect_but_no_test():
    trials = simulated()
    rule = trials.assign(
        curiosity=(1 + 3 * (trials["query_eig"] > 0)).where(trials["candy"].notna())
    )
    found = liquin.outcome_by_condition_check(rule)
    assert (found.clustered.value, found.clustered.low) == (approx(6), None)
    assert found.paper.chi_square is None
    assert "fits perfectly" in found.paper.note
