"""Tables of people's games: a row for each, with its lights and its actions as letters."""

import re
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from curiogym.envs.core.cohorts import by_person, misnamed, read_rows, replay_table
from curiogym.envs.observe_or_bet.rules import LOOK
from curiogym.errors import InputError
from curiogym.files import FileRow, FileTable

COLUMNS = ("lights", "actions")
IDENTIFIERS = ("person", "participant")
CONDITIONS = ("static", "changing")
MOVES = {"a": 1, "b": -1, "o": LOOK}


class PlayedGame(NamedTuple):
    number: int  # from 1
    lights: tuple[int, ...]
    moves: tuple[int, ...]


def read_games(
    table: FileTable, turns: int
) -> tuple[dict[str, dict[str, list[PlayedGame]]], list[str]]:
    """Each group's games for each person, in order; and notes on what was left out."""
    has_conditions = "condition" in table.header
    for _, cells in () if has_conditions else islice(table.lines(), 1):
        for name, cell in zip(table.names, cells, strict=True):
            if cell.lower() in (*CONDITIONS, "dynamic"):  # the source's word for changing
                raise misnamed(table, name, "condition")

    def is_static(row: FileRow) -> bool:
        return not has_conditions or row.one_of("condition", CONDITIONS) == "static"

    every = read_rows(
        table,
        [*COLUMNS, *IDENTIFIERS, "points"],
        ["condition", "game"],
        trials_in=lambda row: turns if is_static(row) else 1,
    )
    rows, notes = list(filter(is_static, every)), list(table.sheet.notes)
    if not rows:
        raise InputError(f"{table.sheet.path} has no game whose condition is static")
    if dropped := len(every) - len(rows):
        notes.append(f"Left out {dropped:,} games in which the usual colour could change.")
    groups = by_person(rows, table, IDENTIFIERS)
    return {
        group: {name: _games_of(name, own, turns) for name, own in people.items()}
        for group, people in groups.items()
    }, notes


def read_sequences(path: Path, turns: int) -> list[tuple[int, ...]]:
    """The different sequences of lights that people met."""
    groups = read_games(replay_table(path, COLUMNS, "games"), turns)[0].values()
    return sorted({game.lights for people in groups for own in people.values() for game in own})


def _games_of(name: str, rows: list[FileRow], turns: int) -> list[PlayedGame]:
    games: dict[int, PlayedGame] = {}
    for row in rows:
        lights, moves = _letters(row, "lights", "ab", turns), _letters(row, "actions", "abo", turns)
        game = PlayedGame(row.whole("game", 1, 10_000) or 1, lights, moves)
        if games.setdefault(game.number, game) is not game:
            raise InputError(
                f"{row.place}: game {game.number} of {name!r} is there twice; "
                "number each person's games from 1, in a column named game"
            )
        points = sum(move * light for move, light in zip(moves, lights, strict=True))
        stated = row.key("points").replace("−", "-") if row.given("points") else str(points)
        if not re.fullmatch(rf"\+?{points}([.,]0+)?", stated):
            raise InputError(
                f"{row.place}: points is {stated!r:.40}, but its bets come to {points}"
            )
    return [games[number] for number in sorted(games)]


def _letters(row: FileRow, column: str, letters: str, turns: int) -> tuple[int, ...]:
    text = row.key(column)
    if odd := set(text) - set(letters):
        raise InputError(f"{row.place}: {column} has {min(odd)!r}; write only {', '.join(letters)}")
    if len(text) != turns:
        raise InputError(
            f"{row.place}: {column} has {len(text)} turns, and the study's `turns` is {turns}"
        )
    return tuple(MOVES[letter] for letter in text)
