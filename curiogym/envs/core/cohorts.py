"""A group of people in one study, and what all tables of them have in common."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import islice
from typing import Any, NamedTuple

from curiogym.errors import InputError
from curiogym.files import Row, Sheet, Table, words

# These keep an import and its report within 4 GB: see benchmarks/people.py.
MAX_MEGABYTES = 100
LIMITS = {"trials": 1_000_000, "people": 100_000, "groups": 200, "items": 500}
SUMMARY_ROWS = ("mean", "average", "total", "sum", "median", "grand total")
IDENTIFIERS = ("participant", "repeat", "episode")
GROUP_COLUMNS = ("agent", "group")
OTHER_NAMES = {
    "group": ("cohort", "grp"),
    "intervened": ("intervention",),
    "prediction": ("predicted", "predict"),
}


class Person(NamedTuple):
    """One episode of one person. `game` tells several of one task apart."""

    name: str
    task: int
    trials: list[dict[str, Any]]
    game: int = 0


@dataclass
class Cohort:
    """`published` marks the people whose figures ship with the package."""

    name: str
    people: list[Person]
    notes: list[str] = field(default_factory=list)
    published: bool = False


def check_limit(what: str, count: int, where: object) -> None:
    if count > LIMITS[what]:
        raise InputError(f"{where}: over the limit of {LIMITS[what]:,} {what}; import fewer")


def require_ratings(cohorts: Sequence[Cohort], column: str, sheets: Sequence[Sheet]) -> None:
    trials = (trial for cohort in cohorts for person in cohort.people for trial in person.trials)
    if cohorts and not any(trial.get(column) for trial in trials):
        raise InputError(f"{sheets[0].path} has no rating in it; check that its ratings were saved")


def read_rows(table: Table, columns: Iterable[str]) -> list[Row]:
    """The rows of a table that has one for each trial."""
    rows = list(islice(table.rows(set(columns)), LIMITS["trials"] + 1))
    check_limit("trials", len(rows), table.sheet.path)
    if not rows:
        raise InputError(f"{table.sheet.path} has a header and no rows")
    return rows


def lookalike(header: Sequence[str], column: str) -> str | None:
    """A name that may be meant as an absent `column`: misspelt, or with a word or two added."""
    if column in header:
        return None
    for name in header:
        parts = re.findall(r"[^\W\d]+", words(name))
        for meant in (column, *OTHER_NAMES.get(column, ())) if len(parts) <= 3 else ():
            joined = re.fullmatch(f"(is|was|age|chose)?{meant}(id|name|machine)?", "".join(parts))
            if joined or get_close_matches(meant, [p for p in parts if p[0] == meant[0]], 1, 0.8):
                return name
    return None


def refuse_lookalikes(table: Table, optional: Sequence[str]) -> None:
    """An optional column under another name would be ignored, and a score would change."""
    for column in (*optional, *(() if "agent" in table.header else ("group",))):
        if name := lookalike(table.header, column):
            raise InputError(
                f"{table.place}: the column {name!r} looks like {column!r}; "
                f"name it {column} to have it read, or else delete it"
            )


def by_person(
    rows: Iterable[Row], table: Table, identifiers: Sequence[str]
) -> dict[str, dict[str, list[Row]]]:
    """Each group's rows for each person, whom the first of `identifiers` in the table names."""
    path = table.sheet.path
    who = next((column for column in identifiers if column in table.header), None)
    if who is None:
        raise InputError(f"{path} has no column {identifiers[0]!r} to say whose each row is")
    group, *others = [column for column in GROUP_COLUMNS if column in table.header] or [""]
    if others:
        raise InputError(f"{table.place}: both agent and group name the groups; keep one")
    groups: dict[str, dict[str, list[Row]]] = {}
    spelling: dict[str, str] = {}
    first: dict[tuple[str, str], str] = {}
    for row in rows:
        name = spelling.setdefault(row.key(group), row.text(group)) if group else path.stem
        people, person = groups.setdefault(name, {}), row.text(who)
        if person not in people:
            _check_id(row, who, first.setdefault((name, row.key(who).lstrip("0")), person))
            check_limit("people", len(first), path)
            check_limit("groups", len(groups), path)
        people.setdefault(person, []).append(row)
    return groups


def _check_id(row: Row, column: str, earlier: str) -> None:
    """Ids that would make one person of several, or several of one."""
    name = row.text(column)
    if not row.given(column) or re.fullmatch(r"\d[.,]\d+E\+\d+|#[A-Z/0]+[!?]|`+", name):
        raise InputError(f"{row.place}: {column} is {name!r}; give each person an id of their own")
    if name.lower().rstrip(":") in SUMMARY_ROWS:
        raise InputError(
            f"{row.place}: {name!r} looks like a summary, and no person; delete its row"
        )
    if name != earlier:
        raise InputError(
            f"{row.place}: {column} is {name!r:.80}, and {earlier!r:.80} further up; "
            "spell one person's id one way, and give two people ids that differ more"
        )
