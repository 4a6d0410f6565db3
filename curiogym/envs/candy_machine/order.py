"""The order of a person's candy-machine trials, on which the observer's beliefs depend."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from curiogym.errors import InputError
from curiogym.files import FileRow, letters, words

NUMBER = r"(n|num|number|no|nr|index|idx|order|count)?"
TRIAL = re.compile(f"(n|num|no|nr)?trial{NUMBER}")
STEPS = r"trial|trail|order|round|step|seq(uence)?|pull|turn|attempt"
# A column with one of these names is an order, whatever it holds.
ORDER = re.compile(f"(n|num|no|nr|presentation)?({STEPS}){NUMBER}")
# With a part of these in its name, it is one if no two trials share a value.
COUNTER = re.compile(f"{STEPS}|index|idx|position")
CLOCK = re.compile(r"time|date|onset|clock|created|block")  # several trials may share a value
DURATION = re.compile(r"\brt\b|react|response ?time|decision|choice|rating|latency|duration")
SITTING = re.compile(r"\b(session|game|wave|visit)")
SORTED_BY_CHANCE = 1e-9
SHORTEST_COPY = 8  # trials: fewer could repeat by chance
FIX = "number each person's trials in a column named trial"


def order_column(rows: Sequence[FileRow], header: Sequence[str]) -> str | None:
    """The column that numbers the trials: `trial`, or else a spelling such as `trial_num`."""
    names = [name for name in header if TRIAL.fullmatch(letters(name))]
    names.sort(key=lambda name: name != "trial")
    return next((name for name in names if any(row.given(name) for row in rows)), None)


def in_order(name: str, rows: Sequence[FileRow], column: str | None) -> list[FileRow]:
    """A person's pulls in order, and then their other rows."""
    if column is None:
        return list(rows)
    numbered: dict[int, FileRow] = {}
    for row in _pulls(rows):
        number = row.whole(column, 0, 999_999_999)
        if number is None or numbered.setdefault(number, row) is not row:
            problem = "is empty" if number is None else f"{number} of {name!r} is there twice"
            raise InputError(f"{row.place}: {column} {problem}; {FIX}")
    return [numbered[n] for n in sorted(numbered)] + [r for r in rows if not r.given("candy")]


def check_order(people: Sequence[list[FileRow]], column: str | None, unread: Sequence[str]) -> None:
    """Refuse an order that the table itself puts in doubt. One stated in `trial` never is."""
    if column == "trial":
        return
    games = [pulls for rows in people if len(pulls := _pulls(rows)) > 1]
    for other in (name for name in unread if column is None or ORDER.fullmatch(letters(name))):
        if row := _out_of_order(games, other):
            raise InputError(
                f"{row.place}: {other} is {row.cells[other]!r:.80}, which does not follow the "
                f"order of {column or 'the rows'}; {FIX}"
            )
    if column is None:
        _refuse_copies(games)
        _refuse_sittings(games, [name for name in unread if SITTING.search(words(name))])
        for other in ("candy", "curiosity"):
            if _is_sorted_by(games, other):
                raise InputError(
                    f"{games[0][0].place}: the rows are sorted by {other}, not as played; {FIX}"
                )


def order_notes(people: Sequence[list[FileRow]], column: str | None) -> list[str]:
    if column is None:
        return ["The table has no trial column, so its rows were taken to be in the order played."]
    notes = [] if column == "trial" else [f"The trials were ordered by the column {column}."]
    numbers = ({_number(row.cells.get(column, "")) for row in rows} for rows in people)
    known = ([row for row in own if row is not None] for own in numbers)
    if gaps := sum(max(own) - min(own) >= len(own) for own in known if own):
        notes.append(
            f"Trial numbers have gaps for {gaps:,} of {len(people):,} people. "
            "The observer sees only the trials in the table."
        )
    return notes


def _pulls(rows: Sequence[FileRow]) -> list[FileRow]:
    return [row for row in rows if row.given("candy")]


def _out_of_order(games: Sequence[list[FileRow]], column: str) -> FileRow | None:
    """The first row to go backwards or to be unreadable, in a column that looks like an order."""
    name = "" if DURATION.search(words(column)) else column
    is_order = ORDER.fullmatch(letters(column))
    backwards = None
    for pulls in games:
        rows = [row for row in pulls if re.search(r"\d", row.cells.get(column, ""))]
        if is_order and not rows and len({row.cells.get(column) for row in pulls}) > 1:
            return next(row for row in pulls if column in row.cells)
        ranks = [_rank(row.cells[column]) for row in rows]
        if not is_order and not CLOCK.search(name):
            counts = all(len(rank) == 1 and rank[0] % 1 == 0 for rank in ranks)
            counts = counts and all(b[0] - a[0] == 1 for a, b in pairwise(sorted(ranks)))
            if len(set(ranks)) < len(ranks) or not (COUNTER.search(name) or counts):
                return None
        steps = zip(rows[1:], pairwise(ranks), strict=True)
        backwards = backwards or next((row for row, (a, b) in steps if b < a), None)
    return backwards


def _rank(cell: str) -> tuple[float, ...]:
    """Sorts numbers, labels such as T10, and dates and times."""
    number = _number(cell)
    return tuple(map(float, re.findall(r"\d+", cell))) if number is None else (number,)


def _number(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if re.fullmatch(r"[+-]?\d+([.,]\d+)?", cell) else None


def _refuse_copies(games: Sequence[list[FileRow]]) -> None:
    """Without trial numbers to clash, a file that was joined to itself would double each game."""
    for pulls in games:
        cells, half = [row.cells for row in pulls], len(pulls) // 2
        varied = len({tuple(cell.values()) for cell in cells}) > 2
        if half >= SHORTEST_COPY and varied and cells[:half] == cells[half:]:
            raise InputError(
                f"{pulls[half].place}: from here, one person's trials are there a second time; "
                f"delete the copy, or {FIX}"
            )


def _refuse_sittings(games: Sequence[list[FileRow]], columns: Sequence[str]) -> None:
    """Without trial numbers to clash, two games under one id would be read as one."""
    for column in columns:
        for pulls in games:
            values = [row.cells.get(column) for row in pulls]
            changes = [n for n in range(1, len(pulls)) if values[n] != values[n - 1]]
            if changes and len(changes) < len(pulls) / 2:
                raise InputError(
                    f"{pulls[changes[0]].place}: {column} changes within one person's trials; "
                    f"give each game its own id, or {FIX}"
                )


def _is_sorted_by(games: Sequence[list[FileRow]], column: str) -> bool:
    """Whether every machine's values rise, or all fall, more often than chance could explain."""
    runs: dict[tuple[int, str], list[str]] = {}
    for game, pulls in enumerate(games):
        for row in (row for row in pulls if row.given(column)):
            runs.setdefault((game, row.key("machine")), []).append(row.key(column))
    if not any(
        all(run == sorted(run, reverse=falling) for run in runs.values())
        for falling in (False, True)
    ):
        return False
    log_chance = sum(
        sum(math.lgamma(ties + 1) for ties in Counter(run).values()) - math.lgamma(len(run) + 1)
        for run in runs.values()
    )
    return log_chance < math.log(SORTED_BY_CHANCE)
