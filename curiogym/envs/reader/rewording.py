"""Read a choice in a study that has verbs of its own, such as "shine the torch on"."""

import re
from collections.abc import Mapping, Sequence

from curiogym.envs.reader.choice import read_choice


def read_reworded(reply: str, choices: Sequence[str], plainer: Mapping[str, str]) -> str | None:
    """Read a reply after each pattern in it has been put in words that the reader knows."""
    for pattern, words in plainer.items():
        reply = re.sub(pattern, words, reply, flags=re.IGNORECASE)
    return read_choice(reply, choices)
