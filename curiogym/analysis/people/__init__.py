"""People's trials as a run folder, so that they go through the same statistics as a model's."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from curiogym.analysis.studies.questionnaire import people as questionnaire
from curiogym.analysis.studies.questionnaire import survey
from curiogym.analysis.studies.questionnaire.scales import MAX_POINTS
from curiogym.envs.candy_machine import tables as candy_tables
from curiogym.envs.candy_machine.study import CandyMachine
from curiogym.envs.core.cohorts import MAX_MEGABYTES, Cohort, Person, check_limit
from curiogym.envs.core.study import Study
from curiogym.envs.core.turn import PEOPLE
from curiogym.envs.questionnaire.instrument import Item, read_key
from curiogym.errors import InputError, validated
from curiogym.files import Sheet, find_table, read_sheets
from curiogym.sims.folder import RunFolder
from curiogym.sims.manifest import describe_study, new_manifest
from curiogym.sims.plan import Variant, digest

ADDRESS = re.compile(r"\S@\S+\.\w|^\d{1,3}(\.\d{1,3}){3}$")


def read_cohorts(
    paths: Sequence[Path], epsilon: float, points: int | None = None, items: Path | None = None
) -> list[tuple[Study, Cohort]]:
    """The groups of people in some files, whose columns say which study they took part in."""
    if points is not None and points not in range(2, MAX_POINTS + 1):
        raise InputError(f"--points is {points!r}; a scale has from 2 to {MAX_POINTS}")
    key = read_key(items) if items else {}
    check_limit("items", len(key), items)
    cohorts: list[tuple[Study, Cohort]] = []
    for path in paths:
        found = _cohorts(read_sheets(path, MAX_MEGABYTES), path, epsilon, points, key)
        trials = (trial for _, cohort in found for each in cohort.people for trial in each.trials)
        if not any(trial.get("curiosity") or trial.get("answer") for trial in trials):
            raise InputError(f"{path} has no rating in it; check that its ratings were saved")
        cohorts += found
        people = [person for _, cohort in cohorts for person in cohort.people]
        check_limit("groups", len(cohorts), path)
        check_limit("people", len(people), path)
        check_limit("trials", sum(len(person.trials) for person in people), path)
    if items and all(isinstance(study, CandyMachine) for study, _ in cohorts):
        raise InputError("--items is for a questionnaire, and each file is of the candy machine")
    for _, cohort in cohorts:
        _hide_addresses(cohort)
    return cohorts


def _cohorts(
    sheets: Sequence[Sheet], path: Path, epsilon: float, points: int | None, key: dict[Item, str]
) -> list[tuple[Study, Cohort]]:
    if cohorts := candy_tables.candy_cohorts(sheets):
        study = validated(CandyMachine, {"epsilon": epsilon}, "import")
        return [(study, cohort) for cohort in cohorts]
    if table := find_table(sheets, ("item", "answer")):
        return questionnaire.cohorts(questionnaire.long_answers(table, key), points)
    if key and (answers := survey.wide_answers(sheets, key)):
        return questionnaire.cohorts(answers, points)
    for study_name, columns in (
        ("candy machine", candy_tables.COLUMNS),
        ("questionnaire", questionnaire.COLUMNS),
    ):
        headers = [{cell.lower() for cell in cells} for each in sheets for _, cells in each.head]
        header = max(headers, key=lambda names: len(names & {*columns}), default=set())
        absent = [column for column in columns if column not in header]
        if len(absent) < len(columns) / 2:
            raise InputError(
                f"{path} has no column {absent[0]!r}; the {study_name} needs {', '.join(columns)}"
            )
    if key:
        raise InputError(f"{path} has no column for any of --items; {survey.HOW_TO_MATCH}")
    raise InputError(
        f"{path} is not a table of trials: the candy machine needs the columns "
        f"{', '.join(candy_tables.COLUMNS)}, and the questionnaire "
        f"{', '.join(questionnaire.COLUMNS)}, or --items if it has a column for each item"
    )


def _hide_addresses(cohort: Cohort) -> None:
    """Run folders get published, so an id must not be a way to reach its person."""
    if any(ADDRESS.search(person.name) for person in cohort.people):
        cohort.people = [each._replace(name=str(n)) for n, each in enumerate(cohort.people, 1)]
        cohort.notes = [*cohort.notes, "Ids held email or IP addresses, so people were numbered."]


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
