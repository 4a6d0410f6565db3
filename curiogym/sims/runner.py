"""Playing a plan's missing episodes into a run folder, several at a time."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Hashable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from curiogym.agents.base import Resources
from curiogym.agents.baselines import is_baseline
from curiogym.agents.threads import run_blocking
from curiogym.errors import InputError, RunStoppedError
from curiogym.sims.budget import Budget
from curiogym.sims.config import Config
from curiogym.sims.describing import note_state_after_play
from curiogym.sims.folder import RunFolder
from curiogym.sims.jobs import AgentPool, Outcome, PlayJob
from curiogym.sims.ledger import Ledger
from curiogym.sims.plan import Cell, Job, missing_jobs
from curiogym.sims.progress import Progress
from curiogym.sims.records import decode
from curiogym.sims.reuse import EarlierRun, Views

Place = Callable[[Config, Sequence[Cell], Progress, Ledger], AbstractAsyncContextManager[PlayJob]]


def play_missing(
    config: Config,
    cells: Sequence[Cell],
    folder: RunFolder,
    progress: Progress,
    ray: str | None,
    earlier: EarlierRun | None = None,
) -> None:
    """Play every episode of `cells` that the folder lacks: here, or on the Ray cluster named.

    The replies of an `earlier` run are reused where they can be.
    """
    if folder.done:
        progress.say(f"{folder.path} already has {len(folder.done):,} episodes, which are kept.")
    for factor, values in folder.manifest.config["sweep"].items():
        if not values and not config.audit:
            progress.say(f"No study or agent here takes {factor}, so it is not swept.")
    if earlier:
        earlier.match(cells, folder.manifest, folder.same_policy, progress.say)
    run = _Run(config, folder, progress, earlier)
    if ray is not None:
        from curiogym.sims.cluster import joined, on_cluster

        with joined(ray):
            run_blocking(run.play(cells, on_cluster))
        return
    try:
        run_blocking(run.play(cells, _in_this_process))
    finally:
        note_state_after_play(folder.manifest, cells)
        with suppress(RunStoppedError):  # a full disk has been reported already
            folder.write_manifest()


@dataclass
class _Run:
    config: Config
    folder: RunFolder
    progress: Progress
    earlier: EarlierRun | None

    async def play(self, cells: Sequence[Cell], place: Place) -> None:
        config, done, progress = self.config, self.folder.done, self.progress
        budget = Budget(config, self.folder)
        for title, stage in _stages(cells).items():
            missing = {cell: sum(job.id not in done for job in cell.jobs()) for cell in stage}
            for cell in (cell for cell in stage if missing[cell] % cell.life):
                raise InputError(
                    f"{self.folder.path} has only part of a life of {cell.agent.key} in "
                    f"{cell.study.key}; delete that life's lines from episodes.jsonl"
                )
            stage = [cell for cell in stage if missing[cell]]
            if not stage:
                continue
            progress.open_stage(title, sum(missing.values()))
            async with place(config, stage, progress, self.folder.ledger) as play:
                progress.start_clock()
                jobs = missing_jobs(stage, done)
                workers = min(config.concurrency, sum(missing.values()))
                await _all([self._work(play, jobs, budget) for _ in range(workers)])

    async def _work(self, play: PlayJob, jobs: Iterator[Job], budget: Budget) -> None:
        folder = self.folder
        for job in jobs:
            if budget:
                await budget.admit(job.cell)
            outcome, attempt = await play(job, self.earlier.views(job) if self.earlier else {})
            (folder.episodes if outcome.error is None else folder.errors).append(outcome.line)
            folder.ledger.settle(attempt)
            if budget:
                budget.settle(job.cell, [*map(decode, outcome.line.splitlines())])
            self.progress.finished(outcome)
            await asyncio.sleep(0)  # a scripted episode never waits, and Ctrl-C must get its turn


@asynccontextmanager
async def _in_this_process(
    config: Config, cells: Sequence[Cell], progress: Progress, ledger: Ledger
) -> AsyncIterator[PlayJob]:
    async def play(job: Job, stored: Views) -> tuple[Outcome, Hashable]:
        return await agents.play(job, partial(ledger.update, job, job.cell.names), stored), job

    async with Resources(progress.retrying, config.requests_per_minute) as resources:
        agents = AgentPool()
        await agents.seat(cells, resources)
        yield play


def _stages(cells: Sequence[Cell]) -> dict[str, list[Cell]]:
    """Baselines, then servers and users' policies, then one local model at a time."""
    stages: dict[str, list[Cell]] = {"baselines": [], "agents": []}
    for cell in cells:
        model = cell.agent.made.model
        title = "baselines" if is_baseline(model) else "agents"
        stages.setdefault(model if model.startswith("hf:") else title, []).append(cell)
    return stages


async def _all(workers: list[Coroutine[Any, Any, None]]) -> None:
    """Run workers until all are done or one fails, and raise that one's error alone."""
    try:
        async with asyncio.TaskGroup() as group:
            for worker in workers:
                group.create_task(worker)
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
