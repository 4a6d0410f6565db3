"""From people's files to a run folder."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from curiogym.analysis.base import Analysis, analysis_of
from curiogym.analysis.load.people.published import people_digest
from curiogym.analysis.load.people.trial_tables import read_trials
from curiogym.analysis.options import declared
from curiogym.envs import BUILT_IN
from curiogym.envs.core.cohorts import MAX_MEGABYTES, Cohort, check_limit
from curiogym.envs.core.registry import study_class
from curiogym.envs.core.study import Study
from curiogym.envs.core.turn import PEOPLE
from curiogym.errors import InputError
from curiogym.files import FileTable, Sheet, find_table, read_sheets
from curiogym.redaction import Redactor
from curiogym.sims.config.plan import Variant
from curiogym.sims.store.describing import describe_study
from curiogym.sims.store.folder import RunFolder
from curiogym.sims.store.manifest import AgentSpec, CellSpec, Manifest
from curiogym.sims.store.records import Identity, Play, encode

SERIAL = re.compile(r"(?:[a-z]?|(?P<stem>[a-z_ -]+))\d{1,5}([.,]0+)?|[a-z]", re.IGNORECASE)
Cohorts = list[tuple[Study, Cohort]]
Analyses = Mapping[str, type[Analysis]]


def read_cohorts(paths: Sequence[Path], study: Study | None, options: Mapping[str, Any]) -> Cohorts:
    """The groups of people in some files. With no `study`, a file's columns say which it is."""
    kinds = [type(study)] if study else map(study_class, sorted(BUILT_IN))
    analyses = {kind.name: analysis_of(kind) for kind in kinds}
    cohorts: Cohorts = []
    to_join: dict[str, list[FileTable]] = {}
    for path in paths:
        sheets = read_sheets(path, MAX_MEGABYTES)
        tables = [
            (name, table)
            for name, analysis in analyses.items()
            for columns in analysis.people_tables
            if (table := find_table(sheets, columns))
        ]
        for name, table in tables:
            to_join.setdefault(name, []).append(table)
        if not tables:
            cohorts += _anonymous(_read_file(path, sheets, study, analyses, options))
            _check_limits(cohorts, path)
    for name, own in to_join.items():
        made = study or study_class(name)()
        joined = analyses[name].join_people(own, made)
        cohorts += _anonymous([(made, cohort) for cohort in joined])
        _check_limits(cohorts, own[-1].sheet.path)
    for option in options.keys() - {o for s, _ in cohorts for o in analyses[s.name].takes}:
        raise InputError(f"--{option} is not for {cohorts[0][0].name}, which these files are of")
    return cohorts


def _read_file(
    path: Path,
    sheets: Sequence[Sheet],
    study: Study | None,
    analyses: Analyses,
    options: Mapping[str, Any],
) -> Cohorts:
    own = (analysis.read_people(sheets, options) for analysis in analyses.values())
    found: Cohorts = next(filter(None, own), [])
    if found and study and type(study).name not in BUILT_IN:  # a subclass keeps its own name
        return [(study, cohort) for _, cohort in found]
    if found:
        return found
    _refuse_near_miss(sheets, analyses)
    if study is None:
        needs = (f"{name} needs {', '.join(columns)}" for name, columns in _layouts(analyses))
        hints = (f", or `{name}=` if {o.when}" for name, o in declared("import").items() if o.when)
        raise InputError(
            f"{path} is not a table of trials that says its study: {'; '.join(needs)}. "
            f"Give `study=` for any other{''.join(hints)}"
        )
    return [(study, cohort) for cohort in read_trials(sheets, path, study)]


def _check_limits(cohorts: Cohorts, path: Path) -> None:
    people = [person for _, cohort in cohorts for person in cohort.people]
    check_limit("groups", len(cohorts), path)
    check_limit("people", len(people), path)
    check_limit("trials", sum(len(person.trials) for person in people), path)


def _layouts(analyses: Analyses) -> Iterator[tuple[str, Sequence[str]]]:
    for name, analysis in analyses.items():
        yield from ((name, c) for c in (analysis.people_columns, *analysis.people_tables) if c)


def _refuse_near_miss(sheets: Sequence[Sheet], analyses: Analyses) -> None:
    headers = [{cell.lower() for cell in cells} for sheet in sheets for _, cells in sheet.head]
    for name, columns in _layouts(analyses):
        header = max(headers, key=lambda names: len(names & {*columns}), default=set())
        absent = [column for column in columns if column not in header]
        if 0 < len(absent) < len(columns) / 2:
            raise InputError(
                f"{sheets[0].path} has no column {absent[0]!r}; {name} needs {', '.join(columns)}"
            )


def _anonymous(cohorts: Cohorts) -> Cohorts:
    """Run folders get published, so ids stay only if they are serial numbers, like 7 or sub-07."""
    names = dict.fromkeys(person.name for _, cohort in cohorts for person in cohort.people)
    serials = [match["stem"] for match in map(SERIAL.fullmatch, names) if match]
    if len(serials) < len(names) or len(set(serials)) > 1:
        numbers = {name: str(number) for number, name in enumerate(names, 1)}
        for _, cohort in cohorts:
            cohort.people = [person._replace(name=numbers[person.name]) for person in cohort.people]
            cohort.notes = [*cohort.notes, "Ids could tell who took part, so people were numbered."]
    return cohorts


def write_cohorts(cohorts: Cohorts, out: Path) -> None:
    """Add the cohorts to a run folder. Importing the same ones again changes nothing."""
    keys = [f"{study.name}[{cohort.name}]" for study, cohort in cohorts]
    for key in (key for key, count in Counter(keys).items() if count > 1):
        raise InputError(f"two files hold {key}; join them, or give each an `agent` column")
    manifest = Manifest(config={}, studies={}, agents={}, cells=[])
    for key, (study, cohort) in zip(keys, cohorts, strict=True):
        spec = manifest.studies[key] = describe_study(Variant(study.name, {}, study), {})
        spec.notes += cohort.notes
        spec.imported, spec.published = people_digest(cohort), cohort.published
        manifest.agents[cohort.name] = AgentSpec(name=cohort.name, options={"model": PEOPLE})
        sizes = {"tasks": study.task_count(), "repeats": len(cohort.people)}
        manifest.cells.append(CellSpec(study=key, agent=cohort.name, **sizes))
    manifest.config = {
        "seed": 0,
        "studies": {spec.name: spec.options for spec in manifest.studies.values()},
        "agents": {name: spec.options for name, spec in manifest.agents.items()},
        "sweep": {},
    }
    with RunFolder(out, manifest) as folder:
        for key, (study, cohort) in zip(keys, cohorts, strict=True):
            _write_people(folder, key, study.name, cohort)


def _write_people(folder: RunFolder, key: str, study: str, cohort: Cohort) -> None:
    """A person is a repeat, with an episode for each task that they did."""
    repeats, redact = dict[str, int](), Redactor()
    for person in cohort.people:
        repeat = repeats.setdefault(person.name, len(repeats))
        identity = Identity(
            id=f"{study}/{cohort.name}/{person.task}/{repeat}"
            + f"/{person.game}" * bool(person.game),
            study=study,
            agent=cohort.name,
            task=person.task,
            repeat=repeat,
            seed=None,
            factors={},
            study_variant=key,
            agent_variant=cohort.name,
        )
        trials = [
            {"trial": number, "participant": person.name, "invalid": 0, "truncated": 0}
            | {column: cell for column, cell in trial.items() if cell is not None}
            for number, trial in enumerate(person.trials)
        ]
        if identity["id"] not in folder.done:
            play = Play(messages=[], turns=[], usage={}, trials=trials, reward=None)
            folder.episodes.append(encode(identity, play, redact))
