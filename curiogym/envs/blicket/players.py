"""The scripted experimenters."""

from collections.abc import Iterable, Sequence
from itertools import permutations

from curiogym.envs.blicket.adaptivity import FIRST_TESTS
from curiogym.envs.blicket.observer import (
    RULES,
    Hypotheses,
    Hypothesis,
    best_tests,
    hypotheses_of,
    left_after,
    sets_of,
)
from curiogym.envs.blicket.planning import value_of_test
from curiogym.envs.core.tools import ToolCall
from curiogym.envs.core.turn import Turn

RANDOM_TESTS = 8  # as many as people ran


def curious(turn: Turn) -> str:
    """Runs the test with the most expected gain, and answers once no doubt is left."""
    names = turn.state["objects"]
    left = _left(turn)
    if len(left) == 1 or not turn.state["tests_left"]:
        return _answer(turn, left)
    best = best_tests(left, len(names))
    return _test(turn, best[turn.rng.integers(len(best))])


def action_values(turn: Turn, cost: float) -> dict[str, float]:
    """For every call, with its objects in any order."""
    names, left, tests = turn.state["objects"], _left(turn), turn.state["tests_left"]
    values = {}
    for chosen in [frozenset[int](), *sets_of(len(names))]:
        worth = value_of_test(left, chosen, tests, cost, len(names)) if tests else None
        for order in map(list, permutations(_names(turn, chosen))):
            if worth is not None:
                values[str(ToolCall("test", {"objects": order}))] = round(worth, 12)
            for rule in RULES:
                call = ToolCall("answer", {"blickets": order, "rule": rule})
                values[str(call)] = round((Hypothesis(chosen, rule) in left) / len(left), 12)
    return values


def incurious(turn: Turn) -> str:
    """Tests all the objects, which is sure to light the machine, and then guesses."""
    return _guess(turn) if turn.state["tests"] else _test(turn, range(_count(turn)))


def by_chance(turn: Turn) -> str:
    """Runs 8 tests drawn uniformly at random, and then guesses."""
    if len(turn.state["tests"]) < RANDOM_TESTS and turn.state["tests_left"]:
        sets = sets_of(_count(turn))
        return _test(turn, sets[turn.rng.integers(len(sets))])
    return _guess(turn)


def one_test(turn: Turn) -> str:
    """Tests the first two objects together, and then guesses."""
    return _guess(turn) if turn.state["tests"] else _test(turn, [0, 1])


def every_set(turn: Turn) -> str:
    """Tests every set of objects in a fixed order, pairs first, and then guesses."""
    order = sorted(sets_of(_count(turn)), key=lambda tested: len(tested) != 2)
    untested = order[len(turn.state["tests"]) :][: turn.state["tests_left"]]
    return _test(turn, untested[0]) if untested else _guess(turn)


def more_if_dark(turn: Turn) -> str:
    """Tests a pair; then one object more if it stayed dark, and one fewer if not, at random."""
    tests = turn.state["tests"]
    if len(tests) == FIRST_TESTS:
        return _guess(turn)
    size = len(tests[-1][0]) + (-1 if tests[-1][1] else 1) if tests else 2
    return _test(turn, turn.rng.permutation(_count(turn))[: min(max(size, 1), _count(turn) - 1)])


SHORTCUTS = {"one-test": one_test, "every-set": every_set}
HEURISTICS = {"more-if-dark": more_if_dark}


def _left(turn: Turn) -> Hypotheses:
    names = turn.state["objects"]
    tests = [(frozenset(map(names.index, tested)), lit) for tested, lit in turn.state["tests"]]
    return left_after(tests, len(names))


def _count(turn: Turn) -> int:
    return len(turn.state["objects"])


def _guess(turn: Turn) -> str:
    return _answer(turn, hypotheses_of(_count(turn)))


def _names(turn: Turn, objects: Iterable[int]) -> list[str]:
    return [turn.state["objects"][number] for number in sorted(objects)]


def _test(turn: Turn, objects: Iterable[int]) -> str:
    return str(ToolCall("test", {"objects": _names(turn, objects)}))


def _answer(turn: Turn, among: Sequence[Hypothesis]) -> str:
    blickets, rule = among[int(turn.rng.integers(len(among)))]
    return str(ToolCall("answer", {"blickets": _names(turn, blickets), "rule": rule}))
