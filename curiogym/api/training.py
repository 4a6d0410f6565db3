"""Making training data, and training."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from curiogym.analysis.results import Results
from curiogym.api.runs import Folder, load, run
from curiogym.errors import InputError
from curiogym.sims.config import ConfigSource, resolve_config
from curiogym.sims.folder import RECORD, stop_if_any_failed
from curiogym.sims.manifest import MANIFEST
from curiogym.sims.outputs import writing
from curiogym.sims.plan import make_plan
from curiogym.sims.progress import Progress
from curiogym.training.chats import write_chats
from curiogym.training.config import resolve_training
from curiogym.training.pipeline import evaluation_config, train_model
from curiogym.training.traces import Traces, collect, resolve_traces, teacher_runs


def traces(
    config: ConfigSource,
    *,
    out: Folder | None = None,
    settings: Mapping[str, Any] | None = None,
    same_policy: bool = False,
    quiet: bool = False,
) -> Traces:
    """Write vanilla, refined and curious thinking data. Running it again resumes."""
    resolved = resolve_traces(config, settings, out)
    runs = teacher_runs(resolved)
    for teacher in runs:
        make_plan(resolve_config(teacher))  # a misspelling stops it before any teacher is paid
    failed = sum(
        run(teacher, out=resolved.out, same_policy=same_policy, quiet=quiet).failed
        for teacher in runs
    )
    stop_if_any_failed(failed, resolved.out)
    return collect(resolved)


def train(
    config: ConfigSource,
    *,
    out: Folder | None = None,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    same_policy: bool = False,
    quiet: bool = False,
) -> Results | None:
    """Train a local model, and compare it before and after. Running it again resumes.

    The folder then loads as `hf:DIR`, and is also the run folder of the comparison, whose results
    this returns. It returns `None` if there is no evaluation, or in any process but the main one.
    """
    resolved = resolve_training(config, settings, out=out, seed=seed)
    if resolved.evaluation:
        make_plan(resolve_config(evaluation_config(resolved)))  # a misspelling stops it now
    if train_model(resolved, Progress(quiet).say, same_policy) and resolved.evaluation:
        return run(
            evaluation_config(resolved), out=resolved.out, same_policy=same_policy, quiet=quiet
        )
    return None


def export(*folders: Folder, out: Folder) -> int:
    """Write the episodes of run folders as a chat-format JSONL file, and say how many."""
    path = Path(out)
    if path.name in RECORD and (path.parent / MANIFEST).exists():
        raise InputError(f"{out} is one of the run folder's own files; choose another name")
    columns = ("id", "study", "task", "repeat", "seed", "messages", "reward")
    records = (
        (group, group.record(offset))
        for group in load(*folders).subjects
        for offset in group.episodes["offset"]
    )
    chats = (
        {"agent": group.label, **{column: record.get(column) for column in columns}}
        | {
            flag: sum(trial[flag] for trial in record["trials"])
            for flag in ("invalid", "truncated")
        }
        for group, record in records
        if record["messages"]
    )
    with writing(path.parent, f"export {path.name}") as staging:
        return write_chats(chats, staging / path.name)
