"""One problem, whatever it came from."""

import hashlib
import json
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Problem:
    """A question with one right answer.

    Attributes:
        id: unique in its set, and made from the content, so it survives a reordering of the rows.
        question: the whole question, its context included.
        answer: the right answer. With options, it is the right option's text.
        solution: the working that leads to the answer. It may be empty.
        options: the options in the source's order. Empty for a free answer.
    """

    id: str
    question: str
    answer: str
    solution: str = ""
    options: tuple[str, ...] = ()


def digest(*parts: object) -> str:
    """16 hexadecimal digits that depend only on the parts, in any process."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def make_problem(
    question: str, answer: str, solution: str = "", options: tuple[str, ...] = ()
) -> Problem:
    return Problem(digest(question, answer, options), question, answer, solution, options)
