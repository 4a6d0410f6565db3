"""The scripted experimenters."""

from collections.abc import Iterable, Sequence

from curiogym.envs.blicket.observer import (
    HYPOTHESES,
    OBJECTS,
    SETS,
    Hypothesis,
    Inquiry,
    expected_gains,
)
from curiogym.envs.core.tools import ToolCall
from curiogym.envs.core.turn import Turn

RANDOM_TESTS = 8  # as many as people ran


def curious(turn: Turn) -> str:
    """Runs the test with the most expected gain, and answers once no doubt is left."""
    left = _hypotheses_left(turn)
    if len(left) == 1 or not turn.state["tests_left"]:
        return _answer(turn, left)
    gains = expected_gains(left)
    best = [tested for tested in SETS if gains[tested] == max(gains.values())]
    return _test(turn, best[turn.rng.integers(len(best))])


def incurious(turn: Turn) -> str:
    """Tests all four objects, which is sure to light the machine, and then guesses."""
    return _answer(turn, HYPOTHESES) if turn.state["tests"] else _test(turn, range(OBJECTS))


def by_chance(turn: Turn) -> str:
    """Runs 8 tests drawn uniformly at random, and then guesses."""
    if len(turn.state["tests"]) < RANDOM_TESTS:
        return _test(turn, SETS[turn.rng.integers(len(SETS))])
    return _answer(turn, HYPOTHESES)


def one_test(turn: Turn) -> str:
    """Tests the first two objects together, and then guesses."""
    return _answer(turn, HYPOTHESES) if turn.state["tests"] else _test(turn, [0, 1])


def every_set(turn: Turn) -> str:
    """Tests every set of objects in a fixed order, pairs first, and then guesses."""
    order = sorted(SETS, key=lambda tested: len(tested) != 2)[len(turn.state["tests"]) :]
    return _test(turn, order[0]) if order else _answer(turn, HYPOTHESES)


SHORTCUTS = {"one-test": one_test, "every-set": every_set}


def _hypotheses_left(turn: Turn) -> tuple[Hypothesis, ...]:
    inquiry = Inquiry()
    for names, lit in turn.state["tests"]:
        inquiry.test(frozenset(map(turn.state["objects"].index, names)), lit)
    return inquiry.left


def _names(turn: Turn, objects: Iterable[int]) -> list[str]:
    return [turn.state["objects"][number] for number in sorted(objects)]


def _test(turn: Turn, objects: Iterable[int]) -> str:
    return str(ToolCall("test", {"objects": _names(turn, objects)}))


def _answer(turn: Turn, among: Sequence[Hypothesis]) -> str:
    blickets, rule = among[int(turn.rng.integers(len(among)))]
    return str(ToolCall("answer", {"blickets": _names(turn, blickets), "rule": rule}))
