"""The controlled test's unit: two trials of one game, of which one has clearly more to teach."""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import permutations
from typing import NamedTuple

from curiogym.envs import observer

LEAST_GAP = 1 / 3  # of the highest value EIG


class Pair(NamedTuple):
    """A game's pulls, and the numbers from 0 of the trials with the `higher` and `lower` EIG."""

    condition: str
    machines: str
    candy: tuple[int, ...]
    higher: int
    lower: int


def squirrel_could_have_acted(condition: str, candy: int) -> bool:
    return (condition == "donor") == bool(candy)


def features_at(
    condition: str, machines: str, candy: Sequence[int], trial: int
) -> dict[str, float]:
    before = [candy[earlier] for earlier in range(trial) if machines[earlier] == machines[trial]]
    counts = before.count(1), before.count(0)
    return dict(observer.trial_features(condition, *counts, candy[trial], observer.EPSILON))


def pairs_in(condition: str, machines: str, candy: tuple[int, ...]) -> Iterator[Pair]:
    """Every two trials that the squirrel could have caused, and whose value EIG differs enough."""
    eig = {
        trial: features_at(condition, machines, candy, trial)["value_eig"]
        for trial in range(len(candy))
        if squirrel_could_have_acted(condition, candy[trial])
    }
    for higher, lower in permutations(eig, 2):
        if eig[higher] - eig[lower] >= LEAST_GAP * observer.max_value_eig():
            yield Pair(condition, machines, candy, higher, lower)


def selective(higher_rating: int, lower_rating: int) -> int:
    """1 if the trial with more to teach was rated higher, -1 if lower, and 0 for a tie."""
    return (higher_rating > lower_rating) - (higher_rating < lower_rating)


@cache
def bank(pool: str) -> list[Pair]:
    """The games that scripts/build_candy_games.py drew. Games 2k and 2k + 1 are twins."""
    lines = (files(__package__) / f"games_{pool}.txt").read_text(encoding="utf-8").splitlines()
    return [
        Pair(condition, machines, tuple(map(int, candy)), int(higher), int(lower))
        for condition, machines, candy, higher, lower in map(str.split, lines)
    ]
