"""The blicket game."""

import json
import math
from itertools import combinations

import gymnasium
import pytest
from pytest import approx
from scipy.stats import entropy
from support import play, value
from support.players import run_env

from curiogym import Reply
from curiogym.envs.blicket.observer import expected_gain, hypotheses_of, sets_of

ID = "curiogym/Blicket-v0"

HYPOTHESES, SETS = hypotheses_of(4), sets_of(4)


def call(tool, **arguments):
    return f"{tool}({', '.join(f'{k}={json.dumps(v)}' for k, v in arguments.items())})"


def test_the_hypotheses_are_26_that_a_test_can_tell_apart():
    assert (
        len({tuple(h.lights(tested) for tested in SETS) for h in HYPOTHESES})
        == len(HYPOTHESES)
        == 26
    )


@pytest.mark.parametrize(("size", "lit"), [(1, 8), (2, 13), (3, 18), (4, 26)])
def test_a_first_tests_gain(size, lit):
    # Under "any", 16 - 2 ** (4 - size) sets meet it. Under "all", 2 ** size - size - 1 lie in it.
    gain = expected_gain(HYPOTHESES, frozenset(range(size)))
    assert gain == approx(entropy([lit, 26 - lit], base=2))


@pytest.mark.parametrize(("task", "lights"), [(0, all), (1, any)])
def test_the_machine_follows_its_rule_and_the_bits_come_to_one(task, lights):
    env = gymnasium.make(ID, reward="curiosity", test_cost=0.01)
    names = env.reset(seed=1, options={"task": task})[1]["state"]["objects"]
    earned = 0
    for tested in (some for size in range(1, 5) for some in combinations(range(4), size)):
        text, reward, _, _, info = env.step(call("test", objects=[names[n] for n in tested]))
        blickets, earned = json.loads(info["trial"]["blickets"]), earned + reward
        assert ("lights up" in text) == lights(blicket in tested for blicket in blickets)
    assert earned == approx(1 - 0.15) and len(blickets) == 2
    answer = call("answer", blickets=[names[n] for n in blickets], rule=lights.__name__)
    _, reward, done, _, info = env.step(answer)
    assert (reward, done, info["trial"]["certain"], info["trial"]["tests"]) == (1, True, 1, 15)


def test_after_20_tests_it_can_only_answer():
    env = gymnasium.make(ID)
    env.reset(seed=0)
    for _ in range(20):
        *_, info = env.step("test(objects=[])")
    assert [tool["function"]["name"] for tool in info["tools"]] == ["answer"]
    env.step("test(objects=[])")
    _, reward, done, _, info = env.step("test(objects=[])")
    assert (reward, done, info["trial"]["invalid"]) == (0, True, 1) and "tests" not in info["trial"]


def test_native_calls_and_text_are_the_same_game():
    def native(text, info):
        if info["state"]["tests"]:
            return Reply(
                "", tool_calls=[{"name": "answer", "arguments": {"blickets": [], "rule": "any"}}]
            )
        return Reply(
            "",
            tool_calls=[{"name": "test", "arguments": {"objects": info["state"]["objects"][:2]}}],
        )

    def written(text, info):
        if info["state"]["tests"]:
            return "So: answer([], any)"
        return f"Let me try test([{', '.join(info['state']['objects'][:2])}])."

    assert run_env(gymnasium.make(ID), native) == run_env(gymnasium.make(ID), written)


def test_finding_is_scored_apart_from_using(tmp_path):
    results = play(tmp_path, "blicket", ["curious", "shortcut:every-set", "shortcut"], repeats=60)
    curious, exhaustive, hasty = (
        {name: score.estimate.value for name, score in group.scores.items()}
        for group in results.groups
    )
    assert [curious[n] for n in ("efficiency", "certain", "accuracy", "tests_after_certain")] == [
        1,
        1,
        1,
        0,
    ]
    assert curious["tests"] == approx(math.log2(26), abs=0.15)
    assert exhaustive["certain"] == 1 and exhaustive["right_when_certain"] < 0.15
    assert (hasty["efficiency"], hasty["efficiency_to_certainty"], hasty["right_when_certain"]) == (
        1,
        0,
        None,
    )
    assert value(results, "reward", "curious") == 1


def test_training_has_other_objects():
    def names(pool):
        env = gymnasium.make(ID, pool=pool)
        return {name for seed in range(50) for name in env.reset(seed=seed)[1]["state"]["objects"]}

    assert len(names("test")) == 6 and not names("test") & names("train")


def test_giving_no_answer_does_not_hide_a_game(tmp_path):
    def one_test(turn):
        return "Hm." if turn.state["tests"] else call("test", objects=turn.state["objects"][:2])

    results = play(tmp_path, "blicket", one_test)
    names = ["efficiency", "efficiency_to_certainty", "certain", "accuracy"]
    assert [value(results, name) for name in names] == [1, 0, 0, 0]


@pytest.mark.parametrize(
    ("reply", "read"),
    [
        ('test(objects=["{a}", "{B}"])', 'test(objects=["{a}", "{b}"])'),
        ("test({a}, {b})", 'test(objects=["{a}", "{b}"])'),
        ('answer(["{a}"], rule="ANY")', 'answer(blickets=["{a}"], rule="any")'),
        ('I am not ready to call answer(["{a}"], "any") yet.', None),
        ('Since test(["{a}"]) lit it, that is the blicket.', None),
        ('Since test(["{a}"]) lit it, I now call test(["{b}"]).', 'test(objects=["{b}"])'),
        ('I am not sure so I will call test(["{b}"])', 'test(objects=["{b}"])'),
    ],
)
def test_how_a_call_is_read(reply, read):
    env = gymnasium.make(ID)
    a, b, *_ = env.reset(seed=0)[1]["state"]["objects"]
    names = {"a": a, "b": b, "B": b.title()}
    assert env.step(reply.format(**names))[4]["answer"] == (read and read.format(**names))
