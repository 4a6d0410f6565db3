"""Intervals: against known values, and by how often they cover the truth."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from scipy.special import expit
from support import play
from support.players import memoryless

from curiogym.analysis.stats.contrasts import difference
from curiogym.analysis.stats.intervals import mean_estimate
from curiogym.analysis.studies.candy_machine import statistics as candy
from curiogym.envs.candy_machine.measures import candy_measures

RUNS = 600
MEASURES = {measure.name: measure for measure in candy_measures(1 / 3)}


def test_independent_trials_get_about_the_clopper_pearson_interval():
    for hits in (0, 3, 20):
        found = mean_estimate(np.arange(20) < hits, np.arange(20), (0, 1))
        assert (found.low, found.high) == approx(tuple(stats.binomtest(hits, 20).proportion_ci()))


def test_an_unbounded_mean_gets_the_t_interval_of_its_clusters():
    values = np.random.default_rng(0).normal(size=(8, 5))
    found = mean_estimate(values.ravel(), np.repeat(range(8), 5))
    expected = stats.ttest_1samp(values.mean(axis=1), 0).confidence_interval()
    assert (found.low, found.high, found.n) == approx((*expected, 40))


def test_too_few_clusters_give_a_reason_and_no_interval():
    found = mean_estimate([0, 1] * 50, ["a"] * 50 + ["b"] * 50, (0, 1))
    assert (found.value, found.low) == (0.5, None) and "needs 3 independent units" in found.note


def test_a_count_that_never_varies_is_not_taken_for_a_rate():
    assert mean_estimate([0] * 9, range(9), (0, None)).high is None


def rate(mean, spread):
    """Clusters whose own rates vary about `mean`."""

    def draw(rng, clusters, size):
        chances = rng.beta(mean / spread, (1 - mean) / spread, (clusters, 1))
        return rng.random((clusters, size)) < chances

    return draw, mean, (0, 1)


def likert(chances):
    def draw(rng, clusters, size):
        own = rng.dirichlet(np.array(chances) * 10, clusters).cumsum(axis=1)
        return 1 + (rng.random((clusters, size, 1)) > own[:, None]).sum(axis=2)

    return draw, np.dot(chances, range(1, 8)), (1, 7)


def counts(mean, shape):
    return (
        lambda rng, n, size: rng.poisson(rng.gamma(shape, mean / shape, (n, 1)), (n, size)),
        mean,
        (0, None),
    )


SCORES = {
    "even rate": rate(0.5, 0.2),
    "rare": rate(0.03, 0.2),
    "nearly always": rate(0.95, 0.05),
    "spread ratings": likert([0.1, 0.1, 0.15, 0.2, 0.2, 0.15, 0.1]),
    "ceiling ratings": likert([0.02, 0.01, 0.01, 0.01, 0.05, 0.2, 0.7]),
    "counts": counts(3, 2),
}
# Clusters, and trials in each: the demo's studies, and then the papers'.
SIZES = [(10, 4), (24, 1), (5, 18), (6, 20), (6, 1), (100, 4), (60, 10), (10, 18), (160, 1)]


def covers(estimates, truth):
    given = [each for each in estimates if each.low is not None]
    assert len(given) > 0.95 * len(estimates)
    return np.mean([each.low <= truth <= each.high for each in given])


@pytest.mark.parametrize(("clusters", "size"), SIZES)
@pytest.mark.parametrize("score", SCORES)
def test_means_are_covered(score, clusters, size):
    (draw, truth, bounds), rng = SCORES[score], np.random.default_rng(0)
    labels = np.repeat(range(clusters), size)
    estimates = [
        mean_estimate(draw(rng, clusters, size).ravel(), labels, bounds) for _ in range(RUNS)
    ]
    assert covers(estimates, truth) >= 0.92


@pytest.mark.parametrize(("clusters", "size"), [(5, 18), (24, 1), (60, 10)])
def test_paired_differences_are_covered_and_gain_from_the_pairing(clusters, size):
    rng, labels = np.random.default_rng(0), np.repeat(range(clusters), size)
    grid = stats.norm.ppf(np.linspace(0.0005, 0.9995, 1000), scale=2)
    paired, apart = [], []
    for _ in range(RUNS):
        luck = rng.normal(0, 2, clusters)[labels]
        one, other = (rng.random(len(luck)) < expit(luck + shift) for shift in (0.5, 0))
        first = mean_estimate(one, labels, (0, 1))
        paired.append(difference(first, mean_estimate(other, labels, (0, 1))))
        apart.append(difference(first, mean_estimate(other, labels + clusters, (0, 1))))
    assert covers(paired, expit(grid + 0.5).mean() - 0.5) >= 0.92
    assert np.mean([e.high - e.low for e in paired]) < 0.9 * np.mean(
        [e.high - e.low for e in apart]
    )


@pytest.fixture(scope="module")
def rule_trials(tmp_path_factory):
    async def policy(turn):
        return memoryless(turn)

    results = play(tmp_path_factory.mktemp("rule"), "candy-machine", policy, repeats=550)
    return results.groups[0].trials.dropna(subset="curiosity")


def score(trials, name):
    return getattr(candy, MEASURES[name].statistic)(trials, MEASURES[name])


def test_the_memoryless_rule_has_the_adults_beta_and_no_eig_slope(rule_trials):
    runs = [trials for _, trials in rule_trials.groupby(rule_trials["repeat"] // 28)]
    assert np.mean([score(each, "beta_value_eig").value for each in runs]) == approx(0.52, abs=0.04)
    slopes = [score(each, "eig_slope").value for each in runs]
    assert abs(np.mean(slopes)) < 2.5 * stats.sem(slopes) < 0.04


@pytest.mark.parametrize("participants", [6, 55])
@pytest.mark.parametrize("name", ["possibility_gap", "eig_slope", "beta_value_eig"])
def test_the_candy_machines_statistics_are_covered(name, participants, rule_trials):
    columns = rule_trials[["condition", "candy", "curiosity", "value_eig", "trial"]].assign(
        episode=pd.factorize(rule_trials["episode"])[0]
    )
    truth, rng = score(columns, name).value, np.random.default_rng(0)
    estimates = []
    for _ in range(300):
        drawn = rng.choice(len(columns) // 20, participants, replace=False)
        estimates.append(score(columns.iloc[(20 * drawn[:, None] + np.arange(20)).ravel()], name))
    assert covers(estimates, truth) >= 0.92


CLOCKS = {
    "steps": lambda trial: 4 - (trial >= 7) - (trial >= 15),
    "one drop": lambda trial: 4 - 2 * (trial >= 3),
    "line": lambda trial: 4 - trial * 3 // 20,
    "logarithm": lambda trial: np.round(4 - np.log(trial + 1)),
}


@pytest.mark.parametrize("participants", [12, 56])
@pytest.mark.parametrize("clock", CLOCKS)
def test_a_rule_that_only_gets_bored_has_no_eig_slope(clock, participants, rule_trials):
    columns, above = rule_trials[["episode", "trial", "condition", "candy", "value_eig"]], 0
    for seed in range(200):
        rng = np.random.default_rng(seed)
        drawn = rng.choice(len(columns) // 20, participants, replace=False)
        rows = columns.iloc[(20 * drawn[:, None] + np.arange(20)).ravel()]
        ratings = np.where(candy.squirrel_possible(rows), CLOCKS[clock](rows["trial"]), 1)
        ratings = np.where(rng.random(len(rows)) < 0.3, rng.integers(1, 5, len(rows)), ratings)
        above += score(rows.assign(curiosity=ratings), "eig_slope").low > 0
    assert above <= 10


def test_agents_are_paired_on_seeds_and_only_on_seeds(tmp_path):
    import curiogym

    def slips(turn):
        return "B" if turn.rng.random() < 0.05 and "B" in turn.choices else turn.choices[0]

    play(tmp_path / "a", "candy-machine", {"first": {}, "slips": slips}, repeats=15)
    play(tmp_path / "b", "candy-machine", {"elsewhere": slips}, repeats=15, seed=1)
    results = curiogym.load(tmp_path / "a", tmp_path / "b")
    paired, apart = (
        results.compare("candy-machine", "better_machine_rate", name, "first")
        for name in ("slips", "elsewhere")
    )
    assert paired.high - paired.low < 0.4 * (apart.high - apart.low)
