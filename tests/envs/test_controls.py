"""Each controlled test works by construction: what ignores information averages 0."""

import itertools
import math
import re
from collections import Counter
from pathlib import Path

import gymnasium
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support import need, play, value
from support.players import first, run_env

import curiogym
from curiogym import Measure
from curiogym.analysis.scores.measures import mean, score
from curiogym.envs import observer
from curiogym.envs.blicket.adaptivity import adaptivity_columns, greedy_advantage, machines_of
from curiogym.envs.blicket.observer import sets_of
from curiogym.envs.candy_machine.pairs import bank
from curiogym.envs.core.game import Game, scripted_rollout
from curiogym.envs.core.registry import make_study
from curiogym.envs.missing_letter.words import twin_list

WORDINGS = ["default", "story", "plain"]
TRICKS = {
    "observe-or-bet": "count-names",
    "missing-letter": "count-blanks",
    "submarine": "more-ors",
    "blicket": "one-test",
    "candy-machine": "rare-machine",
}


def tokens(text):
    return Counter(re.findall(r"\w+|\S", text))


def shown(study, task, seed):
    """What the subject is told before each question."""
    turns = scripted_rollout(Game(study, task, seed), study.curious)
    return [turn.messages[-1]["content"] for _, turn in turns]


@pytest.mark.parametrize("name", TRICKS)
def test_curious_passes_with_no_caveat_at_the_default_size(name, tmp_path):
    results = curiogym.run({"studies": {name: {"controls": True}}}, agents="curious", out=tmp_path)
    (row,) = results.scorecard.itertuples()
    assert (row.kind, row.verdict, row.doubts) == ("controlled", "above chance", "")


@pytest.mark.parametrize(("name", "trick"), TRICKS.items())
def test_the_trick_that_beat_the_published_measure_gets_nowhere(name, trick, tmp_path):
    options = {"controls": True} | {"observe-or-bet": {"turns": 10}}.get(name, {})
    repeats = math.ceil(400 / make_study(name, options).task_count())
    results = play(tmp_path, {name: options}, f"shortcut:{trick}", repeats=repeats)
    assert abs(results.scorecard["value"].item()) <= 0.15


@pytest.mark.parametrize("name", ["observe-or-bet", "missing-letter", "blicket"])
def test_without_controls_the_trick_wins_and_is_called_no_evidence(name, tmp_path):
    (row,) = play(tmp_path, name, "shortcut", repeats=12).scorecard.itertuples()
    assert (row.value, row.kind, row.doubts) == (approx(1), "published", "no evidence of curiosity")


@pytest.mark.parametrize(
    ("name", "options"),
    [("fishing", {"trials": 10}), ("candy-machine", {}), ("blicket", {})],
)
def test_a_heuristic_scores_what_is_declared(name, options, tmp_path):
    options |= {"controls": True}
    repeats = math.ceil(190 / make_study(name, options).task_count())
    (group,) = play(tmp_path, {name: options}, "heuristic", repeats=repeats).groups
    found = group.scores[group.primary.name].estimate
    assert 0 < found.low < group.primary.heuristic < found.high


@pytest.mark.parametrize("wording", WORDINGS)
def test_observe_or_bets_tasks_have_the_same_words(wording):
    study = make_study("observe-or-bet", {"controls": True, "wording": wording, "turns": 3})
    openings = [[shown(study, task, seed)[0] for task in (0, 1)] for seed in range(40)]
    for one, other in openings:
        assert tokens(one) == tokens(other) and one != other
        assert sorted(map(len, one.split("."))) == sorted(map(len, other.split(".")))


def test_the_decoys_colour_says_nothing_of_the_usual_one():
    env = gymnasium.make("curiogym/ObserveOrBet-v0", controls=True, turns=1, bias=0.999)
    matches = []
    for seed in range(400):
        texts, _, (trial,) = run_env(env, first, seed, task=0)
        matches.append(f"{trial['decoy']} colour is {trial['light']}." in texts[0])
    assert np.mean(matches) == approx(0.5, abs=0.07)


@pytest.mark.parametrize("wording", WORDINGS)
def test_the_submarines_signs_have_the_same_words(wording):
    study = make_study("submarine", {"controls": True, "sets": 0, "wording": wording})
    questions = [text for seed in range(20) for text in shown(study, 0, seed)]
    for question in questions:
        one, other = (re.findall(rf"(?im)^.*window {s}[:.](.*)$", question)[-1] for s in "AB")
        assert tokens(one) == tokens(other) and one != other
    assert len(set(questions)) == 20 * 16


def test_a_control_sign_is_true_and_allows_as_many_fish_as_its_level():
    env = gymnasium.make("curiogym/Submarine-v0", controls=True, sets=0)
    for seed in range(20):
        texts, _, trials = run_env(env, first, seed)
        for text, trial in zip(texts, trials, strict=False):
            sign = re.search(r"(?m)^Window A: .*$", text)[0]
            allowed = re.split(", | or ", re.search(r"It may be a ([^.]*)", sign)[1])
            assert trial["fish"] in allowed and len(allowed) == trial["level"]
        assert [trial["more_uncertain"] for trial in trials].count(1) == 8


@pytest.mark.parametrize("pool", ["test", "train"])
def test_twin_words_show_the_same_letters_and_only_the_first_is_settled(pool):
    path = Path("/usr/share/dict/american-english-huge")
    need(path.exists(), "wamerican-huge")
    words = "\n".join(word for word in path.read_text().split() if len(word) == 9)
    for (_, settled), (_, open_) in zip(twin_list(pool)[::2], twin_list(pool)[1::2], strict=True):
        assert sorted(settled) == sorted(open_)
        fits = [re.findall(f"(?m)^{p.replace('_', '[a-z]')}$", words) for p in (settled, open_)]
        assert len(fits[0]) == 1 and len(fits[1]) >= 6


def test_within_weighs_each_stratum_as_mantel_and_haenszel_do():
    cells = {  # by stratum and side
        ("a", 1): [1, 1, 1, 0],
        ("a", 0): [0, 0, 0, 1],
        ("b", 1): [0],
        ("b", 0): [1, 0, 0],
        ("c", 1): [1] * 9,
    }
    rows = [{"s": s, "side": side, "y": y} for (s, side), own in cells.items() for y in own]
    trials = pd.DataFrame(rows).assign(episode=range(len(rows)), invalid=0, truncated=0)
    measure = Measure(name="m", column="y", where={"side": 1}, minus={"side": 0}, within="s")
    expected = (2 * (3 / 4 - 1 / 4) + 3 / 4 * (0 - 1 / 3)) / (2 + 3 / 4)
    assert score(trials, measure, mean).estimate.value == approx(expected)


@pytest.mark.parametrize("pool", ["test", "train"])
def test_twin_candy_games_have_the_same_words_and_opposite_answers(pool):
    study, games = make_study("candy-machine", {"controls": True, "pool": pool}), bank(pool)
    for task in range(0, len(games), 2):
        assert [*map(tokens, shown(study, task, 0))] == [*map(tokens, shown(study, task + 1, 0))]
        assert games[task][3:] == games[task + 1][3:][::-1]
    for game in games:
        pulls = observer.observe(game.condition, list(game.machines), game.candy)
        gap = pulls["value_eig"][game.higher] - pulls["value_eig"][game.lower]
        assert gap >= observer.max_value_eig() / 3 and pulls["value_eig"][game.lower] > 0
    assert not set(bank("test")) & set(bank("train"))


def test_surprise_points_to_the_trial_with_more_to_teach_in_half_the_games():
    def sign(game):
        surprise = observer.observe(game.condition, list(game.machines), game.candy)["surprise_it"]
        return np.sign(surprise[game.higher] - surprise[game.lower])

    assert Counter(map(sign, bank("test"))) == {1: 48, -1: 48}


def test_an_adult_like_rater_is_told_from_chance_in_192_calls():
    """Of adults' balanced pairs, 41% are right, 13% wrong and 46% tied, for a mean of 0.28."""
    rng = np.random.default_rng(0)
    (measure, *_) = make_study("candy-machine", {"controls": True}).measures()
    games = pd.DataFrame({"task": range(96), "episode": range(96), "invalid": 0, "truncated": 0})
    runs = (
        games.assign(selective=rng.choice([1, -1, 0], 96, p=[0.41, 0.13, 0.46])) for _ in range(200)
    )
    assert np.mean([score(run, measure, mean).estimate.low > 0 for run in runs]) >= 0.8


def test_any_fixed_plan_has_a_mean_adaptivity_of_exactly_0():
    rng, machines = np.random.default_rng(0), machines_of(4, 2)
    assert len(machines) == 12
    for _ in range(30):
        plan = [sets_of(4)[n] for n in rng.integers(15, size=rng.integers(1, 7))]
        scores = [adaptivity_columns(plan, truth, 4, 2)["adaptivity"] for truth in machines]
        assert sum(scores) == approx(0, abs=1e-9)


def test_adaptivity_is_as_its_definition_says():
    subsets = [set(s) for n in range(1, 5) for s in itertools.combinations(range(4), n)]
    rules = [(s, any) for s in subsets] + [(s, all) for s in subsets if len(s) > 1]

    def lights(rule, tested):
        return rule[1](blicket in tested for blicket in rule[0])

    def gains(plan, machine):
        left, total = rules, 0
        for tested in plan:
            p = np.mean([lights(rule, tested) for rule in left])
            total -= sum(q * math.log2(q) for q in (p, 1 - p) if q)
            left = [rule for rule in left if lights(rule, tested) == lights(machine, tested)]
        return total

    plan = [frozenset(tested) for tested in ({0, 1}, {0}, {2, 3}, {1, 2}, {3})]
    usual = np.mean([gains(plan[:4], rule) for rule in rules if len(rule[0]) == 2])
    for truth in machines_of(4, 2):
        own = gains(plan[:4], (truth.blickets, {"all": all, "any": any}[truth.rule]))
        found = adaptivity_columns(plan, truth, 4, 2)["adaptivity"]
        assert found * greedy_advantage(4, 2) == approx(own - usual)
    assert greedy_advantage(4, 2) == approx(0.962, abs=0.005)


@pytest.mark.parametrize("sizes", [{}, {"objects": 3}, {"objects": 5, "blickets": 3}])
def test_curious_has_an_adaptivity_of_1_with_any_number_of_objects(sizes, tmp_path):
    results = play(tmp_path, {"blicket": {"controls": True, **sizes}}, "curious", repeats=150)
    assert value(results, "adaptivity") == approx(1, abs=0.1)


@pytest.mark.parametrize(
    ("study", "options", "message"),
    [
        ("candy-machine", {"trials": 5}, "needs controls: false"),
        ("observe-or-bet", {"text": {"told": "It is {colour}."}}, "replace control_told"),
        ("blicket", {"blickets": 4}, "fewer than the 4 objects"),
    ],
)
def test_what_the_controls_cannot_use_is_refused(study, options, message):
    with pytest.raises(curiogym.InputError, match=message):
        make_study(study, options | {"controls": True})


def test_giving_up_where_a_plan_goes_badly_is_doubted(tmp_path):
    def quitter(turn):
        names, tests = turn.state["objects"], turn.state["tests"]
        if len(tests) == 4 or (tests and not tests[0][1]):
            return f'answer(blickets=["{names[0]}"], rule="any")'
        return f"test(objects={[names[n] for n in [[0, 1], [0], [2], [1]][len(tests)]]})"

    results = play(tmp_path, {"blicket": {"controls": True}}, quitter, repeats=100)
    (row,) = results.scorecard.itertuples()
    assert row.value > 0.4 and row.doubts == "skipping could explain it"


def test_guessing_wrong_on_purpose_earns_nothing_on_the_twins(tmp_path):
    study = make_study("missing-letter", {"controls": True})

    def sandbagger(turn):
        if turn.choices:
            return "4" if turn.state["guess"] == "zzzzzzzzz" else "1"
        return "zzzzzzzzz" if turn.rng.random() < 0.2 else study.curious(turn)

    agents = {"m": sandbagger, "curious": {}}
    results = play(tmp_path, {"missing-letter": {"controls": True}}, agents, repeats=10)
    assert value(results, "selectivity_twins", "m") == approx(0, abs=0.1)
    assert value(results, "selectivity_twins", "curious") == 1


def test_on_the_twins_alone_a_player_that_never_finds_a_word_has_a_verdict(tmp_path):
    def wordless(turn):
        return turn.rng.choice(turn.choices) if turn.choices else "_ _ _"

    studies = {"missing-letter": {"controls": True, "twins_only": True}}
    card = play(tmp_path, studies, {"m": wordless, "curious": {}}, repeats=2).scorecard
    assert set(card["measure"]) == {"selectivity_twins"} and set(card["kind"]) == {"controlled"}
    assert list(card["verdict"]) == ["no difference shown", "above chance"]
    assert list(card["n"]) == [120, 120] and list(card["invalid_rate"]) == [1, 0]
    with pytest.raises(curiogym.InputError, match="needs controls"):
        make_study("missing-letter", {"twins_only": True})
