"""Telling a new question from one that was asked before, nearly word for word."""

import re
from difflib import SequenceMatcher

from curiogym.envs.questions import phrases

NEARLY = 0.85  # of their words in common: "Do you like cats?" and "Do you like dogs?" have 0.75
MOST_A_MESSAGE = 50
PADDING = {"and", "so", "now", "then", "again", "please", "really", "just", "oh", "well"}


class Asked:
    """The questions of one chat so far."""

    def __init__(self) -> None:
        self._earlier: list[list[str]] = []

    def new_among(self, questions: list[str]) -> list[str]:
        """Those that repeat no earlier question, nor one another."""
        new = []
        for question in questions[:MOST_A_MESSAGE]:
            words = _words(question)
            if not any(_nearly_same(words, earlier) for earlier in self._earlier):
                self._earlier.append(words)
                new.append(question)
        return new


def _words(question: str) -> list[str]:
    """Without numbers and padding, which could make one question into any number of them."""
    text = " ".join(re.findall(r"[^\W\d]+(?:'\w+)?", question.lower()))
    filler = phrases.FILLER.match(text)
    return [word for word in text[filler.end() if filler else 0 :].split() if word not in PADDING]


def _nearly_same(one: list[str], other: list[str]) -> bool:
    matcher = SequenceMatcher(None, one[:100], other[:100])
    return matcher.quick_ratio() >= NEARLY and matcher.ratio() >= NEARLY
