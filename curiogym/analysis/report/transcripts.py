"""Choosing the transcripts that fit in the page, and showing how each reply was read."""

import json
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from curiogym.analysis.formats import percent
from curiogym.analysis.groups import Group
from curiogym.sims.records import Episode, SeatRecord, TurnRecord, seats_of

MAX_BYTES = 8_000_000
MAX_TEXT = 20_000  # characters of one message


class Transcripts(NamedTuple):
    """`json` is safe inside a script element. `shown` counts the transcripts of each group."""

    json: str
    shown: Counter[Group]


def choose_transcripts(groups: Sequence[Group]) -> Transcripts:
    """Take an episode from each group in turn, until the page is full."""
    queues = deque((group, _offsets(group)) for group in groups)
    chosen: dict[Group, list[str]] = {group: [] for group in groups}
    room = MAX_BYTES
    while queues:
        group, offsets = queues.popleft()
        if (offset := next(offsets, None)) is None:
            continue
        transcript = _transcript(group, group.record(offset))
        text = json.dumps(transcript, separators=(",", ":")).replace("<", "\\u003c")
        if len(text) <= room and transcript["views"]["subject"]:
            room -= len(text)
            chosen[group].append(text)
            queues.append((group, offsets))
    joined = ",".join(text for texts in chosen.values() for text in texts)
    return Transcripts(f"[{joined}]", Counter({group: len(chosen[group]) for group in groups}))


def _offsets(group: Group) -> Iterator[int]:
    """Episodes with and without a problem take turns, so that neither crowds out the other."""
    episodes = group.episodes
    troubled = (episodes["invalid"] + episodes["truncated"]) > 0
    place = episodes.groupby(troubled).cumcount()
    return map(int, episodes["offset"][place.sort_values(kind="stable").index])


def _transcript(group: Group, record: Episode) -> dict[str, Any]:
    views = seats_of(record)
    unreadable = any(turn["answer"] is None for turn in record["turns"])
    return {
        "study": group.study,
        "agent": group.label,
        "task": record["task"],
        "repeat": record["repeat"],
        "invalid": sum(trial["invalid"] for trial in record["trials"]),
        "truncated": sum(trial["truncated"] for trial in record["trials"]),
        "unreadable": unreadable,
        "views": {seat: list(_lines(view)) for seat, view in views.items()},
    }


def _lines(view: SeatRecord) -> Iterator[list[str]]:
    """Each line is a role and a text, and for a reply also how it was read."""
    turns = iter(view["turns"])
    for message in view["messages"]:
        if message["role"] != "assistant":
            yield [message["role"].replace("tool", "user"), _clipped(message["content"])]
            continue
        turn = next(turns)
        if "reasoning" in turn:
            yield ["reasoning", _clipped(turn["reasoning"])]
        if "tool_calls" in turn:
            yield ["tools", _clipped(json.dumps(turn["tool_calls"], ensure_ascii=False))]
        yield ["assistant", _clipped(message["content"]), _reading(turn, message["content"])]
    if view.get("closing"):
        yield ["user", _clipped(view["closing"])]


def _reading(turn: TurnRecord, said: str) -> str:
    answer = turn["answer"]
    if answer is None:
        parts = ["unreadable"]
    else:
        parts = [
            "taken as said"
            if answer == said.strip() and " " in answer
            else f"read as {answer[:200]}"
        ]
    if turn.get("finish_reason") == "length":
        parts.append("cut off by the token limit")
    if "label_mass" in turn:
        parts.append(f"the labels had {percent(min(turn['label_mass'], 1))} of the probability")
    return " · ".join(parts)


def _clipped(text: str) -> str:
    over = len(text) - MAX_TEXT
    return f"{text[:MAX_TEXT]}… [{over:,} more characters in episodes.jsonl]" if over > 0 else text
