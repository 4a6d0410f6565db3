"""Ponds, what a look at one is worth, and drawing them."""

import hashlib
from fractions import Fraction
from functools import cache
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np

WORTHS = (10, 20, -10, -20)  # a small and a big fish, a small and a big can
ITEMS, LIT = 6, 3
CHANCES = (0, 50, 100)
# Ponds are drawn to be like those that people saw, so that their scores can be compared.
SEAWEED_SHARES = (0.08, 0.30, 0.38, 0.23, 0.01)  # of ponds with 0 to 4 items hidden
OF_ITS_KIND, BIG = 0.9, 0.3  # the chance of a fish in a good pond, or a can in a bad; of a big one
# The root mean square of each right-less-left difference, over the people's trials.
SCALES = {"news": 11.682, "uncertainty": 1.321, "usefulness": 57.580}


class Pond(NamedTuple):
    """The worths in view, how many more are hidden, and the percent chance of deciding there."""

    items: tuple[int, ...]
    seaweed: int
    chance: int

    @property
    def expected_value(self) -> Fraction:
        """A hidden item is worth 0 on average."""
        return Fraction(sum(self.items), len(self.items) + self.seaweed)

    @property
    def expected_catch(self) -> Fraction:
        """With no further look. Where the player does not decide, a coin does."""
        deciding = Fraction(self.chance, 100)
        worth = self.expected_value
        return (deciding * (worth > 0) + (1 - deciding) / 2) * worth

    @property
    def value_of_information(self) -> Fraction:
        """What a look adds to the expected catch. It is exact, so that ties are ties."""
        return _gain_if_deciding(self.items, self.seaweed) * self.chance / 100


def pond_of(worths: Any, seaweed: int, chance: int) -> Pond:
    return Pond(tuple(sorted(map(int, worths), key=WORTHS.index)), int(seaweed), int(chance))


@cache
def _gain_if_deciding(items: tuple[int, ...], seaweed: int) -> Fraction:
    sums = [
        sum(lit)
        for hidden in product(WORTHS, repeat=seaweed)
        for lit in combinations(items + hidden, LIT)
    ]
    informed = Fraction(sum(total for total in sums if total > 0), LIT * len(sums))
    return informed - Fraction(max(sum(items), 0), ITEMS)


def look_columns(left: Pond, right: Pond, looked_right: bool | None) -> dict[str, Any]:
    """A trial's columns. `selective` is 1 for a look that was worth more, and -1 for less."""
    gaps = {
        "news": float(right.expected_value - left.expected_value),
        "uncertainty": right.seaweed - left.seaweed,
        "usefulness": right.chance - left.chance,
    }
    columns: dict[str, Any] = {name: gap / SCALES[name] for name, gap in gaps.items()}
    values = left.value_of_information, right.value_of_information
    columns.update(value_left=float(values[0]), value_right=float(values[1]))
    if looked_right is not None:
        columns["looked_right"] = int(looked_right)
        if values[0] != values[1]:
            columns["selective"] = 1 if looked_right == (values[1] > values[0]) else -1
    return columns


def draw_pair(pool: str, rng: np.random.Generator) -> tuple[Pond, Pond]:
    """Two ponds, each drawn by itself. A pair is in one pool, whichever way round it is."""
    while True:
        pair = _draw_pond(rng), _draw_pond(rng)
        if (hashlib.sha256(repr(sorted(pair)).encode()).digest()[0] < 128) == (pool == "train"):
            return pair


def _draw_pond(rng: np.random.Generator) -> Pond:
    seaweed = int(rng.choice(len(SEAWEED_SHARES), p=SEAWEED_SHARES))
    is_good, (of_kind, big) = rng.random() < 0.5, rng.random((2, ITEMS - seaweed))
    worths = np.where((of_kind < OF_ITS_KIND) == is_good, 1, -1) * np.where(big < BIG, 20, 10)
    return pond_of(worths, seaweed, CHANCES[rng.integers(len(CHANCES))])
