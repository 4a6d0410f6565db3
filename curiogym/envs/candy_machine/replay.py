"""People's games, to show an agent the very choices and outcomes that they saw."""

from pathlib import Path
from typing import Any, NamedTuple

from curiogym.envs.candy_machine.tables import COLUMNS, candy_cohorts
from curiogym.envs.core.cohorts import MAX_MEGABYTES
from curiogym.errors import InputError
from curiogym.files import read_sheets

Pull = dict[str, Any]


class Replay(NamedTuple):
    games: list[list[Pull]]
    notes: list[str]


def read_replay(path: Path) -> Replay:
    cohorts = candy_cohorts(read_sheets(path, MAX_MEGABYTES))
    games = [
        _game(pulls, f"{cohort.name}/{number}")  # a person's own id stays out of the run folder
        for cohort in cohorts
        for number, person in enumerate(cohort.people, 1)
        if (pulls := [trial for trial in person.trials if "candy" in trial])
    ]
    if not games:
        raise InputError(f"{path} has no trials under {', '.join(COLUMNS)}")
    return Replay(games, list(dict.fromkeys(note for cohort in cohorts for note in cohort.notes)))


def better_machine(pulls: list[Pull]) -> str | None:
    """The better machine, if a person's table says."""
    known = next((pull for pull in pulls if "better" in pull), None)
    return None if known is None else "AB"[(known["machine"] == "A") != known["better"]]


def _game(pulls: list[Pull], person: str) -> list[Pull]:
    """Machines with other names, such as left and right, become A and B."""
    names = sorted({pull["machine"] for pull in pulls})
    labels = dict(zip(names, names if set(names) <= {"A", "B"} else "AB", strict=False))
    return [{**pull, "machine": labels[pull["machine"]], "person": person} for pull in pulls]
