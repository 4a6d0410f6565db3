"""Playing a plan's missing episodes into a run folder, several at a time."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Coroutine, Hashable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, ExitStack, asynccontextmanager, closing
from dataclasses import dataclass
from typing import Any

from curiogym.agents.base import Resources
from curiogym.agents.baselines import is_baseline
from curiogym.agents.lanes import ALONE, Lanes
from curiogym.agents.threads import run_blocking
from curiogym.errors import InputError, RunStoppedError
from curiogym.sims.config.plan import Cell, Job, missing_jobs
from curiogym.sims.config.run_config import Config
from curiogym.sims.cost.budget import Budget
from curiogym.sims.cost.usage import NOTHING, UsageSoFar
from curiogym.sims.run.jobs import AgentPool, Executor, Outcome
from curiogym.sims.run.progress import Progress
from curiogym.sims.store.archive import Archive, Stored
from curiogym.sims.store.claims import stored_claims, users_code
from curiogym.sims.store.folder import RunFolder
from curiogym.sims.store.replaying import Check, CodeClaim
from curiogym.sims.store.resuming import Change
from curiogym.sims.store.reuse import EarlierRun

Opener = Callable[[Config, Sequence[Cell], Progress, Budget], AbstractAsyncContextManager[Executor]]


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
    with ExitStack() as stack:
        opener: Opener = _in_this_process
        if ray is not None:
            from curiogym.sims.run.cluster import joined, on_cluster

            opener = on_cluster
            stack.enter_context(joined(ray))
        budget = stack.enter_context(closing(Budget(config.limits, folder)))
        run = _Run(config, folder, progress, earlier, budget, opener)
        run.check(cells)
        run_blocking(run.play(cells))


@dataclass
class _Run:
    config: Config
    folder: RunFolder
    progress: Progress
    earlier: EarlierRun | None
    budget: Budget
    opener: Opener

    def check(self, cells: Sequence[Cell]) -> None:
        """Make sure that the stored episodes are those of the user's code as it is now."""
        folder = self.folder
        if folder.done and users_code(cells):
            try:
                claims, unchecked = stored_claims(cells, archive := Archive(folder.path))
                folder.override([*unchecked, *self._replay(claims, archive).values()])
            except BaseException:
                folder.restore_manifest()
                raise
        if self.earlier:
            cells = [cell for cell in cells if any(missing_jobs([cell], folder.done))]
            reasons, changes = self.earlier.match(
                cells, folder.manifest, folder.same_policy, self._replay
            )
            folder.override(changes)
            for reason in reasons[:10]:
                self.progress.say(reason)

    def _replay(self, claims: Sequence[CodeClaim], archive: Archive) -> dict[CodeClaim, Change]:
        async def changes() -> list[Change | None]:
            async def play(job: Job, stored: Stored) -> tuple[bytes, str | None]:
                outcome, attempt = await executor.play(job, stored)
                # No line accounts for these calls, so they count as unfinished.
                self.budget.count(attempt, job.cell, UsageSoFar(outcome.spent, NOTHING, 0))
                return outcome.line, outcome.error

            cells = [cell for check in checks for cell in check.cells]
            async with self.opener(self.config, cells, self.progress, self.budget) as executor:
                return [await check.change(play) for check in checks]

        if not (checks := Check.each(claims, archive)):
            return {}
        self.progress.say(f"Playing some episodes of {archive.folder} again, to check your code.")
        try:
            found = zip(checks, run_blocking(changes()), strict=True)
        except RunStoppedError as error:
            hint = "a policy with a `version` needs no check, and nor does `curiogym report`"
            raise RunStoppedError(f"while checking your code, {error}; {hint}") from None
        return {claim: change for check, change in found if change for claim in check.claims}

    async def play(self, cells: Sequence[Cell]) -> None:
        config, done, progress = self.config, self.folder.done, self.progress
        for title, stage in _stages(cells).items():
            missing = {cell: sum(job.id not in done for job in cell.jobs()) for cell in stage}
            for cell in (cell for cell in stage if missing[cell] % cell.episodes_a_job):
                raise InputError(
                    f"{self.folder.path} has only part of a life of {cell.agent.key} in "
                    f"{cell.study.key}; delete that life's lines from episodes.jsonl"
                )
            stage = [cell for cell in stage if missing[cell]]
            if not stage:
                continue
            progress.open_stage(title, sum(missing.values()))
            async with self.opener(config, stage, progress, self.budget) as executor:
                progress.start_clock()
                await _all(list(self._workers(stage, executor)))

    def _workers(
        self, cells: Sequence[Cell], executor: Executor
    ) -> Iterator[Coroutine[Any, Any, None]]:
        """Each lane has only as many as it has room for, so that its queue holds up no other."""
        lanes, queues = Lanes(), defaultdict(list)
        lanes.add(*(lane for cell in cells for lane in cell.lanes()))
        for cell in cells:
            queues[lanes.needed(*cell.lanes())].append(cell)
        in_flight = asyncio.Semaphore(most := self.config.concurrency)
        for needed, own in queues.items():
            jobs, is_alone = missing_jobs(own, self.folder.done), ALONE in needed and most > 1
            for _ in range(min([most, *(int(lane.width) * executor.processes for lane in needed)])):
                yield self._work(executor, jobs, in_flight, is_alone)

    async def _work(
        self, executor: Executor, jobs: Iterator[Job], in_flight: asyncio.Semaphore, is_alone: bool
    ) -> None:
        folder = self.folder
        for job in jobs:
            async with in_flight:
                await self.budget.admit(job.cell)
                stored, started = self.earlier.stored(job) if self.earlier else {}, time.monotonic()
                outcome, attempt = await executor.play(job, stored)
                log = folder.episodes if outcome.error is None else folder.errors
                offset = log.append(outcome.line)
                is_spared = outcome.reused and not outcome.spent.tokens
                is_typical = outcome.error is None and not is_spared
                self.budget.settle(attempt, job.cell, outcome.spent, is_typical)
            if is_alone:
                self.progress.played_alone(job.cell, time.monotonic() - started)
            if (latest := self.progress.latest) and outcome.error is None:
                latest.add(job.cell, offset, outcome.line)
            self.progress.finished(outcome)
            await asyncio.sleep(0)  # a scripted episode never waits, and Ctrl-C must get its turn


@asynccontextmanager
async def _in_this_process(
    config: Config, cells: Sequence[Cell], progress: Progress, budget: Budget
) -> AsyncIterator[Executor]:
    async def play(job: Job, stored: Stored) -> tuple[Outcome, Hashable]:
        async def on_usage(usage: UsageSoFar) -> None:
            budget.count(attempt, job.cell, usage)

        attempt = object()
        return await agents.play(job, on_usage, stored), attempt

    async with Resources(progress.retrying, config.requests_per_minute) as resources:
        agents = AgentPool(config.limits)
        await agents.seat(cells, resources)
        yield Executor(play, 1)


def _stages(cells: Sequence[Cell]) -> dict[str, list[Cell]]:
    """Baselines, then servers and users' policies, then one local model at a time."""
    stages: dict[str, list[Cell]] = {"baselines": [], "agents": []}
    for cell in cells:
        model = cell.agent.made.model
        title = "baselines" if is_baseline(model) else "agents"
        stages.setdefault(model if cell.agent.made.is_local else title, []).append(cell)
    return stages


async def _all(workers: list[Coroutine[Any, Any, None]]) -> None:
    """Run workers until all are done or one fails, and raise that one's error alone."""
    try:
        async with asyncio.TaskGroup() as group:
            for worker in workers:
                group.create_task(worker)
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
