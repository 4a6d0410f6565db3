"""One line of episodes.jsonl or errors.jsonl, as it is written and as it is read."""

import json
import math
import re
from typing import Any

import numpy as np

from curiogym.envs.core.turn import token_counts
from curiogym.redaction import Redactor

_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")


def encode(identity: dict[str, Any], contents: dict[str, Any], redact: Redactor) -> bytes:
    """A record as a line of JSON, with no key in its `contents`."""
    line = _dumps(identity | contents)
    if redact.may_find(line):
        line = _dumps(identity | redact(json.loads(_dumps(contents))))
    return line.encode()


def decode(line: bytes) -> dict[str, Any]:
    """The record on a line, or `ValueError`. No odd value in it can stop a report."""
    record = json.loads(line)
    if not isinstance(record, dict) or "id" not in record:
        raise ValueError("it is no episode")
    if _SURROGATE.search(line):  # half of a pair is valid JSON, but cannot be written as UTF-8
        record = json.loads(json.dumps(record, ensure_ascii=False).encode(errors="replace"))
    for view in (record, *record.get("seats", {}).values()):
        usage = view["usage"]
        view["usage"] = token_counts(usage) | {
            name: usage[name]
            for name in ("calls", "reused", "cost")
            if isinstance(usage.get(name), int | float) and math.isfinite(usage[name])
        }
    return dict(record)


def _dumps(record: dict[str, Any]) -> str:
    return json.dumps(record, separators=(",", ":"), default=_plain)


def _plain(value: object) -> object:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)
