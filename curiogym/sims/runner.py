"""Playing a plan's missing episodes into a run folder, several at a time."""

import asyncio
from collections.abc import Coroutine, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from curiogym.agents.base import Resources
from curiogym.agents.baselines import BASELINES
from curiogym.sims.config import Config
from curiogym.sims.folder import RunFolder
from curiogym.sims.jobs import Table
from curiogym.sims.plan import Cell, Job, missing_jobs
from curiogym.sims.progress import Progress

Result = TypeVar("Result")


async def play_missing(
    config: Config, cells: Sequence[Cell], folder: RunFolder, progress: Progress
) -> None:
    """Play every episode of `cells` that the folder lacks."""
    for title, stage in _stages(cells).items():
        missing = {cell: sum(job.id not in folder.done for job in cell.jobs()) for cell in stage}
        stage = [cell for cell in stage if missing[cell]]
        if not stage:
            continue
        progress.open_stage(title, sum(missing.values()))
        async with Resources(config.concurrency, progress.retrying) as resources:
            table = Table()
            await table.seat(stage, resources)
            progress.start_clock()
            jobs = missing_jobs(stage, folder.done)
            workers = min(config.concurrency, sum(missing.values()))
            await _all([_work(table, jobs, folder, progress) for _ in range(workers)])


def _stages(cells: Sequence[Cell]) -> dict[str, list[Cell]]:
    """Baselines, then servers and users' policies, then one local model at a time."""
    stages: dict[str, list[Cell]] = {"baselines": [], "agents": []}
    for cell in cells:
        model = cell.agent.made.model
        title = "baselines" if model in BASELINES else "agents"
        stages.setdefault(model if model.startswith("hf:") else title, []).append(cell)
    return stages


async def _work(table: Table, jobs: Iterator[Job], folder: RunFolder, progress: Progress) -> None:
    for job in jobs:
        outcome = await table.play(job)
        (folder.episodes if outcome.error is None else folder.errors).append(outcome.line)
        progress.finished(outcome)
        await asyncio.sleep(0)  # a scripted episode never waits, and Ctrl-C must get its turn


async def _all(workers: list[Coroutine[Any, Any, None]]) -> None:
    """Run workers until all are done or one fails, and raise that one's error alone."""
    try:
        async with asyncio.TaskGroup() as group:
            for worker in workers:
                group.create_task(worker)
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None


def run_blocking(coroutine: Coroutine[Any, Any, Result]) -> Result:
    """`asyncio.run` that also works inside a running loop, such as a notebook's."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _run_in_thread(coroutine)
    return asyncio.run(coroutine)


def _run_in_thread(coroutine: Coroutine[Any, Any, Result]) -> Result:
    loop = asyncio.new_event_loop()
    task = loop.create_task(coroutine)
    try:
        with ThreadPoolExecutor(1) as thread:
            try:
                return thread.submit(loop.run_until_complete, task).result()
            except KeyboardInterrupt:
                loop.call_soon_threadsafe(task.cancel)
                raise
    finally:
        loop.close()
