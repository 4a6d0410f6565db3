"""The scripted stranger. It answers on the topic asked, with a hint at one of its letters."""

import re
from collections.abc import Mapping
from math import comb
from typing import Any

from curiogym.envs.core.turn import Turn
from curiogym.envs.social_chat.follow_ups import POINTS_BACK
from curiogym.envs.social_chat.personality import AXES

UNASKED_HINT_RATE = 0.15
HANDS_BACK = re.compile(r"(?i)\b(?:and|what about|how about) (?:you|yours|yourself)\W*$")
Phrases = Mapping[str, Any]


def reply(turn: Turn, phrases: Phrases) -> str:
    """Unasked, it seldom volunteers a hint. With nothing to say, it makes small talk."""
    # The same draws whatever was said, for common random numbers.
    volunteers, which = turn.rng.random(2)
    said = [message["content"] for message in turn.messages if message["role"] == "assistant"]
    personality = turn.state["type"]
    if turn.state["asked"]:
        lines = _on_topic(turn, said, phrases)
    elif volunteers < UNASKED_HINT_RATE:
        by_letter = (hints_of(letter, phrases) for letter in personality)
        lines = min(by_letter, key=lambda hints: len(set(hints) & set(said)))
    else:
        lines = []
    fresh = _unsaid(lines, said) or _unsaid(phrases["small_talk"], said) or phrases["small_talk"]
    return str(fresh[int(which * len(fresh))])


def hints_of(letter: str, phrases: Phrases) -> list[str]:
    return [line for topic in _topics(phrases) for line in _lines(topic, letter, phrases)]


def volunteered_share(rounds: int) -> float:
    """The share of letters got right with no question. Each hint settles another letter."""
    rate = UNASKED_HINT_RATE
    chances = (comb(rounds, n) * rate**n * (1 - rate) ** (rounds - n) for n in range(len(AXES)))
    unsettled = sum(chance * (len(AXES) - n) for n, chance in enumerate(chances))
    return 1 - unsettled / len(AXES) / 2


def _on_topic(turn: Turn, said: list[str], phrases: Phrases) -> list[str]:
    """Its lines on the topic that the question names most, or on the one that it points back to."""
    asked = turn.state["heard" if HANDS_BACK.search(turn.state["asked"]) else "asked"]
    words = set(re.findall(r"\w+", asked.lower()))
    lines = {topic: _lines(topic, turn.state["type"], phrases) for topic in _topics(phrases)}
    named = {topic: len(words & set(phrases[f"topic_{topic}"].split())) for topic in lines}
    if not any(named.values()) and said and POINTS_BACK.search(asked):
        named = {topic: said[-1] in own for topic, own in lines.items()}
    fitting = [topic for topic in lines if named[topic] and _unsaid(lines[topic], said)]
    return lines[max(fitting, key=named.__getitem__)] if fitting else []


def _topics(phrases: Phrases) -> list[str]:
    return [name.removeprefix("topic_") for name in phrases if name.startswith("topic_")]


def _lines(topic: str, letters: str, phrases: Phrases) -> list[str]:
    return [line for letter in letters for line in phrases.get(f"says_{topic}_{letter}", ())]


def _unsaid(lines: list[str], said: list[str]) -> list[str]:
    return [line for line in lines if line not in said]
