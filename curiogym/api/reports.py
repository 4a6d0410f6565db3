"""Reading run folders, and writing their tables and report."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from curiogym.analysis.exports import write_tables
from curiogym.analysis.report import write_report
from curiogym.analysis.results import Results
from curiogym.analysis.scores.saved_scores import save_scores
from curiogym.envs.core.registry import study_class
from curiogym.envs.core.study import Study
from curiogym.errors import InputError
from curiogym.sims.store.manifest import MANIFEST
from curiogym.sims.store.outputs import REPORT, writing

Folder = str | os.PathLike[str]


def load(*folders: Folder, epsilon: float | None = None, studies: Sequence[Any] = ()) -> Results:
    """The results in one or more run folders. It writes nothing.

    Args:
        epsilon: the intervention rate that the candy machine's observer assumes.
        studies: your own studies, as `run` takes them, if their analysis has code of your own.
            A run folder never runs code by itself.
    """
    return _load(folders, given(epsilon=epsilon), studies)


def report(
    *folders: Folder,
    out: Folder | None = None,
    epsilon: float | None = None,
    bayes: bool = False,
    draws: int = 1_000,
    studies: Sequence[Any] = (),
) -> Results:
    """Write the tables and report of some run folders: into `out`, or a single one into itself.

    `bayes` adds the candy machine's ordinal model, with `draws` in each chain. It takes minutes.
    The rest is as for `load`.
    """
    if out is None and len(folders) > 1:
        raise InputError("several folders need --out, a folder for their joint report")
    results = _load(folders, given(epsilon=epsilon, bayes=draws if bayes else None), studies)
    target = Path(out or folders[0])
    is_own = {Path(folder).resolve() for folder in folders} == {target.resolve()}
    if (target / MANIFEST).exists() and not is_own:
        raise InputError(f"{target} is a run folder with a report of its own; choose another --out")
    if bayes and not any("bayes" in group.analysis.takes for group in results.groups):
        raise InputError("--bayes needs a study with such a model, and none was played")
    with writing(target, REPORT) as staging:
        write_tables(results, staging)
        write_report(results, staging)
        if is_own:
            save_scores(results.groups, staging)
    return results


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _load(folders: Sequence[Folder], options: dict[str, Any], studies: Any) -> Results:
    if not folders:
        raise InputError("name at least one run folder")
    listed = studies if isinstance(studies, list | tuple) else [studies]
    found = [study if isinstance(study, Study) else study_class(study) for study in listed]
    return Results([Path(folder) for folder in folders], options, found)
