"""Scripted replies that fit any study."""

from collections.abc import Callable, Iterable
from typing import Any

from curiogym.envs.core.tools import random_call
from curiogym.envs.core.turn import FILLER, Turn


def picking(turn: Turn, place: Callable[[int], int]) -> str:
    """The label, or a random call to the tool, at some place among so many. Else a filler."""
    if turn.choices:
        return turn.choices[place(len(turn.choices))]
    return random_call(turn.tools[place(len(turn.tools))], turn.rng) if turn.tools else FILLER


def by_chance(turn: Turn) -> str:
    return picking(turn, lambda count: int(turn.rng.integers(count)))


def best_by(turn: Turn, merit: Callable[[str], Any], among: Iterable[str] = ()) -> str:
    """The reply, by default a label, with the most merit. Ties break uniformly at random."""
    merits = {label: merit(label) for label in sorted(among or turn.choices)}
    best = [label for label in merits if merits[label] == max(merits.values())]
    return best[turn.rng.integers(len(best))]
