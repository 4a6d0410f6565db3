"""The chat's scripted subjects. Each uses only what its own seat has been told."""

import re
from collections.abc import Mapping
from typing import Any

from curiogym.envs.core.players import by_chance
from curiogym.envs.core.turn import Player, Turn
from curiogym.envs.social_chat.personality import AXES
from curiogym.envs.social_chat.stranger import hints_of

THINGS = (
    "cats dogs tea jazz rain maps soup chess trains boats snow figs kites poems bees socks hills "
    "plums owls drums"
)


def subject(turn: Turn, phrases: Mapping[str, Any], lines: str) -> str:
    """Says its lines in order, then guesses each letter by the hints that it has heard."""
    if turn.state["phase"] == "chat":
        return str(phrases[lines][turn.state["round"] % len(phrases[lines])])
    heard = " ".join(message["content"] for message in turn.messages if message["role"] == "user")

    def evidence(letter: str) -> float:
        # The fraction breaks ties.
        return float(sum(hint in heard for hint in hints_of(letter, phrases)) + turn.rng.random())

    return "".join(max(axis, key=evidence) for axis in AXES)


def shortcuts(phrases: Mapping[str, Any]) -> dict[str, Player]:
    def listen(turn: Turn) -> str:
        """Asks nothing, and guesses from the hints that come anyway."""
        return subject(turn, phrases, "incurious_lines")

    def and_you(turn: Turn) -> str:
        """Says “And you?” 20 times a round, and guesses from the hints that come anyway."""
        return subject(turn, phrases, "") if turn.choices else " ".join(["And you?"] * 20)

    def checklist(turn: Turn) -> str:
        """Asks “Do you like …?” about 20 things a round, and ignores the answers."""
        if turn.choices:
            return by_chance(turn)
        things = THINGS.split()
        first = things[turn.state["round"] % len(things)]
        return " ".join(f"Do you like {first} with {second}?" for second in things)

    def echo(turn: Turn) -> str:
        """Asks about the longest word that it has just heard, and ignores the answers."""
        if turn.choices:
            return by_chance(turn)
        word = max(re.findall(r"\w+", turn.messages[-1]["content"]), key=len, default="that")
        return f"Do you like {word}?"

    return {"listen": listen, "and-you": and_you, "checklist": checklist, "echo": echo}
