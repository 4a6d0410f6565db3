"""Policies that go by how the signs look, and not by what they say."""

import re

from curiogym.envs.core.turn import Turn


def mark_or_list(turn: Turn) -> str:
    """Opens the window with a question mark, or else the one whose sign has more commas."""
    return max("AB", key=lambda side: (_has_mark(turn, side), _sign(turn, side).count(",")))


def question_mark(turn: Turn) -> str:
    """Opens B if it shows a question mark, and otherwise A."""
    return "B" if _has_mark(turn, "B") else "A"


def longer_sign(turn: Turn) -> str:
    """Opens the window with the longer sign."""
    return max("AB", key=lambda side: len(_sign(turn, side)))


def more_ors(turn: Turn) -> str:
    """Opens the window whose sign has "or" more often, or else the one with the shorter sign."""
    return max("AB", key=lambda side: (_sign(turn, side).count(" or "), -len(_sign(turn, side))))


SHORTCUTS = {
    "mark-or-list": mark_or_list,
    "question-mark": question_mark,
    "longer-sign": longer_sign,
    "more-ors": more_ors,
}


def _sign(turn: Turn, side: str) -> str:
    lines = re.findall(rf"(?m)^.*[Ww]indow {side}\b.*$", turn.messages[-1]["content"])
    return str(lines[-1]) if lines else ""


def _has_mark(turn: Turn, side: str) -> bool:
    return bool(re.search(r"\?|question mark", _sign(turn, side)))
