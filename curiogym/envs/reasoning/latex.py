"""Finding `\\boxed{...}`, nested braces and all."""

import re
from typing import NamedTuple

_TOKEN = re.compile(r"(?P<box>\\(?:boxed|fbox) ?\{)|\\.|[{}]")


class Box(NamedTuple):
    start: int
    end: int
    content: str


def boxes(text: str) -> list[Box]:
    """The outermost boxes that close, in order."""
    found = []
    depth = start = inside = 0
    for token in _TOKEN.finditer(text):
        if token["box"] and not depth:
            depth, start, inside = 1, token.start(), token.end()
        elif depth and (token["box"] or token[0] == "{"):
            depth += 1
        elif depth and token[0] == "}":
            depth -= 1
            if not depth:
                found.append(Box(start, token.end(), text[inside : token.start()]))
    return found


def unboxed(text: str) -> str:
    """The text with each box replaced by what it holds."""
    for box in reversed(boxes(text)):
        text = f"{text[: box.start]} {box.content} {text[box.end :]}"
    return text
