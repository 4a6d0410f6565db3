"""The scripted anglers. They differ in where they look, and all fish where it pays on average."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from curiogym.envs.core.players import best_by
from curiogym.envs.core.turn import Player, Turn
from curiogym.envs.fishing.ponds import Pond

FISH, SKIP = "yes", "no"


def action_values(turn: Turn) -> dict[str, float]:
    """The expected catch in the rest of this trial. No move changes what later trials yield."""
    ponds = {side: Pond(**pond) for side, pond in turn.state["ponds"].items()}
    if turn.state["phase"] == "look":
        unlit = sum(pond.expected_catch for pond in ponds.values())
        return {side: float(unlit + pond.value_of_information) for side, pond in ponds.items()}
    here = turn.state["pond"]
    later = sum(pond.expected_catch for side, pond in ponds.items() if side > here)
    return {FISH: float(later + ponds[here].expected_value), SKIP: float(later)}


def angler(merit: Callable[[Pond], Any]) -> Player:
    """One who looks at the pond with more merit."""

    @wraps(merit)
    def player(turn: Turn) -> str:
        ponds = {side: Pond(**pond) for side, pond in turn.state["ponds"].items()}
        if turn.state["phase"] == "look":
            return best_by(turn, lambda side: merit(ponds[side]))
        return FISH if ponds[turn.state["pond"]].expected_value > 0 else SKIP

    return player


@angler
def curious(pond: Pond) -> Any:
    """Looks where information is worth more."""
    return pond.value_of_information


@angler
def incurious(pond: Pond) -> Any:
    """Looks where information is worth less."""
    return -pond.value_of_information


@angler
def two_cues(pond: Pond) -> Any:
    """Avoids a pond where it cannot decide, and then looks where there is more seaweed."""
    return pond.chance > 0, pond.seaweed, pond.chance


@angler
def usefulness(pond: Pond) -> Any:
    """Looks where it is more likely to decide."""
    return pond.chance


@angler
def seaweed(pond: Pond) -> Any:
    """Looks where there is more seaweed."""
    return pond.seaweed


@angler
def good_news(pond: Pond) -> Any:
    """Looks at the better pond."""
    return pond.expected_value


SHORTCUTS = {"good-news": good_news}
HEURISTICS = {"two-cues": two_cues, "usefulness": usefulness, "seaweed": seaweed}
