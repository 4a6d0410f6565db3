"""Tables of people's fishing trials, in the layout of Molinaro et al."""

import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from curiogym.envs.core.cohorts import (
    by_person,
    check_limit,
    read_rows,
    replay_table,
)
from curiogym.envs.fishing.ponds import CHANCES, ITEMS, LIT, WORTHS, Pond, pond_of
from curiogym.errors import InputError
from curiogym.files import FileRow, FileTable

COLUMNS = (
    *("subject_id", "age_in_years", "condition", "info_choice", "catch_trials_score"),
    *("items_countl", "items_countr", "agency_probl", "agency_probr"),
)
OPTIONAL = ("items_count_flashl", "items_count_flashr", "trial_number")
AUTHORS_BANDS = ("age_group", "age_group_coded")  # ours come from the ages
KINDS = ("FishSmall", "FishBig", "CanSmall", "CanBig", "Seaweed")
BANDS = {
    "ages 4-5": 4,
    "ages 6-7": 6,
    "ages 8-9": 8,
    "ages 10-12": 10,
    "ages 13-17": 13,
    "adults": 18,
}


class Look(NamedTuple):
    """One trial. `lit` has what the torch would show in each pond, if the table says."""

    ponds: tuple[Pond, ...]
    lit: tuple[tuple[int, ...] | None, ...]
    looked_right: bool | None


class Angler(NamedTuple):
    name: str
    band: str
    looks: list[Look]


def read_anglers(tables: Sequence[FileTable]) -> tuple[list[Angler], list[str]]:
    """Those who passed both catch trials, without those trials; and notes on who was left out."""
    anglers, source, excluded, trials = [], dict[str, FileTable](), 0, 0
    for table in tables:
        rows = read_rows(table, COLUMNS, OPTIONAL, ignored=AUTHORS_BANDS)
        check_limit("trials", trials := trials + len(rows), table.sheet.path)
        groups = by_person(rows, table, COLUMNS[:1])
        if len(groups) > 1:
            raise InputError(
                f"{table.sheet.path} is grouped by age, so it can have no other groups"
            )
        for name, rows in next(iter(groups.values())).items():
            if (other := source.setdefault(name, table)) is not table:
                raise InputError(f"{rows[0].place}: {name!r} is in {other.sheet.path} too")
            if _same_in_all(rows, "catch_trials_score", 0, 100) < 100:
                excluded += 1
            else:
                anglers.append(_angler(name, rows))
    if not any(look.looked_right is not None for angler in anglers for look in angler.looks):
        raise InputError(
            f"{tables[0].sheet.path} has no choice by anyone who passed the catch trials"
        )
    notes = [note for table in tables for note in table.sheet.notes]
    notes += [f"Excluded {excluded} in all, who failed a catch trial."] * bool(excluded)
    return sorted(anglers, key=lambda angler: (BANDS[angler.band], angler.name)), notes


def read_replay(paths: Sequence[Path]) -> list[Angler]:
    tables = [replay_table(path, COLUMNS, "trials") for path in paths]
    return [angler for angler in read_anglers(tables)[0] if angler.looks]


def _angler(name: str, rows: Sequence[FileRow]) -> Angler:
    age = _same_in_all(rows, "age_in_years", min(BANDS.values()), 120)
    numbered: dict[int, FileRow] = {}
    for place, row in enumerate(
        row for row in rows if not row.key("condition").startswith("catch")
    ):
        number = row.whole("trial_number", 0, 10**6) if row.given("trial_number") else -place - 1
        if numbered.setdefault(number or 0, row) is not row:
            raise InputError(f"{row.place}: trial {number} of {name!r} is there twice")
    band = max((band for band in BANDS if BANDS[band] <= age), key=BANDS.__getitem__)
    return Angler(name, band, [_look(numbered[number]) for number in sorted(numbered, key=abs)])


def _same_in_all(rows: Sequence[FileRow], column: str, low: int, high: int) -> int:
    first = rows[0].whole(column, low, high)
    for row in rows:
        if (value := row.whole(column, low, high)) is None or value != first:
            raise InputError(f"{row.place}: write one person's {column} alike in all their rows")
    return first or 0


def _look(row: FileRow) -> Look:
    ponds, lit = [], []
    for side in "lr":
        if (chance := row.key(f"agency_prob{side}")) not in map(str, CHANCES):
            raise InputError(
                f"{row.place}: agency_prob{side} is {chance!r:.40}; write 0, 50 or 100"
            )
        ponds.append(pond_of(*_contents(row, f"items_count{side}", ITEMS, 4), int(chance)))
        flash = f"items_count_flash{side}"
        lit.append(_contents(row, flash, LIT, 0)[0] if row.given(flash) else None)
    choice = row.whole("info_choice", 0, 1)
    return Look(tuple(ponds), tuple(lit), None if choice is None else bool(choice))


def _contents(
    row: FileRow, column: str, size: int, most_hidden: int
) -> tuple[tuple[int, ...], int]:
    counts = _counts(row.text(column))
    if counts is None or sum(counts) != size or counts[-1] > most_hidden:
        raise InputError(
            f"{row.place}: {column} is {row.text(column)!r:.80}; write JSON with counts of "
            f"{', '.join(KINDS)} that come to {size}, with at most {most_hidden} of the last"
        )
    worths = (worth for worth, count in zip(WORTHS, counts, strict=False) for _ in range(count))
    return tuple(worths), counts[-1]


@lru_cache(maxsize=4096)
def _counts(text: str) -> tuple[int, ...] | None:
    try:
        counts = tuple(json.loads(text)[kind] for kind in KINDS)
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    return counts if all(type(count) is int and count >= 0 for count in counts) else None
