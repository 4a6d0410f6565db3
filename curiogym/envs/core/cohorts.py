"""A group of people in one study, and the checks that every table of them goes through."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

from curiogym.errors import InputError
from curiogym.files import FileRow, FileTable, Sheet, find_table, letters, read_sheets, words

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
FEWEST_PASTED = 5  # rows; fewer may be there twice by chance
# A recruiter's id or an email address shows that two of a table's people are one.
ID_NAME = re.compile(r"(prolific|worker|m?turk|sona|student|subject|participant)(p?id|code)|^pid$")
EMAIL_NAME = re.compile(r"(^|your|recipient)email")
CODE = re.compile(r"(?=.*[\d@])\S{6,}")  # which "anonymous", or the "Yes" of a consent, is not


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


def replay_table(path: Path, columns: Sequence[str], what: str) -> FileTable:
    """The table in a file that a study's option `replay` names."""
    if (table := find_table(read_sheets(path, MAX_MEGABYTES), columns)) is None:
        raise InputError(f"{path} has no {what} under {', '.join(columns)}")
    return table


def read_rows(
    table: FileTable,
    columns: Iterable[str],
    optional: Sequence[str] = (),
    ignored: Collection[str] = (),
    trials_in: Callable[[FileRow], int] = lambda row: 1,
) -> list[FileRow]:
    """A table's rows, with `columns`, any of `optional`, and what `by_person` needs.

    An optional column under another name would go unread and change a score, so it is refused,
    unless that name is among the `ignored`. Reading stops at the row that passes the limit.
    """
    names = [name for name in table.header if name not in ignored]
    for column in (*optional, *(() if "agent" in names else ("group",))):
        if name := lookalike(names, column):
            raise misnamed(table, name, column)
    rows, trials = [], 0
    for row in table.rows({*columns, *optional, *GROUP_COLUMNS, *outside_ids(names)}):
        check_limit("trials", trials := trials + trials_in(row), table.sheet.path)
        rows.append(row)
    if not rows:
        raise InputError(f"{table.sheet.path} has a header and no rows")
    refuse_copy(rows, [row.cells for row in rows])
    return rows


def refuse_copy(rows: Sequence[FileRow], contents: Sequence[object]) -> None:
    """A table that was pasted under itself would double its trials, or its people."""
    half = len(rows) // 2
    shifts = (shift for shift in (*range(1, FEWEST_PASTED), half) if shift <= half)
    period = next((shift for shift in shifts if contents[shift:] == contents[:-shift]), 0)
    if period >= FEWEST_PASTED:
        raise InputError(f"{rows[half].place}: from here on, the rows above are there again")


def outside_ids(header: Iterable[str]) -> list[str]:
    return [n for n in header if ID_NAME.search(letters(n)) or EMAIL_NAME.search(letters(n))]


def lookalike(header: Sequence[str], column: str) -> str | None:
    """A name that may be meant as an absent `column`: misspelt, cut short, or with words added."""
    if column in header:
        return None
    for name in header:
        parts = re.findall(r"[^\W\d]+", words(name))
        short = "".join(parts)
        for meant in (letters(column), *OTHER_NAMES.get(column, ())) if len(parts) <= 3 else ():
            if (
                (len(short) > 3 and meant.startswith(short))
                or re.fullmatch(f"(is|was|age|chose)?{meant}(id|name|machine)?", short)
                or get_close_matches(meant, [p for p in parts if p[0] == meant[0]], 1, 0.8)
            ):
                return name
    return None


def misnamed(table: FileTable, name: str, column: str) -> InputError:
    return InputError(
        f"{table.place}: the column {name!r} looks like {column!r}; "
        f"name it {column} to have it read, or else delete it"
    )


def by_person(
    rows: Iterable[FileRow],
    table: FileTable,
    identifiers: Sequence[str],
    once: Collection[str] = (),
) -> dict[str, dict[str, list[FileRow]]]:
    """Each group's rows for each person, whom the first of `identifiers` in the table names.

    In a group, no two people may share an outside id, nor two rows a value of a column in `once`.
    """
    path = table.sheet.path
    who = next((column for column in identifiers if column in table.header), None)
    if who is None:
        raise InputError(f"{path} has no column {identifiers[0]!r} to say whose each row is")
    group, *others = [column for column in GROUP_COLUMNS if column in table.header] or [""]
    if others:
        raise InputError(f"{table.place}: both agent and group name the groups; keep one")
    surely_id = {name: ID_NAME.fullmatch(letters(name)) for name in outside_ids(table.header)}
    owners: dict[tuple[str, str, str], FileRow] = {}
    groups: dict[str, dict[str, list[FileRow]]] = {}
    spelling: dict[str, str] = {}
    first: dict[tuple[str, str], str] = {}
    for row in rows:
        name = spelling.setdefault(row.key(group), row.text(group)) if group else path.stem
        people, person = groups.setdefault(name, {}), row.text(who)
        ids = list(once)
        if person not in people:
            ids += [n for n in surely_id if surely_id[n] or CODE.fullmatch(row.cells.get(n, ""))]
            _check_id(row, who, first.setdefault((name, row.key(who).lstrip("0")), person))
            check_limit("people", len(first), path)
            check_limit("groups", len(groups), path)
        for column in filter(row.given, ids):
            if owners.setdefault((name, column, row.key(column)), row) is not row:
                raise InputError(
                    f"{row.place}: {row.text(column)!r:.80} also answered further up, by the "
                    f"column {column!r:.80}; keep one, or tell them apart in a group column"
                )
        people.setdefault(person, []).append(row)
    return groups


def _check_id(row: FileRow, column: str, earlier: str) -> None:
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
