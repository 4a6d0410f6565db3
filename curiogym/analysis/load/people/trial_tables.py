"""People's trials for any study: a row for each, with the columns that its measures read."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from curiogym.analysis.base import Analysis, analysis_of
from curiogym.envs.core.checked_measures import checked_measures
from curiogym.envs.core.cohorts import IDENTIFIERS, Cohort, Person, by_person, read_rows
from curiogym.envs.core.conformance import play
from curiogym.envs.core.measure import MEANS
from curiogym.envs.core.players import by_chance
from curiogym.envs.core.script import RESERVED_COLUMNS
from curiogym.envs.core.study import Study
from curiogym.errors import InputError, unknown
from curiogym.files import FileRow, FileTable, Sheet, find_table

MOST_LABELS = 12  # a column of text with more values than this is taken to be open
NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


class Column(NamedTuple):
    """What a column holds when the study itself is played."""

    name: str
    values: set[Any]
    bounds: tuple[float, float]
    is_always_there: bool

    def read(self, row: FileRow) -> Any:
        header = self.name.lower()
        if not row.given(header):
            return None
        if any(isinstance(value, str) for value in self.values):
            spellings = {str(value).lower(): value for value in self.values}
            if row.key(header) not in spellings and len(self.values) <= MOST_LABELS:
                raise unknown(self.name, row.text(header), map(str, sorted(self.values)), row.place)
            return spellings.get(row.key(header), row.text(header))
        cell = row.text(header).replace("−", "-")
        if self.values <= {0, 1} and not NUMBER.fullmatch(cell):
            return int(row.flag(header))
        number = float(cell.replace(",", ".")) if NUMBER.fullmatch(cell) else math.nan
        low, high = self.bounds
        if THOUSANDS.fullmatch(cell) or not (math.isfinite(number) and low <= number <= high):
            within = f" from {low:g} to {high:g}" if math.isfinite(low) else ""
            raise InputError(
                f"{row.place}: {self.name} is {cell!r:.80}; write a plain number{within}, "
                "or leave it empty"
            )
        return int(number) if number.is_integer() else number


def read_trials(sheets: Sequence[Sheet], path: Path, study: Study) -> list[Cohort]:
    """Only the columns that are read are kept. A measure that lacks one has no value."""
    measures = [measure for measure in checked_measures(study) if measure.per == "trial"]
    outcomes = {measure.column for measure in measures}
    found = (find_table(sheets, [name]) for name in IDENTIFIERS)
    if (table := next(filter(None, found), None)) is None:
        raise InputError(f"{path} has no column 'participant' to say whose each row is")
    lacking = {
        measure.name: absent
        for measure in measures
        if (absent := [name for name in measure.columns if name.lower() not in table.header])
    }
    if len(lacking) == len(measures):
        name, absent = min(lacking.items(), key=lambda pair: len(pair[1]), default=("", [""]))
        raise InputError(
            f"{table.place}: no measure of {study.name} has its columns; {name} needs {absent[0]!r}"
        )
    columns = [column for column in _columns(study) if column.name.lower() in table.header]
    stimuli = {m.stimulus for m in measures if m.stimulus and m.stimulus.lower() in table.header}
    read = [*IDENTIFIERS, "task", "trial", *map(str.lower, [*stimuli, *(c.name for c in columns)])]
    notes = [*table.sheet.notes, *(f"{m} lacks its column {a[0]}." for m, a in lacking.items())]

    every_row = read_rows(table, read, ["task"] * (study.task_count() > 1))
    _refuse_ticks(every_row, columns, table)
    cohorts = []
    needed = outcomes & {column.name for column in columns if column.is_always_there}
    for group, people in by_person(every_row, table, IDENTIFIERS).items():
        cohorts.append(Cohort(group, [], notes))
        for name, rows in people.items():
            for task, own in _by_task(name, rows, study).items():
                trials = [
                    {name: row.key(name.lower()) for name in sorted(stimuli)}
                    | {column.name: column.read(row) for column in columns}
                    for row in own
                ]
                for trial in trials:
                    empty = {outcome for outcome in outcomes if trial.get(outcome) is None}
                    trial["invalid"] = int(empty == outcomes or bool(empty & needed))
                cohorts[-1].people.append(Person(name, task, trials))
    if all(trial["invalid"] for c in cohorts for person in c.people for trial in person.trials):
        raise InputError(f"{path} has no answer in it; check that its answers were saved")
    return cohorts


def _refuse_ticks(rows: Sequence[FileRow], columns: Sequence[Column], table: FileTable) -> None:
    for column in (column for column in columns if column.values == {0, 1}):
        blanks = sum(not row.cells.get(column.name.lower()) for row in rows)
        if blanks > len(rows) / 10 and {column.read(row) for row in rows} == {1, None}:
            raise InputError(
                f"{table.place}: {column.name} marks its yeses and leaves the rest empty; "
                "write 0 for a no, and NA where there is no answer"
            )


def _by_task(name: str, rows: Sequence[FileRow], study: Study) -> dict[int, list[FileRow]]:
    """A person's rows for each task, in the order of `trial` if there is one."""
    tasks: dict[int, dict[int, FileRow]] = defaultdict(dict)
    for place, row in enumerate(rows):
        task = row.whole("task", 0, study.task_count() - 1) or 0
        number = row.whole("trial", 0, 10**9 - 1) if row.given("trial") else 10**9 + place
        if tasks[task].setdefault(number or 0, row) is not row:
            raise InputError(f"{row.place}: trial {number} of {name!r} is there twice")
    return {task: [own[number] for number in sorted(own)] for task, own in tasks.items()}


def _columns(study: Study) -> list[Column]:
    values: dict[str, set[Any]] = defaultdict(set)
    bounds: dict[str, tuple[float, float]] = {}
    trials = play(study, study.curious).trials + play(study, by_chance).trials
    for measure in (side for m in checked_measures(study) if m.per == "trial" for side in m.sides):
        for name in measure.columns:
            wanted = measure.where.get(name, [])
            values[name].update(wanted if isinstance(wanted, list) else [wanted])
            values[name].update(
                t[name] for t in trials if isinstance(t.get(name), str | int | float)
            )
        if measure.equals is not None:
            values[measure.column].add(measure.equals)
        elif measure.statistic == "logit":
            bounds[measure.column] = 0, 1
        elif measure.statistic in MEANS and measure.bounds and not measure.versus:
            low, high = measure.bounds
            bounds[measure.column] = low, math.inf if high is None else high
    if analysis_of(study).derived is not Analysis.derived:  # it may read any column
        for name, value in (cell for t in trials for cell in t.items()):
            if name not in RESERVED_COLUMNS and isinstance(value, str | int | float):
                values[name].add(value)
    for name in {n for m in checked_measures(study) for n in (m.predictor, *m.covariates) if n}:
        seen = values.get(name, set())
        if len(seen) > 1 and not any(isinstance(value, str) for value in seen):
            # Far outside all that the study gives lies a code for a missing value, such as -99.
            margin = 3 * (max(seen) - min(seen))
            bounds.setdefault(name, (min(seen) - margin, max(seen) + margin))
    return [
        Column(name, own, bounds.get(name, (-math.inf, math.inf)), all(name in t for t in trials))
        for name, own in values.items()
    ]
