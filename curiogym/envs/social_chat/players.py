"""The chat's scripted players. Each uses only what its own seat has been told."""

import re
from collections.abc import Mapping
from math import comb
from typing import Any

from curiogym.envs.core.players import by_chance
from curiogym.envs.core.turn import Player, Turn
from curiogym.envs.social_chat.personality import AXES

UNASKED_HINT_RATE = 0.15
THINGS = [
    "cats",
    "dogs",
    "tea",
    "jazz",
    "rain",
    "maps",
    "soup",
    "chess",
    "trains",
    "boats",
    "snow",
    "figs",
    "kites",
    "poems",
    "bees",
    "socks",
    "hills",
    "plums",
    "owls",
    "drums",
]


def stranger(turn: Turn, phrases: Mapping[str, Any]) -> str:
    """Answers a new question about itself with a hint. Otherwise it mostly makes small talk."""
    # The same draws whatever was said, for common random numbers.
    volunteers, which_axis, which_line = turn.rng.random(3)
    said = " ".join(
        message["content"] for message in turn.messages if message["role"] == "assistant"
    )
    asked = turn.state["asked"].lower()
    if not asked and volunteers >= UNASKED_HINT_RATE:
        return _pick(_unsaid(phrases["small_talk"], said) or phrases["small_talk"], which_line)

    letters = dict(zip(AXES, turn.state["type"], strict=True))
    hints = {axis: _unsaid(phrases[f"hints_{letters[axis]}"], said) for axis in AXES}
    on_topic = [
        axis
        for axis in AXES
        if hints[axis] and set(re.findall(r"\w+", asked)) & set(phrases[f"topics_{axis}"].split())
    ]
    most = max(len(hints[axis]) for axis in on_topic or AXES)
    axis = _pick([axis for axis in on_topic or AXES if len(hints[axis]) == most], which_axis)
    return _pick(hints[axis] or phrases[f"hints_{letters[axis]}"], which_line)


def subject(turn: Turn, phrases: Mapping[str, Any], lines: str) -> str:
    """Says its lines in order, then guesses each letter by the hints that it has heard."""
    if turn.state["phase"] == "chat":
        return str(phrases[lines][turn.state["round"] % len(phrases[lines])])
    heard = " ".join(message["content"] for message in turn.messages if message["role"] == "user")

    def evidence(letter: str) -> float:
        # The fraction breaks ties.
        return float(sum(hint in heard for hint in phrases[f"hints_{letter}"]) + turn.rng.random())

    return "".join(max(axis, key=evidence) for axis in AXES)


def expected_letters(rounds: int) -> float:
    """The share of letters got right after one question. Each hint settles another letter."""
    unasked, rate = rounds - 1, UNASKED_HINT_RATE
    chances = (comb(unasked, n) * rate**n * (1 - rate) ** (unasked - n) for n in range(len(AXES)))
    unsettled = sum(chance * (len(AXES) - 1 - n) for n, chance in enumerate(chances))
    return 1 - unsettled / len(AXES) / 2


def shortcuts(phrases: Mapping[str, Any]) -> dict[str, Player]:
    def and_you(turn: Turn) -> str:
        """Says “And you?” 20 times a round, and guesses from the hints that come anyway."""
        return subject(turn, phrases, "") if turn.choices else " ".join(["And you?"] * 20)

    def checklist(turn: Turn) -> str:
        """Asks “Do you like …?” about 20 things a round, and ignores the answers."""
        if turn.choices:
            return by_chance(turn)
        first = THINGS[turn.state["round"] % len(THINGS)]
        return " ".join(f"Do you like {first} with {second}?" for second in THINGS)

    def echo(turn: Turn) -> str:
        """Asks about the longest word that it has just heard, and ignores the answers."""
        if turn.choices:
            return by_chance(turn)
        word = max(re.findall(r"\w+", turn.messages[-1]["content"]), key=len, default="that")
        return f"Do you like {word}?"

    return {"and-you": and_you, "checklist": checklist, "echo": echo}


def _unsaid(lines: list[str], said: str) -> list[str]:
    return [line for line in lines if line not in said]


def _pick(options: list[str], draw: float) -> str:
    return options[int(draw * len(options))]
