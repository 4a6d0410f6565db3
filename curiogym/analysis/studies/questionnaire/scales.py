"""Which scale answers were given on, and which of its points each one is."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations
from typing import NamedTuple

from curiogym.envs.questionnaire.instrument import Item
from curiogym.envs.questionnaire.study import Questionnaire
from curiogym.errors import InputError
from curiogym.files import MISSING, FileTable, words

DEFAULT_POINTS, MAX_POINTS = 7, 11
MANY_ANSWERS = 50
# 4, 4.0, LimeSurvey's A4 and AO04, "4 - Agree" and "Agree (4)". "4-Mar" is a date, and no label.
NUMBERED = [
    re.compile(r"(?:\+|AO?)?(?P<point>-?[0-9]{1,9})(?:[.,]0{1,2})?(?P<label>)"),
    re.compile(r"\(?(?P<point>-?[0-9]{1,2})[\s.):=–-]+\(?(?P<label>[^\W\d]\D{4,})"),
    re.compile(r"(?P<label>[^\W\d]\D{3,}?)\s*\((?P<point>-?[0-9]{1,2})\)"),
]
NO_ANSWER = re.compile(r"know|applicable|prefer not|no answer|no opinion|refuse|skip")
SYNONYMS = {
    r"^(neither (dis)?agree n?or (dis)?agree|undecided)$": "neutral",
    r"^((dis)?agree) (strongly|somewhat|slightly)$": r"\3 \1",
}
WEAKER = ("", "somewhat ", "slightly ")  # than "strongly", and each than the one before
AGREEMENT = [
    [
        *(f"{degree}disagree" for degree in degrees),
        *middle,
        *(f"{degree}agree" for degree in degrees[::-1]),
    ]
    for degrees in [
        ("strongly ", *some) for count in (1, 2) for some in combinations(WEAKER, count)
    ]
    for middle in ((), ("neutral",))
]
DESCRIBING = (
    *("Does not describe me at all", "Barely describes me", "Somewhat describes me", "Neutral"),
    *("Generally describes me", "Mostly describes me", "Completely describes me"),
)


@dataclass
class Answers:
    """A table's answers as written: for each group and person, the cell of each item's index."""

    table: FileTable
    form: list[Item]
    groups: dict[str, dict[str, dict[int, str]]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    first_seen: dict[str, str] = field(default_factory=dict)

    def seen(self, cell: str, place: str, column: str) -> str:
        """Remember where each different answer first is, for a message about it."""
        if cell not in self.first_seen and cell.lower() not in MISSING:
            self.first_seen[cell] = f"{place}: {column} is {cell!r:.80}"
            if not is_answer(cell):
                raise InputError(
                    f"{self.first_seen[cell]}; write its point on the scale as a whole number, "
                    "or leave it empty"
                )
        return cell


class Scale(NamedTuple):
    points: int
    numbers: dict[str, int]
    note: str


def is_answer(cell: str) -> bool:
    return _numbered(cell) is not None or any(_label(cell) in scale for scale in _worded_scales())


def read_scale(answers: Answers, points: int | None) -> Scale:
    """The scale of `points`, if the answers fit it. Without, 1 to 7, if they settle that."""
    path, seen = answers.table.sheet.path, answers.first_seen
    if not seen:
        raise InputError(f"{path} has no rating in it; check that its ratings were saved")
    in_words = [cell for cell in seen if _numbered(cell) is None]
    if 0 < len(in_words) < len(seen):
        raise InputError(f"{seen[in_words[0]]}, and other answers are numbers; write its number")
    numbers = _from_words(answers, points) if in_words else _from_numbers(answers, points)
    low, high = min(numbers.values()), max(numbers.values())
    if points is None:
        if (low, high) != (1, DEFAULT_POINTS):
            raise InputError(
                f"{path}: the answers run from {low} to {high}, which leaves the length of their "
                "scale open; give it in `points=`"
            )
        _refuse_a_shorter_part(answers, numbers)
    top = points or DEFAULT_POINTS
    source = "as `points=` says" if points else "taken from the answers"
    chosen = "" if (low, high) == (1, top) else f" The answers run only from {low} to {high}."
    return Scale(top, numbers, f"The scale is 1 to {top}, {source}.{chosen}")


def _numbered(cell: str) -> re.Match[str] | None:
    match = next(filter(None, (pattern.fullmatch(cell) for pattern in NUMBERED)), None)
    return None if match is None or NO_ANSWER.search(words(match["label"])) else match


def _label(cell: str) -> str:
    label = words(cell)
    for pattern, usual in SYNONYMS.items():
        label = re.sub(pattern, usual, label)
    return label


@cache
def _worded_scales() -> list[list[str]]:
    """The scales whose words we know the order of: agreement, the 5DCR's, and our own forms'."""
    own = [Questionnaire(wording=name).phrases["anchors"] for name in Questionnaire.wordings]
    return AGREEMENT + [[_label(anchor) for anchor in scale] for scale in (DESCRIBING, *own)]


def _from_numbers(answers: Answers, points: int | None) -> dict[str, int]:
    numbers: dict[str, int] = {}
    labels: dict[int, tuple[str, str]] = {}
    for cell, where in answers.first_seen.items():
        match = _numbered(cell)
        assert match
        numbers[cell] = point = int(match["point"])
        if point < 1:
            raise InputError(
                f"{where}, and a scale starts at 1; shift every answer so that it does, "
                "or empty the cell if this marks no answer"
            )
        if point > (points or MAX_POINTS):
            raise InputError(
                f"{where}, above {f'`points={points}`' if points else 'any scale'}; "
                "recode it, or empty the cell if this marks no answer"
            )
        label = _label(match["label"])
        earlier, first = labels.setdefault(point, (label, cell))
        if label != earlier:
            raise InputError(f"{where}, and {first!r:.80} further up; give each point one label")
    for scale in _worded_scales():
        known = [labels[point] for point in sorted(labels) if labels[point][0] in scale]
        if len(known) > 1 and scale.index(known[0][0]) > scale.index(known[-1][0]):
            raise InputError(
                f"{answers.first_seen[known[0][1]]}, so the scale runs backwards; "
                "recode the answers so that agreement rises with the number"
            )
    return numbers


def _from_words(answers: Answers, points: int | None) -> dict[str, int]:
    labels = {cell: _label(cell) for cell in answers.first_seen}
    fitting = [scale for scale in _worded_scales() if set(labels.values()) <= set(scale)]
    lengths = sorted({len(scale) for scale in fitting})
    where = f"{answers.table.sheet.path}: the words of the answers"
    if not fitting:
        raise InputError(f"{where} come from different scales; write their numbers")
    fits = f"fit a scale of {' or '.join(map(str, lengths))} points"
    if points is None and lengths != [DEFAULT_POINTS]:
        raise InputError(f"{where} {fits}; give its length in `points=`")
    scales = [scale for scale in fitting if len(scale) == (points or DEFAULT_POINTS)]
    if not scales:
        raise InputError(
            f"{where} {fits}, not `points={points}`; mend that, or write their numbers"
        )
    for cell, label in labels.items():
        if len(places := sorted({scale.index(label) + 1 for scale in scales})) > 1:
            raise InputError(
                f"{answers.first_seen[cell]}, which may be point {places[0]} or {places[1]}, since "
                "nobody chose the words beside it; write the answers' numbers"
            )
    return {cell: scales[0].index(label) + 1 for cell, label in labels.items()}


def _refuse_a_shorter_part(answers: Answers, numbers: dict[str, int]) -> None:
    """A 7 may be a slip or a code in a file of 1 to 5, or belong to another group or subscale."""
    parts: dict[str, Counter[int]] = defaultdict(Counter)
    for group, people in answers.groups.items():
        cells = Counter(cell for person in people.values() for cell in person.items())
        for (index, cell), count in cells.items():
            for part in (f"group {group!r}", f"subscale {answers.form[index].subscale!r}"):
                if cell in numbers:
                    parts[part][numbers[cell]] += count
    for part, counts in parts.items():
        if counts.total() >= MANY_ANSWERS and len(counts) > 3 and DEFAULT_POINTS - 1 not in counts:
            raise InputError(
                f"{answers.table.sheet.path}: none of the {counts.total():,} answers of {part} is "
                f"{DEFAULT_POINTS - 1}, which leaves the length of its scale open; give it in "
                "`points=`, and import different scales apart"
            )
