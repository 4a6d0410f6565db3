"""People's trials as a run folder, so that they go through the same statistics as a model's."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from curiogym.analysis.people import candy, questionnaire
from curiogym.analysis.people.cohort import Cohort, Person
from curiogym.envs.turn import PEOPLE
from curiogym.errors import InputError
from curiogym.files import parse_table, read_text
from curiogym.sims.folder import RunFolder
from curiogym.sims.manifest import describe_study, new_manifest
from curiogym.sims.plan import Variant, digest

MAX_MEGABYTES = 200


def read_cohorts(path: Path, epsilon: float, points: int) -> list[Cohort]:
    """The groups of people in a file, whose columns say which study they took part in."""
    text = read_text(path, MAX_MEGABYTES)
    if rows := parse_table(text, path, candy.AUTHORS_COLUMNS):
        return [candy.authors_cohort(rows, path, epsilon)]
    if rows := parse_table(text, path, candy.COLUMNS):
        return candy.cohorts(rows, path, epsilon)
    if rows := parse_table(text, path, questionnaire.COLUMNS):
        return questionnaire.cohorts(rows, path, points)
    raise InputError(
        f"{path} has no rows under a header that can be imported. The candy machine needs the "
        f"columns participant, {', '.join(candy.COLUMNS)}; the questionnaire needs participant, "
        f"{', '.join(questionnaire.COLUMNS)}, reversed"
    )


def write_cohorts(cohorts: Sequence[Cohort], out: Path) -> None:
    """Add the cohorts to a run folder. Importing the same ones again changes nothing."""
    for key, count in Counter(cohort.key for cohort in cohorts).items():
        if count > 1:
            raise InputError(f"two files hold {key}; join them, or give each an `agent` column")
    designs = {cohort.key: _design(cohort) for cohort in cohorts}
    players = {
        cohort.name: {"name": cohort.name, "factors": {}, "options": {"model": PEOPLE}}
        for cohort in cohorts
    }
    config = {
        "seed": 0,
        "studies": {each["name"]: each["options"] for each in designs.values()},
        "agents": {name: each["options"] for name, each in players.items()},
        "sweep": {},
    }
    cells = [
        {"study": c.key, "agent": c.name, "tasks": c.study.task_count(), "repeats": len(c.people)}
        for c in cohorts
    ]
    with RunFolder(out, new_manifest(config, designs, players, cells)) as folder:
        for cohort in cohorts:
            for repeat, person in enumerate(cohort.people):
                record = _record(cohort, person, repeat)
                if record["id"] not in folder.done:
                    folder.episodes.append(json.dumps(record, separators=(",", ":")).encode())


def _design(cohort: Cohort) -> dict[str, Any]:
    design = describe_study(Variant(cohort.study.name, {}, cohort.study))
    design["notes"] += cohort.notes
    return design | {"imported": f"{digest(cohort.people):012x}", "published": cohort.published}


def _record(cohort: Cohort, person: Person, repeat: int) -> dict[str, Any]:
    return {
        "id": f"{cohort.study.name}/{cohort.name}/{person.task}/{repeat}",
        "study": cohort.study.name,
        "agent": cohort.name,
        "task": person.task,
        "repeat": repeat,
        "seed": None,
        "factors": {},
        "study_variant": cohort.key,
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
