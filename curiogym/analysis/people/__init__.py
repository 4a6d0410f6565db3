"""People's trials as a run folder, so that they go through the same statistics as a model's."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from curiogym.analysis.people import questionnaire
from curiogym.envs import candy_tables
from curiogym.envs.candy_machine import CandyMachine
from curiogym.envs.cohorts import MAX_MEGABYTES, Cohort, Person
from curiogym.envs.study import Study
from curiogym.envs.turn import PEOPLE
from curiogym.errors import InputError, validated
from curiogym.files import parse_table, read_text
from curiogym.sims.folder import RunFolder
from curiogym.sims.manifest import describe_study, new_manifest
from curiogym.sims.plan import Variant, digest


def read_cohorts(path: Path, epsilon: float, points: int) -> list[tuple[Study, Cohort]]:
    """The groups of people in a file, whose columns say which study they took part in."""
    text = read_text(path, MAX_MEGABYTES)
    if cohorts := candy_tables.candy_cohorts(text, path):
        study = validated(CandyMachine, {"epsilon": epsilon}, "import")
        return [(study, cohort) for cohort in cohorts]
    if rows := parse_table(text, path, questionnaire.COLUMNS):
        return questionnaire.cohorts(rows, path, points)
    for study_name, columns in (
        ("candy machine", candy_tables.COLUMNS),
        ("questionnaire", questionnaire.COLUMNS),
    ):
        absent = [column for column in columns if parse_table(text, path, [column]) is None]
        if len(absent) < len(columns) / 2:
            problem = f"has no column {absent[0]!r}" if absent else "has no rows"
            raise InputError(f"{path} {problem}; the {study_name} needs {', '.join(columns)}")
    raise InputError(
        f"{path} is not a table of trials: the candy machine needs the columns "
        f"{', '.join(candy_tables.COLUMNS)}, and the questionnaire "
        f"{', '.join(questionnaire.COLUMNS)}"
    )


def write_cohorts(cohorts: Sequence[tuple[Study, Cohort]], out: Path) -> None:
    """Add the cohorts to a run folder. Importing the same ones again changes nothing."""
    for key, count in Counter(_key(*each) for each in cohorts).items():
        if count > 1:
            raise InputError(f"two files hold {key}; join them, or give each an `agent` column")
    designs = {_key(*each): _design(*each) for each in cohorts}
    players = {
        cohort.name: {"name": cohort.name, "factors": {}, "options": {"model": PEOPLE}}
        for _, cohort in cohorts
    }
    config = {
        "seed": 0,
        "studies": {each["name"]: each["options"] for each in designs.values()},
        "agents": {name: each["options"] for name, each in players.items()},
        "sweep": {},
    }
    cells = [
        {"study": _key(s, c), "agent": c.name, "tasks": s.task_count(), "repeats": len(c.people)}
        for s, c in cohorts
    ]
    with RunFolder(out, new_manifest(config, designs, players, cells)) as folder:
        for study, cohort in cohorts:
            for repeat, person in enumerate(cohort.people):
                record = _record(study, cohort, person, repeat)
                if record["id"] not in folder.done:
                    folder.episodes.append(json.dumps(record, separators=(",", ":")).encode())


def _key(study: Study, cohort: Cohort) -> str:
    return f"{study.name}[{cohort.name}]"


def _design(study: Study, cohort: Cohort) -> dict[str, Any]:
    design = describe_study(Variant(study.name, {}, study))
    design["notes"] += cohort.notes
    return design | {"imported": f"{digest(cohort.people):012x}", "published": cohort.published}


def _record(study: Study, cohort: Cohort, person: Person, repeat: int) -> dict[str, Any]:
    return {
        "id": f"{study.name}/{cohort.name}/{person.task}/{repeat}",
        "study": study.name,
        "agent": cohort.name,
        "task": person.task,
        "repeat": repeat,
        "seed": None,
        "factors": {},
        "study_variant": _key(study, cohort),
        "agent_variant": cohort.name,
        "messages": [],
        "turns": [],
        "usage": {},
        "trials": [
            {"trial": number, "participant": person.name, "invalid": 0, "truncated": 0}
            | {column: cell for column, cell in trial.items() if cell is not None}
            for number, trial in enumerate(person.trials)
        ],
        "reward": None,
    }
