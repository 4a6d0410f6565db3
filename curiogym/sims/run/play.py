"""One episode with a person as the subject, set up as a run folder's own episodes were."""

import asyncio
import random
from collections.abc import Mapping
from contextlib import closing, nullcontext
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from curiogym.agents.base import Resources
from curiogym.agents.person import PersonAgent
from curiogym.envs.core.registry import study_class
from curiogym.errors import InputError, RunStoppedError
from curiogym.sims.config.dotted import head
from curiogym.sims.config.plan import Cell, Job, Variant, make_plan
from curiogym.sims.config.run_config import resolve_config
from curiogym.sims.run.jobs import AgentPool, Outcome
from curiogym.sims.store.describing import describe_run
from curiogym.sims.store.folder import RunFolder
from curiogym.sims.store.manifest import MANIFEST, read_manifest
from curiogym.sims.store.records import Episode, decode


def play_as_person(
    study: str,
    name: str,
    out: Path | None,
    task: int | None,
    seed: int | None,
    settings: Mapping[str, Any],
) -> Episode:
    """Play, add the episode to `out` if there is one, and give its record."""
    base = _config_of(out, study) if out else {"seed": random.randrange(2**31)}
    config = resolve_config(base, [study], ["first"], settings, seed=seed)
    cell = replace(random.choice(make_plan(config)), agent=Variant(name, {}, PersonAgent()))
    with RunFolder(out, describe_run(config, [cell])) if out else nullcontext() as folder:
        job = _next_job(cell, task, folder.done if folder else set())
        # Not `asyncio.run`, whose Ctrl-C handler cannot interrupt a wait for the keyboard.
        with closing(asyncio.new_event_loop()) as loop:
            outcome = loop.run_until_complete(_play(job))
        if outcome.error is not None:
            raise RunStoppedError(f"the episode failed: {outcome.error}")
        if folder:
            folder.episodes.append(outcome.line)
    return decode(outcome.line)


def _config_of(out: Path, study: str) -> dict[str, Any]:
    """The folder's seed and its options for the study, so that the person plays the same game."""
    if not (out / MANIFEST).exists():
        return {}
    manifest, kind = read_manifest(out), study_class(study)
    config = manifest.config
    partners = [agent for spec in manifest.studies.values() for agent in spec.partners.values()]
    return {
        "seed": config["seed"],
        "agents": {a.name: a.options | a.operational for a in partners if a.name != a.model},
        "studies": {study: config["studies"].get(kind.name, {}) | {"source": study}},
        "sweep": {
            key: values for key, values in config["sweep"].items() if head(key) in kind.model_fields
        },
    }


def _next_job(cell: Cell, task: int | None, done: set[str]) -> Job:
    """By default the task is drawn, since its number could give a hidden answer away."""
    if task is not None and not 0 <= task < (tasks := cell.study.made.task_count()):
        raise InputError(f"{cell.study.name} has tasks 0 to {tasks - 1}, not {task}")
    order = random.sample(range(cell.tasks), cell.tasks) if task is None else [task]
    jobs = (Job(cell, index, repeat) for repeat in count() for index in order)
    return next(job for job in jobs if job.id not in done)


async def _play(job: Job) -> Outcome:
    async with Resources() as resources:
        agents = AgentPool()
        await agents.seat([job.cell], resources)
        return await agents.play(job)
