"""Playing a plan's missing episodes into a run folder, several at a time."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Coroutine, Hashable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

from curiogym.agents.base import Resources
from curiogym.agents.baselines import is_baseline
from curiogym.agents.lanes import ALONE, Lanes
from curiogym.agents.threads import run_blocking
from curiogym.errors import InputError, RunStoppedError
from curiogym.sims.bills import Tab
from curiogym.sims.budget import Budget
from curiogym.sims.config import Config
from curiogym.sims.describing import note_state_after_play
from curiogym.sims.folder import RunFolder
from curiogym.sims.jobs import AgentPool, Outcome, Place
from curiogym.sims.plan import Cell, Job, missing_jobs
from curiogym.sims.progress import Progress
from curiogym.sims.reuse import EarlierRun, Views

Opener = Callable[[Config, Sequence[Cell], Progress, Budget], AbstractAsyncContextManager[Place]]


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
    run = _Run(config, folder, progress, earlier, Budget(config, folder))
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
    budget: Budget

    async def play(self, cells: Sequence[Cell], opener: Opener) -> None:
        config, done, progress = self.config, self.folder.done, self.progress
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
            async with opener(config, stage, progress, self.budget) as place:
                progress.start_clock()
                await _all(list(self._workers(stage, place)))

    def _workers(self, cells: Sequence[Cell], place: Place) -> Iterator[Coroutine[Any, Any, None]]:
        """Each lane has only as many as it has room for, so that its queue holds up no other."""
        lanes, queues = Lanes(), defaultdict(list)
        lanes.add(*(lane for cell in cells for lane in cell.lanes()))
        for cell in cells:
            queues[lanes.needed(*cell.lanes())].append(cell)
        in_flight = asyncio.Semaphore(most := self.config.concurrency)
        for needed, own in queues.items():
            jobs, is_alone = missing_jobs(own, self.folder.done), ALONE in needed and most > 1
            for _ in range(min([most, *(int(lane.width) * place.processes for lane in needed)])):
                yield self._work(place, jobs, in_flight, is_alone)

    async def _work(
        self, place: Place, jobs: Iterator[Job], in_flight: asyncio.Semaphore, is_alone: bool
    ) -> None:
        folder = self.folder
        for job in jobs:
            async with in_flight:
                await self.budget.admit(job.cell)
                stored, started = self.earlier.views(job) if self.earlier else {}, time.monotonic()
                outcome, attempt = await place.play(job, stored)
                (folder.episodes if outcome.error is None else folder.errors).append(outcome.line)
                self.budget.settle(attempt, job.cell, outcome)
            if is_alone:
                self.progress.played_alone(job.cell, time.monotonic() - started)
            self.progress.finished(outcome)
            await asyncio.sleep(0)  # a scripted episode never waits, and Ctrl-C must get its turn


@asynccontextmanager
async def _in_this_process(
    config: Config, cells: Sequence[Cell], progress: Progress, budget: Budget
) -> AsyncIterator[Place]:
    async def play(job: Job, stored: Views) -> tuple[Outcome, Hashable]:
        async def on_tab(tab: Tab) -> None:
            budget.count(attempt, job.cell, tab)

        attempt = object()
        return await agents.play(job, on_tab, stored), attempt

    async with Resources(progress.retrying, config.requests_per_minute) as resources:
        agents = AgentPool(config.limits)
        await agents.seat(cells, resources)
        yield Place(play, 1)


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
