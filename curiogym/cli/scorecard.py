"""The report's headline and scorecard in a terminal, where columns would not fit side by side."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from curiogym.analysis.formats import interval, number, value_of
from curiogym.analysis.report.headline import MOST_SENTENCES, above_chance
from curiogym.analysis.scores.headline import Headline, Test, by_player, sentence_on
from curiogym.analysis.scores.scorecard import Scorecard, Standing, StudyRow, by_kind
from curiogym.analysis.scores.verdicts import ABOVE, fault_texts
from curiogym.errors import printable

MOST_LINES, MOST_CELLS, MOST_PROFILES = 36, 40, 2
WIDEST_NAME = 48
HALF_BAR = 10  # characters from chance to either end


def headline_lines(found: Sequence[Headline]) -> Iterator[Text]:
    """A sentence for each agent. Where there are few, each has its profile too."""
    players = by_player(found)
    for player, conditions in list(players.items())[:MOST_SENTENCES]:
        yield Text(printable(sentence_on(player, conditions)), "bold")
        tests = conditions[0].tests
        if len(players) <= MOST_PROFILES and len(conditions) == 1 and len(tests) > 1:
            width = max(len(test.name) for test in tests)
            yield Text(f"  {'':<{width}} {'−1':<{HALF_BAR - 3}}{'chance':<{HALF_BAR + 2}}+1", "dim")
            yield from (_bar(test, width) for test in tests)


def scorecard_lines(card: Scorecard) -> Iterator[Text]:
    """A line for each study, and for each agent and condition. If long, it has no baselines."""
    is_long = sum(1 + len(row.cells) for row in card.every_row) > MOST_LINES
    card = card.parted()[0] if is_long else card
    openings = {id(rows[0]): heading for heading, rows in by_kind(card.every_row).items()}
    order = list(card.players)
    for row in card.every_row:
        if id(row) in openings:
            yield Text(openings[id(row)], "underline")
        yield Text.assemble((printable(f"{row.name}: {row.question}"), "bold"), _levels(row))
        cells = sorted(row.cells, key=lambda cell: order.index(cell.group.player))[:MOST_CELLS]
        width = min(max((len(cell.group.label) for cell in cells), default=0), WIDEST_NAME)
        yield from (_score(cell.group.label.ljust(width), cell, row) for cell in cells)
        if more := len(row.cells) - len(cells):
            yield Text(f"  and {more:,} more, in scorecard.csv", "dim")


def _bar(test: Test, width: int) -> Text:
    """From 1 under chance to 1 over it."""

    def place(score: float) -> int:
        return HALF_BAR + round(HALF_BAR * min(max(score, -1), 1))

    own, bar = above_chance(test), [" "] * (2 * HALF_BAR + 1)
    if own.low is not None and own.high is not None:
        for at in range(place(own.low), place(own.high) + 1):
            bar[at] = "-"
    bar[HALF_BAR] = "|"
    if own.value is not None:
        bar[place(own.value)] = "o"
    words = "passed" if test.is_passed else f"not passed: {test.why_not}"
    line = f"  {test.name:<{width}} {''.join(bar)} {value_of(test.cell.estimate):>6} "
    return Text.assemble(printable(line), (words, "green" if test.is_passed else ""))


def _levels(row: StudyRow) -> str:
    levels = {name: getattr(row.measure, name) for name in ("chance", "shortcut", "heuristic")}
    said = [f"{name} {number(level)}" for name, level in levels.items() if level is not None]
    people = ", ".join(f"{name} {number(own.value)}" for name, own in row.people.items())
    said.append(f"people: {people or row.no_people}")
    return printable(f" {row.measure.name} ({'; '.join(said)})")


def _score(name: str, cell: Standing, row: StudyRow) -> Text:
    chance = row.measure.chance
    score = f"  {name} {value_of(cell.estimate):>6} {interval(cell.estimate, chance):<14} "
    remarks = "".join(f", {remark}" for remark in (*cell.doubts, cell.reason) if remark)
    is_claim = row.is_controlled and cell.verdict == ABOVE
    style = "" if not is_claim else "yellow" if cell.doubts else "green"
    faults = "".join(f", {text}" for text in fault_texts(cell.faults).values())
    people = f"; {cell.to_people}" * bool(cell.sides and cell.group.kind != "baseline")
    return Text.assemble(
        printable(score),
        (cell.words, style),
        printable(remarks),
        (faults, "red"),
        printable(people),
    )
