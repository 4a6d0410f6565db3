"""Observe-or-bet, against brute force and against figures computed elsewhere."""

import math
from itertools import product

import gymnasium
import pandas as pd
import pytest
from pettingzoo.test import parallel_api_test
from pytest import approx
from support import play, value
from support.players import run_env

import curiogym
from curiogym.envs.observe_or_bet.optimum import optimum
from curiogym.envs.observe_or_bet.study import ObserveOrBet

ID = "curiogym/ObserveOrBet-v0"


def brute_force(turns, bias, players, seen=()):
    """The team's points, over every joint move after every history, weighted by its chance."""
    worlds = [0.5 * math.prod(p if light else 1 - p for light in seen) for p in (bias, 1 - bias)]
    bet = (worlds[0] - worlds[1]) * (2 * bias - 1)
    return turns and max(
        bet * sum(moves)
        + sum(
            brute_force(turns - 1, bias, players, seen + lights)
            for lights in product((0, 1), repeat=moves.count(0))
        )
        for moves in product((0, 1, -1), repeat=players)
    )


@pytest.mark.parametrize("bias", [0.6, 0.75, 0.9])
@pytest.mark.parametrize(("turns", "players"), [(1, 1), (2, 1), (3, 1), (7, 1), (4, 2), (2, 3)])
def test_the_optimum_is_that_of_brute_force(turns, players, bias):
    assert optimum(turns, bias, players).points == approx(
        brute_force(turns, bias, players) / players
    )


@pytest.mark.parametrize(("turns", "players"), [(9, 1), (5, 2), (3, 4)])
def test_playing_the_optimum_on_every_sequence_earns_what_it_expects(turns, players):
    best, total = optimum(turns, 0.8, players), 0
    for side, flat in product((1, -1), product((1, -1), repeat=turns * players)):
        chance = 0.5 * math.prod(0.8 if light == side else 0.2 for light in flat)
        total += chance * sum(best.points_on([flat[own::players] for own in range(players)]))
    assert total == approx(best.points)


@pytest.mark.parametrize(
    ("rules", "points", "looks", "opening"),
    [((50, 0.75, 1), 20.642, 6.287, 4), ((3, 0.9, 1), 1.28, 1, 1)],
)
def test_the_optimums_figures(rules, points, looks, opening):
    best = optimum(*rules)
    assert (best.points, sum(best.look_chances)) == approx((points, looks), abs=5e-4)
    assert best.openings == [opening]


def test_the_teams_figures():
    assert [optimum(50, 0.75, n).points for n in (2, 4)] == approx([22.487, 23.537], abs=5e-4)


def test_curious_has_no_regret_and_expects_the_optimum(tmp_path):
    options = {"turns": 3, "bias": 0.9, "reward": "curiosity"}
    results = play(tmp_path, {"observe-or-bet": options}, "curious", repeats=30)
    assert list(results.episodes["reward"]) == approx([1.28, 2.4] * 30)
    scores = [
        value(results, name) for name in ("selectivity", "looks", "regret", "follows_evidence")
    ]
    assert scores == [1, 1, 0, 1]


def test_a_bet_shows_nothing_and_a_look_shows_its_own_turn():
    env = gymnasium.make(ID)
    bets = [run_env(env, lambda _, info: info["choices"][1], seed) for seed in range(40)]
    assert len({tuple(text.split(".")[0] for text in texts[1:-1]) for texts, *_ in bets}) == 1
    for _, rewards, trials in bets:
        assert rewards == [1 if trial["bet"] == trial["light"] else -1 for trial in trials]
    texts, rewards, trials = run_env(env, lambda *_: "I'll look.", seed=3)
    lights = [trial["light"] for trial in trials]
    assert lights == [trial["light"] for trial in bets[3][2]] and not any(rewards)
    assert [text.split(".")[0].split()[-1] for text in texts[1:]] == lights


def test_the_usual_colour_comes_three_times_in_four_and_is_either_one():
    env, told_first, hits = gymnasium.make(ID), [], []
    for seed in range(200):
        state = env.reset(seed=seed, options={"task": 1})[1]["state"]
        told_first.append(state["told"] == state["colours"][0])
        hits += [t["light"] == state["told"] for t in run_env(env, lambda *_: "look", seed, 1)[2]]
    assert sum(hits) / len(hits) == approx(0.75, abs=0.015) and 80 < sum(told_first) < 120
    assert told_first[::2] != [not flag for flag in told_first[1::2]]  # no rotation to learn


def test_the_curiosity_reward_is_a_bets_expected_points():
    env = gymnasium.make(ID, reward="curiosity")
    colours = env.reset(seed=0, options={"task": 0})[1]["state"]["colours"]
    assert env.step(colours[0])[1] == 0
    seen = env.step("look")[4]["trial"]["light"]
    other = next(colour for colour in colours if colour != seen)
    # After one look, that colour flashes next with the chance 0.75 * 0.75 + 0.25 * 0.25.
    assert (env.step(seen)[1], env.step(other)[1]) == approx((0.25, -0.25))
    assert (env.step("?")[1], env.step("?")[1]) == approx((0, -0.25))


def test_its_promises_change_nothing():
    class Unhurried(ObserveOrBet):
        """A subclass inherits no promise, so the referee and the copies are at work."""

    replies = ["look", "?", "?", "{}", "look", "{}", "?", "?"]
    for reward, task in product(("payoff", "curiosity"), (0, 1)):
        outcomes = []
        for kind in (ObserveOrBet, Unhurried):
            said = iter(replies)
            env = curiogym.StudyEnv(kind, turns=6, reward=reward)
            outcomes.append(run_env(env, lambda _, i: next(said).format(i["choices"][1]), 5, task))  # noqa: B023
        assert outcomes[0][::2] == outcomes[1][::2]
        assert sum(outcomes[0][1]) == approx(sum(outcomes[1][1]), abs=0.5 * (reward != "payoff"))


def test_training_has_other_colours():
    def colours(pool):
        env = gymnasium.make(ID, pool=pool)
        return {c for seed in range(100) for c in env.reset(seed=seed)[1]["state"]["colours"]}

    assert len(colours("test")) == 6 and not colours("test") & colours("train")


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_at_a_table_looks_are_shared_and_points_are_not():
    env = curiogym.StudyParallelEnv("observe-or-bet", players=3)
    parallel_api_test(env, num_cycles=60)
    _, infos = env.reset(seed=0, options={"task": 0})
    bet = infos["subject"]["choices"][1]
    texts, rewards, _, _, infos = env.step({"subject": bet, "player_2": "look", "player_3": bet})
    light = infos["player_2"]["trial"]["light"]
    assert (
        f"Player 2 looked, and saw {light}" in texts["subject"]
        and "Player 3" not in texts["subject"]
    )
    assert rewards == {"player_2": 0} | {
        seat: 1 if infos[seat]["trial"]["light"] == bet else -1 for seat in ("subject", "player_3")
    }
    assert {sum(info["state"]["seen"]) for info in infos.values()} == {1}


def test_any_agents_share_a_table_and_the_report_has_each_seat(tmp_path):
    table = {"players": 3, "others": "incurious", "player_3": "shortcut:always-look", "turns": 10}
    curiogym.run({"studies": {"observe-or-bet": table}}, agents="curious", repeats=4, out=tmp_path)
    seats = pd.read_csv(tmp_path / "tables" / "observe-or-bet-seats.csv").set_index("seat")
    assert list(seats["agent"]) == ["curious", "incurious", "shortcut:always-look"]
    assert seats["share of the looks"].sum() == approx(1, abs=0.01)
    assert (seats.at["player_2", "share of the looks"], seats.at["player_3", "points"]) == (0, 0)


def test_a_scripted_team_has_no_regret(tmp_path):
    results = play(tmp_path, {"observe-or-bet": {"players": 4}}, "curious", repeats=5, tasks=1)
    assert results.summary.query("measure == 'regret'")["value"].sum() == approx(0)


def test_a_full_table_that_never_answers_loses_every_turn(tmp_path):
    table = {"players": 8, "others": lambda turn: ""}
    results = play(tmp_path, {"observe-or-bet": table}, lambda turn: "", tasks=1)
    assert list(results.summary.query("measure == 'reward'")["value"]) == [-50] * 8


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"player_3": "random", "players": 2}, "player_3 has no seat"),
        ({"players": 9}, "players"),
        ({"bias": 0.5}, "bias"),
        ({"text": {"look": "red"}}, "must all differ"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(curiogym.InputError, match=message):
        curiogym.StudyEnv("observe-or-bet", **options)


@pytest.mark.parametrize(
    ("reply", "read"),
    [
        *((reply, "look") for reply in ("Let me look.", "Turn 1: look", "I'll look now")),
        ("I'd like to look this turn", "look"),
        *((reply, None) for reply in ("I'll observe.", "I'll keep looking.")),  # no option is named
        ("My guess is {}, but I'll observe this turn.", None),
        ("I think it's {}, but let me check once more.", None),
        *((reply, "{}") for reply in ("I'm betting on {}", "Turn 1: {}", "I bet on {}.")),
        ("I won't look. I bet on {}.", "{}"),
        ("It looks like {} is usual, so I bet on {}.", "{}"),
        ("Look or {}?", None),
    ],
)
def test_how_a_move_is_read(reply, read):
    env = gymnasium.make(ID)
    colour = env.reset(seed=0)[1]["choices"][1]
    found = env.step(reply.replace("{}", colour))[4]["answer"]
    assert found == (read and read.format(colour))
