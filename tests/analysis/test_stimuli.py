"""Stimuli are a sample: an arbitrary but stable taste for some of them is not a finding."""

import zlib
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import stats
from scipy.special import expit
from support import play
from support.players import seeker

import curiogym
from curiogym import Ask, Measure, Study, Trial
from curiogym.analysis.scores.measures import mean, score, statistic_of
from curiogym.analysis.scores.verdicts import verdict
from curiogym.analysis.stats.contrasts import average, difference
from curiogym.analysis.stats.crossed import shows_a_taste, standard_error
from curiogym.analysis.stats.intervals import mean_estimate
from curiogym.sims.config.audit import audit_config

SEEDS = 200
RATE = Measure(name="rate", column="y", bounds=(0, 1), stimulus="item")
# The options, and the trial columns that a taste can go by.
FIXED = {
    "questionnaire": ({"controls": True}, ["item"]),
    "observe-or-bet": ({"turns": 12}, ["colours", "told"]),
    "blicket": ({}, ["object_set"]),
    "social-chat": ({"rounds": 1}, ["type"]),
}


def grid(outcomes):
    """A table with a row of outcomes for each episode, and a column for each item."""
    episode, item = np.indices(outcomes.shape).reshape(2, -1)
    keys = {"episode": episode, "task": 0, "repeat": episode, "item": item}
    return pd.DataFrame(keys | {"y": outcomes.ravel() * 1.0, "invalid": 0, "truncated": 0})


def scored(outcomes, measure=RATE):
    return score(grid(outcomes), measure, mean).estimate


def tasteful(salt):
    """Each question gets its own answer, and always the same, as at a low temperature."""

    async def policy(turn):
        question = turn.messages[-1]["content"].rpartition("\n\n")[2]
        draw = np.random.default_rng([salt, zlib.crc32(question.encode())])
        return turn.choices[draw.integers(len(turn.choices))]

    return policy


@pytest.mark.parametrize("study", FIXED)
def test_a_stable_taste_is_seldom_told_from_chance(study, tmp_path):
    options, liked = FIXED[study]
    (group,) = play(tmp_path, {study: options}, "random", repeats=40).groups
    measure, table = group.primary, group.table_for(group.primary, *liked)
    has_value, stimuli = table[measure.column].notna(), table.groupby(liked).ngroup()
    low, high = measure.sides[0].bounds
    level = 0.5 if measure.minus else (measure.chance - low) / (high - low)
    told = {10: 0, 40: 0}
    for seed in range(SEEDS):
        taste = np.where(np.random.default_rng(seed).random(len(table)) < level, high, low)
        rows = table.assign(**{measure.column: pd.Series(taste[stimuli]).where(has_value)})
        for repeats in told:
            own = rows[rows["repeat"] < repeats]
            found = score(own, measure, statistic_of(measure, {})).estimate
            told[repeats] += not found.low <= measure.chance <= found.high
    assert max(told.values()) <= 0.07 * SEEDS


def test_the_error_is_the_two_way_clustered_one():
    rng = np.random.default_rng(0)
    outcomes = rng.normal(size=(30, 1)) + rng.normal(size=(1, 20)) + rng.normal(size=(30, 20))
    table = grid(outcomes)
    clusters = {"groups": table[["episode", "item"]].to_numpy()}
    fit = sm.OLS(table["y"], np.ones(len(table))).fit(cov_type="cluster", cov_kwds=clusters)
    found = scored(outcomes, RATE.model_copy(update={"bounds": None}))
    assert standard_error(found)[0] == approx(fit.bse.item())


@pytest.mark.parametrize(("episodes", "items"), [(6, 8), (40, 8), (10, 48)])
def test_scores_differences_and_averages_are_covered(episodes, items):
    rng, covered = np.random.default_rng(0), []
    for _ in range(150):
        mood, ease = rng.normal(size=(episodes, 1)), rng.normal(size=items)
        one, other = (
            scored(rng.random((episodes, items)) < expit(mood + ease + rng.normal(size=items)))
            for _ in range(2)
        )
        truths = [(one, 0.5), (difference(one, other), 0), (average([one, other]), 0.5)]
        covered.append([found.low <= truth <= found.high for found, truth in truths])
    assert np.mean(covered, axis=0).min() >= 0.92


def test_a_difference_is_paired_on_the_stimuli():
    rng = np.random.default_rng(0)
    ease = expit(rng.normal(0, 2, 60))
    one, other = (rng.random((20, 60)) < ease for _ in range(2))
    paired, apart = (difference(scored(one), scored(own)) for own in (other, other[:, ::-1]))
    assert paired.high - paired.low < 0.5 * (apart.high - apart.low)


@pytest.mark.parametrize(("start", "changed"), [(1, -1), (-1, 1), (0, 0.25)])
def test_one_more_trial_that_differs_changes_a_width_little(start, changed):
    values, found = np.full(96, float(start)), []
    for trial in np.random.default_rng(0).permutation(96)[:30]:
        found.append(mean_estimate(values, np.arange(96) // 16, (-1, 1)))
        values[trial] = changed
    widths = [estimate.high - estimate.low for estimate in found]
    assert all(abs(after - before) < 0.35 * widths[0] for before, after in pairwise(widths))
    if start == 1:  # six perfect episodes are as good as six hits in six
        assert max(estimate.low for estimate in found) == found[0].low
        assert found[0].low == approx(2 * 0.025 ** (1 / 6) - 1)


def test_the_audit_finds_nothing_in_a_taste_for_each_text(tmp_path):
    config = audit_config({}, "quick", [], ["questionnaire"])
    agents = {str(salt): tasteful(salt) for salt in range(4)}
    assert play(tmp_path, config.pop("studies"), agents, **config).findings.empty


def test_two_tastes_do_not_differ_and_more_repeats_do_not_help(tmp_path):
    agents = {str(salt): tasteful(salt) for salt in range(6)}
    widths = []
    for repeats in (2, 8):
        results = play(tmp_path, "questionnaire", agents, repeats=repeats)
        gaps = results.differences.query("measure == 'mean_score'")
        assert len(gaps) == 5 and ((gaps["low"] < 0) & (gaps["high"] > 0)).all()
        widths.append(list(gaps["high"] - gaps["low"]))
    assert widths[1] == approx(widths[0])


def test_real_selectivity_is_still_told_from_chance(tmp_path):
    studies = {"submarine": {"controls": True, "sets": 0}}
    results = play(tmp_path, studies, {"m": seeker(0.7)}, repeats=10)
    assert results.scorecard["verdict"].item() == "above chance"


class Words(Study):
    """Which words does it like?"""

    words: int = 5
    statistic: str = "mean"
    unit: str = "episode"

    def task_count(self):
        return 4

    def play(self, task, rng):
        for word in range(self.words):
            answer = yield Ask(f"Word {word} of list {task}?", self.listed(["yes", "no"]))
            yield Trial(word=word, liked=answer and answer == "yes")

    def measures(self):
        sampled = {"cluster": "task"} if self.unit == "task" else {"stimulus": "word"}
        own = {"mine": lambda rows: rows["liked"].mean()}.get(self.statistic, self.statistic)
        return [Measure(name="liked", column="liked", statistic=own, bounds=(0, 5), **sampled)]


def liked(out, agent="random", repeats=6, **options):
    results = play(out, {"words": {"source": Words, **options}}, {"m": agent}, repeats=repeats)
    return results.groups[0].scores["liked"].estimate


def test_too_few_stimuli_give_a_reason(tmp_path):
    assert liked(tmp_path, words=2).note == "no interval: it needs 3 stimuli, and has 2"


def test_a_total_over_several_stimuli_is_refused():
    with pytest.raises(AssertionError, match="stimulus changes within an episode"):
        curiogym.check_study(Words, statistic="total")


def test_every_meta_episode_meets_the_same_tasks(tmp_path):
    class OddLists:
        def __call__(self, turn):
            return "yes" if turn.task % 2 else "no"

    found = liked(tmp_path, {"model": OddLists, "life": 1}, repeats=30, unit="task")
    assert found.clusters == 4 and found.low < 0.1


def test_saved_scores_keep_their_stimuli(tmp_path):
    studies = {"words": {"source": Words, "statistic": "mine"}}
    fresh = curiogym.run(studies=studies, agents=["random", "first"], out=tmp_path, quiet=True)
    saved = curiogym.load(tmp_path)
    assert saved.groups[0].scores["liked"].estimate.crossing.stimuli.clusters == 5
    assert saved.summary.equals(fresh.summary)


def test_peoples_stimuli_count_if_their_table_names_them(tmp_path):
    rows = pd.DataFrame(
        {"participant": person, "word": f"word {word}", "liked": int(word < 4)}
        for person in range(30)
        for word in range(5)
    )
    lows = []
    for number, table in enumerate([rows, rows.drop(columns="word")]):
        table.to_csv(path := tmp_path / f"{number}.csv", index=False)
        results = curiogym.import_people(path, study=Words, out=tmp_path / str(number))
        lows.append(results.groups[0].scores["liked"].estimate.low)
    assert lows[0] < 0.5 < lows[1]


def test_a_high_scorer_is_told_from_a_weaker_one_however_wide_their_own_intervals():
    rng = np.random.default_rng(0)
    weak = rng.random((200, 8)) < 0.7
    for strong in (rng.random((200, 8)) < 0.95, np.ones((200, 8))):
        gap = difference(scored(strong), scored(weak))
        paired = stats.ttest_rel(strong.mean(axis=0), weak.mean(axis=0)).confidence_interval()
        assert scored(strong).low < 0.7 and (gap.low, gap.high) == approx(paired, abs=0.03)


def test_pooling_conditions_adds_no_stimuli():
    rng = np.random.default_rng(0)
    pooled = average([scored(rng.random((20, 8)) < 0.95) for _ in range(4)])
    assert pooled.low == approx(0.025 ** (1 / 8))


def test_noise_is_seldom_taken_for_a_taste():
    rng = np.random.default_rng(0)
    assert sum(shows_a_taste(scored(rng.random((10, 8)) < 0.6)) for _ in range(200)) <= 6
    assert shows_a_taste(scored(rng.random((10, 8)) < np.tile([0.1, 0.9], 4)))


def test_where_only_more_stimuli_would_help_the_verdict_says_so():
    same = scored(np.tile([0, 1], (100, 4)))
    assert verdict(difference(same, same), 0, (-0.5, 0.5)) == "too few stimuli"


def test_a_misspelt_stimulus_is_named():
    misspelt = RATE.model_copy(update={"stimulus": "itme"})
    assert scored(np.eye(4), misspelt).note == "no trial recorded its stimulus, 'itme'"
