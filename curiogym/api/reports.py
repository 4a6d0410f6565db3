"""Reading run folders, and writing their tables and report."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from curiogym.analysis.base import analysis_of
from curiogym.analysis.exports import write_tables
from curiogym.analysis.options import Option, declared
from curiogym.analysis.report import write_report
from curiogym.analysis.results import Results
from curiogym.analysis.scores.saved_scores import save_scores
from curiogym.envs.core.registry import study_class
from curiogym.envs.core.study import Study
from curiogym.errors import InputError, unknown
from curiogym.sims.store.manifest import MANIFEST
from curiogym.sims.store.outputs import REPORT, writing

Folder = str | os.PathLike[str]


def load(*folders: Folder, studies: Sequence[Any] = (), **options: Any) -> Results:
    """The results in one or more run folders. It writes nothing.

    Args:
        studies: your own studies, as `run` takes them, if their analysis has code of your own.
            A run folder never runs code by itself.
        options: those that the studies' analyses declare. docs/analysis.md lists ours.
    """
    return _load("load", folders, studies, options)


def report(
    *folders: Folder, out: Folder | None = None, studies: Sequence[Any] = (), **options: Any
) -> Results:
    """Write the tables and report of some run folders: into `out`, or a single one into itself.

    `studies` are as for `load`, and `options` are those that `curiogym report --help` lists.
    """
    if out is None and len(folders) > 1:
        raise InputError("several folders need `out=`, a folder for their joint report")
    results = _load("report", folders, studies, options)
    target = Path(out or folders[0])
    is_own = {Path(folder).resolve() for folder in folders} == {target.resolve()}
    if (target / MANIFEST).exists() and not is_own:
        raise InputError(
            f"{target} is a run folder with a report of its own; choose another `out=`"
        )
    taken = {name for group in results.groups for name in group.analysis.takes}
    for name, option in options_of("report", studies).items():
        if option.needs and options.get(name) and name not in taken:
            raise InputError(f"`{name}=` needs {option.needs}, and none was played")
    with writing(target, REPORT) as staging:
        write_tables(results, staging)
        write_report(results, staging)
        if is_own:
            save_scores(results.groups, staging)
    return results


def options_of(command: str, studies: Any) -> dict[str, Option]:
    """Those of the built-in analyses, and of the user's own `studies`."""
    return declared(command, map(analysis_of, _found(studies)))


def given(command: str, studies: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that have a value. Some analysis must have declared each for the command."""
    known = options_of(command, studies)
    for name, value in options.items():
        if name not in known:
            raise unknown("option", name, known, f"{command}, for our studies and those named")
        least = known[name].least
        if least is not None and isinstance(value, int | float) and value < least:
            raise InputError(f"{name} must be at least {least:g}, not {value}")
    return {name: value for name, value in options.items() if value is not None}


def paths_of(folders: Sequence[Folder]) -> list[Path]:
    for folder in (own for own in folders if not isinstance(own, str | os.PathLike)):
        raise InputError(
            f"give each run folder's path as an argument of its own, not a {type(folder).__name__}"
        )
    return [Path(folder) for folder in folders]


def _load(command: str, folders: Sequence[Folder], studies: Any, options: Any) -> Results:
    if not folders:
        raise InputError("name at least one run folder")
    found = _found(studies)
    return Results(paths_of(folders), given(command, found, options), found)


def _found(studies: Any) -> list[Study | type[Study]]:
    listed = studies if isinstance(studies, list | tuple) else [studies]
    return [study if isinstance(study, Study) else study_class(study) for study in listed]
