"""The report's scorecard in a terminal, where its columns would not fit side by side."""

from collections.abc import Iterator

from rich.text import Text

from curiogym.analysis.formats import interval, number, value_of
from curiogym.analysis.scores.scorecard import Scorecard, Standing, StudyRow, by_kind
from curiogym.analysis.scores.verdicts import ABOVE, fault_texts
from curiogym.errors import printable

MOST_LINES = 36
WIDEST_NAME = 28


def scorecard_lines(card: Scorecard) -> Iterator[Text]:
    """A line for each study and each agent. If that is long, a study's baselines share one."""
    baselines = {name for name, group in card.players.items() if group.kind == "baseline"}
    is_long = sum(1 + len(row.cells) for row in card.every_row) > MOST_LINES
    brief = baselines if is_long and len(baselines) < len(card.players) else set()
    width = min(max((len(n) for n in card.players if n not in brief), default=0), WIDEST_NAME)
    openings = {id(rows[0]): heading for heading, rows in by_kind(card.every_row).items()}
    for row in card.every_row:
        if id(row) in openings:
            yield Text(openings[id(row)], "underline")
        yield Text.assemble((printable(f"{row.name}: {row.question}"), "bold"), _levels(row))
        cells = {name: row.cells[name] for name in card.players if name in row.cells}
        for name, cell in cells.items():
            if name not in brief:
                yield _score(name.ljust(width), cell, row)
        if values := [f"{n} {value_of(c.estimate)}" for n, c in cells.items() if n in brief]:
            yield Text(printable(f"  {', '.join(values)}"), "dim")


def _levels(row: StudyRow) -> str:
    levels = {name: getattr(row.measure, name) for name in ("chance", "shortcut", "heuristic")}
    said = [f"{name} {number(level)}" for name, level in levels.items() if level is not None]
    people = ", ".join(f"{name} {number(own.value)}" for name, own in row.people.items())
    said.append(f"people: {people or row.no_people}")
    return printable(f" {row.measure.name} ({'; '.join(said)})")


def _score(name: str, cell: Standing, row: StudyRow) -> Text:
    chance = row.measure.chance
    score = f"  {name} {value_of(cell.estimate):>6} {interval(cell.estimate, chance):<14} "
    remarks = "".join(
        f", {remark}" for remark in (*cell.doubts, cell.pooling, cell.reason) if remark
    )
    is_claim = row.is_controlled and cell.verdict == ABOVE
    style = "" if not is_claim else "yellow" if cell.doubts else "green"
    faults = "".join(f", {text}" for text in fault_texts(cell.faults).values())
    return Text.assemble(
        printable(score), (cell.verdict, style), printable(remarks), (faults, "red")
    )
