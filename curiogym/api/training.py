"""Making training data, and training."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from curiogym.analysis.results import Results
from curiogym.api.reports import Folder, load
from curiogym.api.runs import run
from curiogym.errors import InputError, require_extra
from curiogym.sims.config.plan import make_plan
from curiogym.sims.config.run_config import ConfigSource, resolve_config
from curiogym.sims.run.progress import Progress
from curiogym.sims.store.folder import RECORD, stop_if_any_failed
from curiogym.sims.store.manifest import MANIFEST
from curiogym.sims.store.outputs import writing
from curiogym.training.chats import write_chats
from curiogym.training.config import TrainingConfig, resolve_training
from curiogym.training.exporting import chat_of
from curiogym.training.pipeline import check_training, evaluation_config, train_model
from curiogym.training.traces import Traces, collect, resolve_traces, teacher_runs
from curiogym.training.transfer import resolve_transfer, testing_config, trainings_of, write_design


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
    evaluate = partial(_held_out_scores, resolved)
    if train_model(resolved, Progress(quiet).say, same_policy, evaluate) and resolved.evaluation:
        return run(
            evaluation_config(resolved), out=resolved.out, same_policy=same_policy, quiet=quiet
        )
    return None


def _held_out_scores(config: TrainingConfig, model: Any, tokenizer: Any) -> pd.DataFrame:
    """The evaluation's run, by the model as it is now. Only its scores are kept."""
    agents = {"now": {**config.agent, "loaded": (model, tokenizer)}}
    with TemporaryDirectory() as folder:
        results = run(evaluation_config(config) | {"agents": agents}, out=folder, quiet=True)
        rows = [
            (
                group.study + group.label.removeprefix("now"),
                name,
                group.measures[name] is group.primary,
                *score.estimate.numbers[:3],
            )
            for group in results.subjects
            for name, score in group.scores.items()
        ]
    return pd.DataFrame(rows, columns=["study", "measure", "primary", "value", "low", "high"])


def dry_train(
    config: ConfigSource,
    *,
    out: Folder | None = None,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    gpus: int | None = None,
    same_policy: bool = False,
) -> pd.DataFrame:
    """A table of the steps, episodes and memory of each stage that `train` would run.

    It builds every TRL config, loads no model, downloads nothing and writes nothing. `gpus` is how
    many to plan for: by default, this machine's.
    """
    return _planned(resolve_training(config, settings, out=out, seed=seed), gpus, same_policy)


def transfer(
    config: ConfigSource,
    *,
    out: Folder | None = None,
    settings: Mapping[str, Any] | None = None,
    same_policy: bool = False,
    quiet: bool = False,
) -> Results | None:
    """Train each arm with each seed, and test every model on every study. Running it again resumes.

    `Results.transfer` has the changes. Any process but the main one gets `None`.
    """
    resolved, say = resolve_transfer(config, settings, out), Progress(quiet).say
    trainings = list(trainings_of(resolved))
    testing = testing_config(resolved, trainings)
    make_plan(resolve_config(testing))
    for training in {training.arm: training for training in trainings}.values():
        check_training(training.config)  # a mistake in the last arm stops it before the first
    is_main = True
    for training in trainings:
        say(f"{training.name}:")
        is_main = train_model(training.config, say, same_policy)
    if not is_main:
        return None
    write_design(resolved.out, trainings)
    return run(testing, out=resolved.out, same_policy=same_policy, quiet=quiet)


def dry_transfer(
    config: ConfigSource,
    *,
    out: Folder | None = None,
    settings: Mapping[str, Any] | None = None,
    gpus: int | None = None,
    same_policy: bool = False,
) -> pd.DataFrame:
    """As `dry_train`, for each training of a transfer experiment and for its tests."""
    resolved = resolve_transfer(config, settings, out)
    trainings = list(trainings_of(resolved))
    plans = [_planned(training.config, gpus, same_policy) for training in trainings]
    for plan, training in zip(plans, trainings, strict=True):
        plan["stage"] = f"{training.name}: " + plan["stage"]
    episodes = sum(c.size for c in make_plan(resolve_config(testing_config(resolved, trainings))))
    tests = pd.DataFrame([{"stage": "evaluation", "steps": 0, "episodes": episodes, "note": ""}])
    return pd.concat([*plans, tests], ignore_index=True)


def _planned(config: TrainingConfig, gpus: int | None, same_policy: bool) -> pd.DataFrame:
    require_extra("train", "training", "trl", "peft", "datasets")
    from curiogym.training.planning import plan_training

    return pd.DataFrame(plan_training(config, gpus, same_policy)).astype(
        {"steps": "Int64", "episodes": "Int64"}
    )


def export(
    *folders: Folder, out: Folder, labels_only: bool = False, unreadable: bool = False
) -> int:
    """Write the episodes of run folders as a chat-format JSONL file, and say how many.

    Args:
        labels_only: write each choice as its prefix and label, whatever else the reply said.
        unreadable: keep the replies that could not be read.
    """
    path = Path(out)
    if path.name in RECORD and (path.parent / MANIFEST).exists():
        raise InputError(f"{out} is one of the run folder's own files; choose another name")
    columns = ("id", "study", "task", "repeat", "seed", "reward")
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
        | {"messages": messages}
        for group, record in records
        if (messages := chat_of(record, labels_only, unreadable))
    )
    with writing(path.parent, f"export {path.name}") as staging:
        return write_chats(chats, staging / path.name)
