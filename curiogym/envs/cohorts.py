"""A group of people in one study, and what all tables of them have in common."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from curiogym.errors import InputError
from curiogym.files import Row

MAX_MEGABYTES = 200


class Person(NamedTuple):
    name: str
    task: int
    trials: list[dict[str, Any]]


@dataclass
class Cohort:
    """`published` marks the people whose figures ship with the package."""

    name: str
    people: list[Person]
    notes: list[str] = field(default_factory=list)
    published: bool = False


def by_person(
    rows: Sequence[Row], path: Path, identifiers: Sequence[str]
) -> dict[str, dict[str, list[Row]]]:
    """Each group's rows for each person, whom the first of `identifiers` in the table names."""
    header = rows[0].cells
    who = next((column for column in identifiers if column in header), None)
    if who is None:
        raise InputError(f"{path} has no column {identifiers[0]!r} to say whose each row is")
    group = next((column for column in ("agent", "group") if column in header), None)
    groups: dict[str, dict[str, list[Row]]] = {}
    spelling: dict[str, str] = {}
    for row in rows:
        name = spelling.setdefault(row.key(group), row.text(group)) if group else path.stem
        people = groups.setdefault(name, {})
        people.setdefault(row.text(who), []).append(row)
    return groups
