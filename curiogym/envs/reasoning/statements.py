"""Finding the places where a reply says what its answer is."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from curiogym.envs.reasoning.latex import boxes
from curiogym.envs.reasoning.markup import bare, lines

MAX_REPLY = 20_000  # characters, counted from the end
MAX_LINE = 2000

_NAME = (
    r"(?:(?:final|correct|right|best|closest) (?:answer|option|choice)|answer)"
    r"(?: to (?:the|this|your) (?:question|problem|puzzle))?"
)
_SO = r"(?:so|thus|therefore|hence|then)"
_LEAD = re.compile(
    rf"(?P<opens>(?:^|(?<=[.!?]))(?:\d\. )?\W{{0,8}}?(?:{_SO},? )?(?:the |my |our )?)?"
    rf"(?(opens)|\b(?:(?:the|my|our) (?:[a-z]+ ){{0,2}}?|(?=final answer)))\b{_NAME}"
    rf"(?P<verb>(?:,? {_SO},?)? (?:is|(?:would|must|should|will) be)\b(?:,? {_SO}\b,?)?)?"
    r"(?: ?(?P<colon>[:：]|=(?!>))|(?(verb)|$))",
    re.IGNORECASE,
)
# A clause that supposes, doubts or denies what follows it.
_UNASSERTED = re.compile(
    r"(?:\b(?:if|whether|unless|suppos\w+|assum\w+|maybe|perhaps|possibly|not|might|doubt)|n['’]t)"
    rf"\b(?:(?!\b{_SO}\b)[^.,;:!?])*$",
    re.IGNORECASE,
)
_OR_ELSE = re.compile(r"(?:([^ =]+) ?= ?)?([^ =]+?),? or (?:([^ =]+) ?=)?$")
_PERCENT_SIGN = re.compile(r"[ $]*(?:\\\))?\\?%")


class Statement(NamedTuple):
    """One stated answer.

    Attributes:
        kind: a line that opens with "Answer:", a box, or a sentence such as "the answer is".
        said: the answer and the rest of its line. For a box, only what the box holds.
        after: the rest of the reply.
        line: its place among the lines.
        alone: whether it opens its line.
    """

    kind: Literal["label", "box", "sentence"]
    said: str
    after: str
    line: int
    alone: bool


def statements(reply: str) -> list[Statement]:
    """In the order of the reply."""
    said = lines(reply if len(reply) <= MAX_REPLY else f"cut {reply[-MAX_REPLY:]}")
    said = [line if len(line) <= MAX_LINE else f"cut {line[-MAX_LINE:]}" for line in said]
    found: list[Statement] = []
    for at in range(len(said)):
        if not _answers_itself(said, at):
            found += list(_in_words(said, at)) or _in_boxes(said, at)
    return found


def _answers_itself(said: list[str], at: int) -> bool:
    """A model that questions itself may write "Answer:" under each question, and think on."""
    lead = _LEAD.match(said[at])
    if not (at and said[at - 1].endswith("?") and lead and lead["colon"]):
        return False
    following = said[at + 1 : at + 3]
    thinks_on = len(following) > 1 or any(not _LEAD.match(line) for line in following)
    return thinks_on and bool(said[at][lead.end() :]) and "final" not in lead[0].lower()


def _in_words(said: list[str], at: int) -> Iterator[Statement]:
    line = said[at]
    leads = [lead for lead in _LEAD.finditer(line) if not _unasserted(line, lead)]
    ends = [lead.start() for lead in leads[1:]]
    for lead, end in zip(leads, [*ends, len(line)], strict=False):
        answer, alone = line[lead.end() : end], lead.start() == 0
        kind: Literal["label", "sentence"] = "label" if alone and lead["colon"] else "sentence"
        if bare(answer):
            yield Statement(kind, answer, "\n".join([line[end:], *said[at + 1 :]]), at, alone)
        elif end == len(line) and said[at + 1 :] and not _LEAD.search(said[at + 1]):
            yield Statement("sentence", said[at + 1], "\n".join(said[at + 2 :]), at + 1, False)


def _unasserted(line: str, lead: re.Match[str]) -> bool:
    return not lead["opens"] and bool(_UNASSERTED.search(line[: lead.start()][-80:]))


def _in_boxes(said: list[str], at: int) -> Iterator[Statement]:
    line = said[at]
    for box in boxes(line):
        before, rest = bare(line[: box.start][-80:]), line[box.end :]
        if _UNASSERTED.search(" ".join(before.split()[-2:])):
            yield Statement("box", "", "", at, False)
            continue
        # "2 or \boxed{3}" offers two answers. "2^k = 8, or k = \boxed{3}" says one thing twice.
        if (other := _OR_ELSE.search(f"{before} ".replace("= ", "="))) and (
            not other[3] or other[1] in (None, other[3])
        ):
            yield Statement("box", other[2], "", at, False)
        percent = _PERCENT_SIGN.match(rest)
        after = "\n".join([rest[percent.end() if percent else 0 :], *said[at + 1 :]])
        yield Statement("box", box.content + "%" * bool(percent), after, at, not before)
