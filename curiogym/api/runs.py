"""Playing runs, and reading their results."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from curiogym.analysis.exports import table_names, write_tables
from curiogym.analysis.report import write_report
from curiogym.analysis.results import Results
from curiogym.analysis.saved_scores import save_scores
from curiogym.envs.core.registry import study_class
from curiogym.envs.core.study import Study
from curiogym.errors import InputError, RunStoppedError, require_extra
from curiogym.sims.config import ConfigSource, resolve_config
from curiogym.sims.describing import describe_run
from curiogym.sims.folder import RunFolder
from curiogym.sims.manifest import MANIFEST
from curiogym.sims.outputs import REPORT, require_replaceable, writing
from curiogym.sims.plan import make_plan
from curiogym.sims.progress import Progress
from curiogym.sims.reuse import EarlierRun
from curiogym.sims.runner import play_missing

Folder = str | os.PathLike[str]


def run(
    config: ConfigSource = None,
    *,
    out: Folder,
    studies: Any = None,
    agents: Any = None,
    repeats: int | None = None,
    tasks: int | None = None,
    seed: int | None = None,
    concurrency: int | None = None,
    settings: Mapping[str, Any] | None = None,
    ray: str | None = None,
    reuse: Folder | None = None,
    same_policy: bool = False,
    quiet: bool = False,
) -> Results:
    """Play the episodes that `out` lacks, and write its tables and report.

    Args:
        config: a YAML file, or a dict of the same shape.
        out: the run folder. Running again with the same one resumes.
        studies: which to play: a name, a list, or a dict from name to options. By default the
            config's, or else all.
        agents: the same for agents. A policy itself can stand wherever a model's name can.
        repeats: how often to play each task.
        tasks: play only this many of each study's tasks.
        seed: the run's seed.
        concurrency: how many episodes are in flight at once.
        settings: values for dotted paths into the config, as `--set` gives.
        ray: the address of a Ray cluster to play on.
        reuse: an earlier run folder. Where an agent was asked the very same thing there, its
            stored reply is taken, and no call is made.
        same_policy: resume or reuse though your code or a server's address has changed, because it
            behaves as it did. The folder records that, and the report says so.
        quiet: show no progress.

    Returns:
        The results. Episodes that failed are in no score: see `errors` and `missing`.

    Raises:
        InputError: a name, option, file or key is wrong.
        RunStoppedError: the run cannot go on for now. What has been played is kept.
    """
    resolved = resolve_config(
        config,
        studies,
        agents,
        settings,
        repeats=repeats,
        tasks=tasks,
        seed=seed,
        concurrency=concurrency,
    )
    cells = make_plan(resolved)
    made = [study.made for study in dict.fromkeys(cell.study for cell in cells)]
    earlier = EarlierRun(Path(reuse)) if reuse else None
    if ray is not None:
        require_extra("ray", "--ray", "ray")
    with RunFolder(Path(out), describe_run(resolved, cells), same_policy) as folder:
        derived = ["report.html", *table_names(resolved.studies, resolved.audit)]
        require_replaceable(folder.path, REPORT, derived)
        try:
            with Progress(quiet) as progress:
                play_missing(resolved, cells, folder, progress, ray, earlier)
        except RunStoppedError:
            with suppress(RunStoppedError, InputError):
                report(out, studies=made)
            raise
        results = report(out, studies=made)
    results.failed, results.reused = progress.failed, progress.reused
    return results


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
