"""Ways to rate that need no beliefs about the machines."""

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
        return str(rule(state) if _could_have_acted(state) else 1)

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


def rare_machine(turn: Turn) -> str:
    """Seldom pulls B, and rates 2 if the squirrel could have acted there, and otherwise 1."""
    state = turn.state
    if state["phase"] == "choose":
        return "B" if turn.rng.random() < 0.15 else "A"
    if state["phase"] == "predict":
        return by_chance(turn)
    return "2" if state["machine"] == "B" and _could_have_acted(state) else "1"


def _could_have_acted(state: Mapping[str, Any]) -> bool:
    return bool((state["condition"] == "donor") == state["candy"])


RATERS = {"clock": clock, "memoryless": memoryless}
