"""Chat-format data sets: JSONL with a list of `messages` in each row."""

import json
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from curiogym.agents.local.text_calls import in_text
from curiogym.errors import InputError
from curiogym.files import read_text

MAX_MEGABYTES = 2_000
ROLES = ("system", "user", "assistant")
Chat = dict[str, Any]


def read_chats(path: Path) -> list[Chat]:
    chats = []
    for number, line in enumerate(read_text(path, MAX_MEGABYTES).split("\n"), 1):
        if not line.strip():
            continue
        try:
            chats.append(json.loads(line))
            messages = list(map(in_text, chats[-1]["messages"]))
            sound = all(
                message["role"] in ROLES and isinstance(message["content"], str)
                for message in messages
            ) and any(message["role"] == "assistant" for message in messages[1:])
        except (ValueError, LookupError, TypeError):
            sound = False
        if not sound:
            raise InputError(
                f"{path}, line {number}: a line must be JSON with `messages`, each with content "
                f"and a role ({', '.join(ROLES)}), and among them a question and its reply"
            )
    if not chats:
        raise InputError(f"{path} holds no chats")
    return chats


def write_chats(chats: Iterable[Chat], path: Path) -> int:
    """Write a data set, and say how many rows it has."""
    rows = 0
    with path.open("w", encoding="utf-8") as file:
        for chat in chats:
            rows += 1
            file.write(json.dumps(chat) + "\n")
    return rows


def share_of(count: int, share: float) -> int:
    return math.ceil(round(share * count, 6))


def split_chats(chats: list[Chat], share: float, seed: int) -> tuple[list[Chat], list[Chat]]:
    """A random share, and the rest. Files with the same problems are split alike."""
    order = [chats[index] for index in np.random.default_rng(seed).permutation(len(chats))]
    size = share_of(len(chats), share)
    return order[:size], order[size:]
