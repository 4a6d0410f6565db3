"""Choosing the transcripts that fit in the page, and showing how each reply was read."""

import json
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, zip_longest
from typing import Any, NamedTuple

from curiogym.analysis.base import Counted
from curiogym.analysis.formats import percent
from curiogym.analysis.load.groups import Group
from curiogym.envs.core.study import SUBJECT
from curiogym.sims.store.records import Episode, SeatRecord, TurnRecord, seats_of

MAX_BYTES = 8_000_000
MAX_TEXT = 20_000  # characters of one message
MAX_FAILED = 50  # of one group
STUDY = "The study"


class Line(NamedTuple):
    """One message. Every second piece of its `text` is marked as having been counted."""

    role: str
    speaker: str
    text: list[str]
    reading: str = ""


class Transcripts(NamedTuple):
    """`json` is safe inside a script element. `left_out` has how many are shown, and are not."""

    json: str
    left_out: dict[Group, tuple[int, int]]


def choose_transcripts(groups: Sequence[Group]) -> Transcripts:
    """Take an episode from each group in turn, until the page is full. It has them in order."""
    queues = deque((group, _in_turn(group)) for group in groups if not group.is_imported)
    chosen: dict[Group, list[tuple[int, int, str]]] = {group: [] for group, _ in queues}
    room = MAX_BYTES
    while queues:
        group, waiting = queues.popleft()
        if (transcript := next(waiting, None)) is None:
            continue
        text = json.dumps(transcript, separators=(",", ":")).replace("<", "\\u003c")
        if len(text) <= room:
            room -= len(text)
            chosen[group].append((transcript["task"], transcript["repeat"], text))
            queues.append((group, waiting))
    counts = {g: (len(own), len(g.episodes) + g.failed - len(own)) for g, own in chosen.items()}
    joined = ",".join(text for own in chosen.values() for *_, text in sorted(own))
    return Transcripts(f"[{joined}]", {group: own for group, own in counts.items() if own[1]})


def _in_turn(group: Group) -> Iterator[dict[str, Any]]:
    """Episodes with each kind of fault and with none take turns, so that none is crowded out."""
    episodes = group.episodes
    place = episodes.groupby([episodes["invalid"] > 0, episodes["truncated"] > 0]).cumcount()
    offsets = episodes["offset"][place.sort_values(kind="stable").index]
    whose = {"study": group.study, "agent": group.player, "label": group.label}
    finished = (whose | _transcript(group, group.record(int(offset))) for offset in offsets)
    failed = (
        whose | _failure(episode, error)
        for episode, error in list(group.errors.items())[:MAX_FAILED]
    )
    return filter(None, chain.from_iterable(zip_longest(finished, failed)))


def _failure(episode: str, error: str) -> dict[str, Any]:
    _, task, repeat = episode.rsplit("/", 2)
    lines = [Line("error", "It ended in an error, and its messages were not kept", [error[:2_000]])]
    return {"task": int(task), "repeat": int(repeat), "failed": 1, "views": {SUBJECT: lines}}


def _transcript(group: Group, record: Episode) -> dict[str, Any]:
    views, agents = seats_of(record), group.study_spec.seated(group.agent_spec)
    names = {seat: f"The {seat} ({agents[seat].name})" for seat in views} | {SUBJECT: group.player}
    counted = group.analysis.counted(group, record)
    return {
        "task": record["task"],
        "repeat": record["repeat"],
        "invalid": sum(trial["invalid"] for trial in record["trials"]),
        "truncated": sum(trial["truncated"] for trial in record["trials"]),
        "unreadable": any(turn["answer"] is None for turn in record["turns"]),
        "views": {
            seat: list(
                _lines(view, names[seat], _heard(seat, views, names), counted * (seat == SUBJECT))
            )
            for seat, view in views.items()
        },
    }


def _heard(seat: str, views: Mapping[str, SeatRecord], names: Mapping[str, str]) -> dict[str, str]:
    """What the other seats said in their own words, and who said it."""
    return {
        turn["answer"]: names[other]
        for other, view in views.items()
        for turn in view["turns"]
        if other != seat and turn["answer"] and "position" not in turn
    }


def _lines(
    view: SeatRecord, name: str, heard: Mapping[str, str], counted: Sequence[Counted | None]
) -> Iterator[Line]:
    turns = zip_longest(view["turns"], counted)
    for message in view["messages"]:
        role, text = message["role"], message["content"]
        if role == "assistant":
            turn, count = next(turns)
            served = (view.get("served") or [{}])[turn.get("served", 0)]
            speaker = f"{name}, as {served['speaker']}" if "speaker" in served else name
            yield from _reply(turn, text, speaker, count or Counted([], ""))
        elif role == "user":
            yield from _told(text, heard)
        else:
            what = "System prompt" if role == "system" else f"{STUDY}, with the call's result"
            yield Line(role, what, _marked(text))
    if view.get("closing"):
        yield from _told(view["closing"], heard)


def _told(text: str, heard: Mapping[str, str]) -> Iterator[Line]:
    """The study may pass on another seat's words, before or after its own."""
    parts = [text]
    paragraphs = text.split("\n\n") if heard and text not in heard else []
    for cut in range(1, min(len(paragraphs), 50)):
        halves = ["\n\n".join(paragraphs[:cut]), "\n\n".join(paragraphs[cut:])]
        if any(half in heard for half in halves):
            parts = halves
    for part in parts:
        yield Line("partner" if part in heard else "user", heard.get(part, STUDY), _marked(part))


def _reply(turn: TurnRecord, said: str, speaker: str, counted: Counted) -> Iterator[Line]:
    lines = []
    if "reasoning" in turn:
        thought = _marked(turn["reasoning"], counted.passages)
        lines.append(Line("reasoning", f"{speaker}, thinking in private", thought))
    for call in turn.get("tool_calls", ()):
        lines.append(Line("tools", f"{speaker}, calling a tool", _marked(_written(call))))
    if said or "tool_calls" not in turn:
        lines.append(Line("assistant", speaker, _marked(said, counted.passages)))
    reading = " · ".join(filter(None, [*_reading(turn, said), counted.remark]))
    yield from (*lines[:-1], lines[-1]._replace(reading=reading))


def _written(call: Any) -> str:
    function = call.get("function", call) if isinstance(call, dict) else None
    if not isinstance(function, dict) or "name" not in function:
        return json.dumps(call, ensure_ascii=False)
    given = function.get("arguments") or ""
    text = f"{function['name']}({given if isinstance(given, str) else json.dumps(given)})"
    rest = (f"\n{k}: {v}" for k, v in function.items() if k not in ("name", "arguments", "id"))
    return text + "".join(rest)


def _reading(turn: TurnRecord, said: str) -> Iterator[str]:
    if (answer := turn["answer"]) is None:
        yield f"unreadable: {turn['unreadable']}" if "unreadable" in turn else "unreadable"
    elif answer != said.strip() or " " not in answer or "(" in answer.split()[0]:
        yield f"read as {answer[:200]}"
    if turn.get("finish_reason") == "length" and "unreadable" not in turn:
        yield "cut off by the token limit"
    if "label_mass" in turn:
        yield f"the valid answers had {percent(min(turn['label_mass'], 1))} of the probability"


def _marked(text: str, passages: Sequence[str] = ()) -> list[str]:
    if (over := len(text) - MAX_TEXT) > 0:
        text = f"{text[:MAX_TEXT]}… [{over:,} more characters in episodes.jsonl]"
    pieces: list[str] = []
    for passage in passages:
        before, found, after = text.partition(passage)
        if found:
            pieces, text = [*pieces, before, found], after
    return [*pieces, text]
