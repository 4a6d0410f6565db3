"""The best expected payoff of each call, for an observer to whom all hypotheses are alike."""

from functools import lru_cache

from curiogym.envs.blicket.observer import Hypotheses, Objects, consistent, sets_of

MOST_OBJECTS = 4  # with more, there are too many states of knowledge to go through


def value_of_test(
    left: Hypotheses, tested: Objects, tests: int, cost: float, objects: int
) -> float:
    """`tests` is how many may still be run, this one included."""
    outcomes = (consistent(left, tested, lit) for lit in (False, True))
    later = (
        len(own) * _best(own, min(tests, len(own)) - 1, cost, objects) for own in outcomes if own
    )
    return sum(later) / len(left) - cost


@lru_cache(maxsize=65_536)
def _best(left: Hypotheses, tests: int, cost: float, objects: int) -> float:
    splits = {consistent(left, tested, True): tested for tested in sets_of(objects) if tests}
    telling = (tested for lit, tested in splits.items() if 0 < len(lit) < len(left))
    return max(
        [1 / len(left), *(value_of_test(left, own, tests, cost, objects) for own in telling)]
    )
