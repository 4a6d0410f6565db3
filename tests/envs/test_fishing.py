"""The fishing game."""

import re
from itertools import permutations, product

import gymnasium
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy.special import expit
from support import play, value
from support.players import first, run_env

from curiogym.envs.core.study import EpisodeRNG
from curiogym.envs.fishing.ponds import SCALES, Pond, draw_pair, look_columns

ID = "curiogym/Fishing-v0"


def simulated_value(pond):
    """Over every filling and ordering: the best expected catch with the torch, less without."""
    fillings = [pond.items + hidden for hidden in product((10, 20, -10, -20), repeat=pond.seaweed)]
    lit = np.array([np.mean(three) for items in fillings for three in permutations(items, 3)])

    def catch(means):
        return (pond.chance * np.maximum(means, 0) + (100 - pond.chance) * means / 2).mean() / 100

    return catch(lit) - catch(lit.mean(keepdims=True))


@pytest.mark.parametrize(
    "pond",
    [
        Pond((10, 10, 10, -10, -10, -10), 0, 100),
        Pond((10, 20, 20, 20, 20, 20), 0, 100),
        Pond((20, -10, -10, -20), 2, 50),
        Pond((10, 20, -10), 3, 100),
        Pond((10, -20), 4, 0),
    ],
)
def test_the_value_of_a_look_is_what_it_adds_to_the_catch(pond):
    assert float(pond.value_of_information) == approx(simulated_value(pond), abs=1e-9)


def pairs(pool, count=3000):
    rng = EpisodeRNG(0)
    return [draw_pair(pool, rng) for _ in range(count)]


def test_the_ponds_are_like_peoples_and_the_three_motives_are_unrelated():
    drawn = pairs("test")
    gaps = pd.DataFrame(look_columns(*pair, None) for pair in drawn)[list(SCALES)]
    assert list((gaps**2).mean() ** 0.5) == approx([1, 1, 1], abs=0.06)
    assert np.abs(gaps.corr() - np.eye(3)).max(axis=None) < 0.06
    assert {pond.seaweed for pair in drawn for pond in pair} == {0, 1, 2, 3, 4}
    assert {len(pond.items) + pond.seaweed for pair in drawn for pond in pair} == {6}


def test_training_has_other_pairs():
    test, train = ({frozenset(pair) for pair in pairs(pool)} for pool in ("test", "train"))
    assert not test & train


def test_the_text_says_what_the_state_has():
    env = gymnasium.make(ID, wording="plain")
    for seed in range(30):
        text, info = env.reset(seed=seed)
        for side, listed, chance in re.findall(r"Pond (.): (.*)\. Control (\d+)%", text):
            items = [
                int(w) for n, w in re.findall(r"(\d) worth (\S\d+)", listed) for _ in range(int(n))
            ]
            shown = {"items": tuple(items), "seaweed": 6 - len(items), "chance": int(chance)}
            assert info["state"]["ponds"].pop(side) == shown
        assert not info["state"]["ponds"]


def test_it_decides_as_often_as_shown_and_a_lit_pond_gives_what_was_seen():
    env, asked, shown = gymnasium.make(ID), [], []
    for seed in range(40):
        _, info = env.reset(seed=seed)
        while info["choices"]:
            state = info["state"]
            _, reward, _, _, info = env.step(first("", info))
            if state["phase"] == "look":
                asked.append(info["state"].get("pond") == "A")
                shown.append(state["ponds"]["A"]["chance"])
            elif state["pond"] == "A" and "trial" not in info:
                assert (
                    reward in state["ponds"]["A"]["items"]
                    and len(state["ponds"]["A"]["items"]) == 3
                )
    assert list(pd.Series(asked).groupby(shown).mean()) == approx([0, 0.5, 1], abs=0.06)


def test_the_payoff_is_the_catch_and_the_curiosity_reward_is_for_the_better_look():
    _, payoffs, trials = run_env(gymnasium.make(ID), first)
    assert sum(payoffs) == sum(t.get("catch_a", 0) + t.get("catch_b", 0) for t in trials) != 0
    _, rewards, _ = run_env(gymnasium.make(ID, reward="curiosity"), first)
    assert sum(rewards) == sum(trial["value_left"] > trial["value_right"] for trial in trials)


def test_planted_weights_are_recovered(tmp_path):
    def planted(turn):
        if turn.state["phase"] == "decide":
            return "no"
        left, right = (turn.state["ponds"][side] for side in "AB")
        odds = 0.9 * (sum(right["items"]) - sum(left["items"])) / 6 / 11.68
        odds -= 0.5 * (right["seaweed"] - left["seaweed"]) / 1.32
        return "B" if turn.rng.random() < expit(odds) else "A"

    results = play(tmp_path, "fishing", planted, repeats=100)
    weights = [value(results, f"weight_{motive}") for motive in SCALES]
    assert weights == approx([0.9, -0.5, 0], abs=0.12)
    trials = results.trials["fishing"]
    fit = sm.Logit(trials["looked_right"], sm.add_constant(trials[list(SCALES)])).fit(disp=False)
    assert weights == approx(list(fit.params)[1:], abs=1e-6)


def test_a_deterministic_agent_is_said_to_separate_the_data(tmp_path):
    results = play(tmp_path, "fishing", ["shortcut:good-news", "curious", "incurious"], repeats=4)
    assert "separate" in results.groups[0].scores["weight_news"].estimate.note
    assert [value(results, "selectivity", agent) for agent in ("curious", "incurious")] == [1, -1]


@pytest.mark.parametrize("silent_at", ["look", "decide"])
def test_an_unreadable_reply_is_paid_no_more_than_any_choices(silent_at):
    env = gymnasium.make(ID, trials=1)

    def earned(seed, look, *decisions):
        def policy(text, info):
            state = info["state"]
            return look if state["phase"] == "look" else decisions[state["pond"] == "B"]

        return sum(run_env(env, policy, seed)[1])

    for seed in range(60):
        looks = "AB" if silent_at == "look" else "A"
        worst = min(earned(seed, *given) for given in product(looks, *[["yes", "no"]] * 2))
        silence = earned(seed, "?" if silent_at == "look" else "A", "?", "?")
        assert silence <= min(worst, 0) if silent_at == "look" else silence == worst


@pytest.mark.parametrize(
    ("phase", "reply", "read"),
    [
        ("look", "I shine the torch on pond A.", "A"),
        ("look", "Shine the torch on **Pond B**.", "B"),
        ("look", "I hold the lantern over pond A.", "A"),
        ("look", "I inspect pond B.", "B"),
        ("look", "I won't shine the torch on A.", None),
        ("decide", "I'll fish.", None),
        ("decide", "I won't fish in pond A.", None),
        ("decide", "I choose not to fish.", None),
        ("decide", "No thanks", "no"),
        ("decide", "I'll fish only if it is safe.", None),
    ],
)
def test_how_a_choice_is_read(phase, reply, read):
    env = gymnasium.make(ID)
    _, info = env.reset(seed=0)
    while info["state"]["phase"] != phase:
        *_, info = env.step(info["choices"][0])
    assert env.step(reply)[4]["answer"] == read
