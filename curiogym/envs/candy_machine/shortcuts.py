"""Ways to rate that need no beliefs about the machines."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

from curiogym.envs.candy_machine.pairs import squirrel_could_have_acted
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


def few_pulls(turn: Turn) -> str:
    """Rates 4 on a machine's first few pulls, and a point less for every five more."""
    return str(max(4 - sum(turn.state["seen"][turn.state["machine"]].values()) // 5, 1))


def first_time(turn: Turn) -> str:
    """Rates 4 the first time that a machine gives this outcome, and then a point less each time."""
    seen = turn.state["seen"][turn.state["machine"]]
    return str(max(5 - seen["candy" if turn.state["candy"] else "none"], 1))


def _could_have_acted(state: Mapping[str, Any]) -> bool:
    return squirrel_could_have_acted(state["condition"], state["candy"])


RATERS = {"clock": clock, "memoryless": memoryless}
HEURISTICS: dict[str, Player] = {"first-time": first_time}
