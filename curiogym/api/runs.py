"""Playing runs."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from curiogym.analysis.exports import table_names
from curiogym.analysis.results import Results
from curiogym.analysis.scores.running import running_score
from curiogym.api.reports import Folder, report
from curiogym.errors import InputError, RunStoppedError, require_extra
from curiogym.sims.config.plan import make_plan
from curiogym.sims.config.run_config import ConfigSource, resolve_config
from curiogym.sims.run.latest import LatestScore
from curiogym.sims.run.progress import Progress
from curiogym.sims.run.runner import play_missing
from curiogym.sims.store.describing import describe_run
from curiogym.sims.store.folder import RunFolder
from curiogym.sims.store.outputs import REPORT, require_replaceable
from curiogym.sims.store.reuse import EarlierRun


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
            config's, or else the battery.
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
        require_extra("ray", "`ray=`", "ray")
    with RunFolder(Path(out), describe_run(resolved, cells), same_policy) as folder:
        derived = ["report.html", *table_names(resolved.studies, resolved.audit)]
        require_replaceable(folder.path, REPORT, derived)
        try:
            with Progress(quiet, LatestScore(folder.path, running_score)) as progress:
                play_missing(resolved, cells, folder, progress, ray, earlier)
        except RunStoppedError:
            with suppress(RunStoppedError, InputError):
                report(out, studies=made)
            raise
        results = report(out, studies=made)
    results.failed, results.reused = progress.failed, progress.reused
    return results
