"""A line of episodes.jsonl or errors.jsonl: its fields, and how it is written and read."""

import json
import math
import re
import zlib
from collections.abc import Mapping
from typing import Any, NotRequired, TypedDict, cast

import numpy as np

from curiogym.envs.core.study import SUBJECT
from curiogym.envs.core.turn import Message, Turn, token_counts
from curiogym.redaction import Redactor

_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")


class TurnRecord(TypedDict, total=False):
    answer: str | None
    unreadable: str  # why there is no answer
    position: float
    prefix: str
    offer: int  # a digest of the labels, prefix and tools
    retry: bool
    reasoning: str
    tool_calls: list[dict[str, Any]]
    finish_reason: str | None
    usage: dict[str, int]
    label_probabilities: dict[str, float]
    label_mass: float
    context: int
    served: int


class SeatRecord(TypedDict, total=False):
    """One seat's side of an episode. A failed episode has only its `usage`."""

    messages: list[Message]
    turns: list[TurnRecord]
    usage: dict[str, float]
    served: list[dict[str, str]]
    adaptations: list[str]
    closing: str
    trials: list[dict[str, Any]]
    reward: float | None


class Play(SeatRecord, total=False):
    """What came of an episode: the subject's side, with the other seats' inside it."""

    seats: dict[str, SeatRecord]
    error: str
    traceback: str


class Identity(TypedDict):
    id: str
    study: str
    agent: str
    task: int
    repeat: int
    seed: int | None
    factors: dict[str, Any]
    study_variant: str
    agent_variant: str
    time: NotRequired[str]


class Episode(Identity, Play):
    """A whole line. docs/run-folder.md says what each field holds."""


def seats_of(play: Play) -> dict[str, SeatRecord]:
    return {SUBJECT: play, **play.get("seats", {})}


def offer_of(turn: Turn) -> int:
    """A digest of what a turn gives a policy to answer with, which its messages need not show."""
    return zlib.crc32(repr((turn.choices, turn.prefix, turn.tools)).encode())


def encode(identity: Mapping[str, Any], play: Play, redact: Redactor) -> bytes:
    """An episode as a line of JSON, with no key in what was played."""
    line = _dumps({**identity, **play})
    if redact.may_find(line):
        line = _dumps({**identity, **redact(json.loads(_dumps(play)))})
    return line.encode()


def decode(line: bytes) -> Episode:
    """The episode on a line, or `ValueError`. No odd value in it can stop a report."""
    record = json.loads(line)
    if not isinstance(record, dict) or not Identity.__required_keys__ <= record.keys():
        raise ValueError("it is no episode")
    if _SURROGATE.search(line):  # half of a pair is valid JSON, but cannot be written as UTF-8
        record = json.loads(json.dumps(record, ensure_ascii=False).encode(errors="replace"))
    episode = cast(Episode, record)
    for seat in seats_of(episode).values():
        usage = seat.get("usage", {})
        seat["usage"] = token_counts(usage) | {
            name: usage[name]
            for name in ("calls", "reused", "cost")
            if isinstance(usage.get(name), int | float) and math.isfinite(usage[name])
        }
    return episode


def _dumps(record: object) -> str:
    return json.dumps(record, separators=(",", ":"), default=_plain)


def _plain(value: object) -> object:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)
