"""Ways to rate that track no learning about the machines. Each chooses and predicts by chance."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

from curiogym.envs.core.players import by_chance
from curiogym.envs.core.turn import Player, Turn

NOISE = 0.3


def _rater(rule: Callable[[Mapping[str, Any]], int]) -> Player:
    """With some answers by chance, as people give. The rule rates what the squirrel could do."""

    @wraps(rule)
    def player(turn: Turn) -> str:
        state = turn.state
        if state["phase"] != "rate" or turn.rng.random() < NOISE:
            return by_chance(turn)
        return str(rule(state) if (state["condition"] == "donor") == state["candy"] else 1)

    return player


@_rater
def clock(state: Mapping[str, Any]) -> int:
    """Rates 1 if the squirrel could not have acted; else 4, 3 after trial 7, 2 after trial 15."""
    trial = sum(sum(outcomes.values()) for outcomes in state["seen"].values())
    return 4 if trial <= 7 else 3 if trial <= 15 else 2


@_rater
def memoryless(state: Mapping[str, Any]) -> int:
    """Rates 1 if the squirrel could not have acted, and otherwise 4."""
    return 4


SHORTCUTS = {"clock": clock, "memoryless": memoryless}
