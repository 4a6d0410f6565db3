"""The problems of one split. No training problem is ever a test problem."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from curiogym.envs.reasoning.layouts import is_latex, to_problem
from curiogym.envs.reasoning.odd_rows import OddRowError, OddRows
from curiogym.envs.reasoning.problem import Problem, digest
from curiogym.envs.reasoning.puzzles import OPTIONS, puzzles
from curiogym.envs.reasoning.separators import Separators
from curiogym.envs.reasoning.sources import has_semicolons, is_file, read_rows, stamp
from curiogym.errors import InputError

SAME_SIGNS = str.maketrans("−–×÷", "--*/")
LATEX_STYLE = re.compile(r"\\(?:left|right|displaystyle|text|mathrm|[dt](?=frac))")
NOT_CONTENT = re.compile(r"-(?!\s*\d)|[^\w+*/^<>=-]+|_")


class Selection(NamedTuple):
    """The study's options that decide which problems it plays."""

    data: str | None
    train_data: str | None
    holdout: float | None
    split: str
    sample: int | None
    difficulty: int


class ProblemSet(NamedTuple):
    problems: tuple[Problem, ...]
    notes: tuple[str, ...]
    digest: str


def load(selection: Selection) -> ProblemSet:
    """Cached for as long as the files stay as they are."""
    return _load(selection, stamp(selection.data or ""), stamp(selection.train_data or ""))


def fingerprint(question: str) -> str:
    """Equal for questions that differ only in case, spacing, punctuation or accents."""
    folded = unicodedata.normalize("NFKD", question).casefold().translate(SAME_SIGNS)
    return digest(NOT_CONTENT.sub("", LATEX_STYLE.sub("", folded)))


@lru_cache(maxsize=8)
def _load(selection: Selection, *_stamps: object) -> ProblemSet:
    problems: Sequence[Problem]
    if selection.data is None:
        problems = puzzles(selection.difficulty, selection.split)
        notes = [
            f"The problems are generated puzzles of difficulty {selection.difficulty}, not the "
            f"paper's data. Chance is 1 in {OPTIONS}."
        ]
    else:
        problems, notes = _from_data(selection.data, selection)
    if not problems:
        raise InputError(f"no problem is left for the {selection.split} split. {' '.join(notes)}")
    if selection.sample is not None and selection.sample < len(problems):
        notes.append(f"A fixed sample of {selection.sample:,} of {len(problems):,} is played.")
        problems = sorted(problems, key=lambda problem: problem.id)[: selection.sample]
    contents = digest([digest(problem.id, problem.solution) for problem in problems])
    return ProblemSet(tuple(problems), tuple(notes), contents)


def _from_data(data: str, selection: Selection) -> tuple[Sequence[Problem], list[str]]:
    testing = selection.split == "test"
    if (share := selection.holdout) is not None:
        pool, note = _read(data, "train")
        kept = [entry for entry in pool if _is_held_out(entry, share) == testing]
        return kept, [note, f"With holdout {share:g}, {len(kept):,} are for {selection.split}."]
    if not testing and selection.train_data is None and is_file(data):
        raise InputError(
            f"every row of {data} is a test problem; to train, name other problems with "
            "train_data, or set holdout to the share to keep for testing"
        )
    test, note = _read(data, "test")
    if testing:
        return test, [note]
    pool, note = _read(selection.train_data or data, "train")
    tested = {fingerprint(problem.question) for problem in test}
    kept = [problem for problem in pool if fingerprint(problem.question) not in tested]
    return kept, [note, f"Left out because the test set has them too: {len(pool) - len(kept):,}."]


def _is_held_out(problem: Problem, share: float) -> bool:
    """Decided by the question alone, so editing other rows never moves it to the other side."""
    return int(fingerprint(problem.question), 16) < share * 16**16


def _read(source: str, hub_split: str) -> tuple[tuple[Problem, ...], str]:
    return _read_once(source, "" if is_file(source) else hub_split, stamp(source))


@lru_cache(maxsize=4)
def _read_once(source: str, hub_split: str, _stamp: object) -> tuple[tuple[Problem, ...], str]:
    found, notes = _usable(source, hub_split)
    problems = []
    copies: Counter[str] = Counter()
    for problem in found:
        copies[problem.id] += 1
        copy = copies[problem.id]
        problems.append(problem if copy == 1 else replace(problem, id=f"{problem.id}-{copy}"))
    name = f"{source} ({hub_split})" if hub_split else source
    if repeated := len(problems) - len(copies):
        notes.append(f"Exact repeats of another row, kept: {repeated:,}.")
    return tuple(problems), " ".join([f"Problems in {name}: {len(problems):,}.", *notes])


def _usable(source: str, hub_split: str) -> tuple[list[Problem], list[str]]:
    """The rows that make a problem, and notes on the others."""
    found: list[tuple[str, Problem, bool]] = []
    odd, rows, empty = OddRows(), 0, []
    for place, row in read_rows(source, hub_split):
        rows += 1
        try:
            if problem := to_problem(row):
                found.append((place, problem, is_latex(row)))
            else:
                empty.append(place)
        except OddRowError as error:
            odd.add(place, error)

    semicolons = has_semicolons(source)
    separators = Separators((row.answer for _, row, _ in found if not row.options), semicolons)
    problems = []
    for place, problem, latex in found:
        try:
            if not problem.options and (semicolons or not latex):
                separators.check(problem.answer)
            problems.append(problem)
        except OddRowError as error:
            odd.add(place, error)

    odd.require_few(rows)
    notes = odd.notes()
    if empty:
        notes.append(
            f"Rows dropped for want of a question or a usable answer: {len(empty):,}. "
            f"The first is at {empty[0]}."
        )
    return problems, notes
