"""Playing jobs on a Ray cluster that the user has started. Only the driver writes the folder."""

import asyncio
import itertools
import logging
import os
import pickle
import socket
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

import ray
from ray import cloudpickle
from ray.exceptions import RayError, RayTaskError

from curiogym.agents.base import Resources
from curiogym.agents.threads import DaemonThreads
from curiogym.errors import InputError, RunStoppedError
from curiogym.imports import UserCode, pack_user_code, unpack_user_code
from curiogym.sims.config.plan import Cell, Job
from curiogym.sims.config.run_config import Config
from curiogym.sims.cost.budget import Budget
from curiogym.sims.cost.usage import UsageSoFar
from curiogym.sims.run.jobs import AgentPool, Executor, Outcome
from curiogym.sims.run.progress import Progress
from curiogym.sims.store.archive import Stored

SECONDS_TO_CONNECT = 5
SECONDS_TO_START = 10
VISIBLE_GPUS = ("CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES")
_ATTEMPTS = itertools.count()


@contextmanager
def joined(address: str) -> Iterator[None]:
    """Join a cluster, unless this process already has. It never starts one."""
    if ray.is_initialized():
        yield
        return
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        if address != "auto":  # Ray itself would keep trying for minutes
            parts = urlsplit(address if "://" in address else f"//{address}")
            if not parts.port:
                raise ValueError("write it as HOST:PORT, ray://HOST:PORT or auto")
            socket.create_connection((parts.hostname, parts.port), SECONDS_TO_CONNECT).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"cannot join a Ray cluster at {address}: {error}") from None
    try:
        yield
    finally:
        ray.shutdown()


class Worker:
    """A Ray actor. It opens its agents once, and so loads a model once."""

    async def started(self) -> None:
        """Returns once the cluster has found room for this worker."""

    async def open(
        self, code: UserCode, cells: bytes, variables: dict[str, str], pace: Any, limits: list[str]
    ) -> None:
        os.environ.update(variables)
        unpack_user_code(code)
        asyncio.get_running_loop().set_default_executor(DaemonThreads())
        self._cells: list[Cell] = pickle.loads(cells)
        self._retries: list[str] = []
        self._usages: dict[int, UsageSoFar] = {}
        self._must_ask = bool(limits)
        self._asking: list[asyncio.Future[str | None]] = []
        self._asked: list[asyncio.Future[str | None]] = []
        self._changed = asyncio.Event()
        self._resources = Resources(self._retries.append, pace)
        self._agents = AgentPool(limits)
        await self._agents.seat(self._cells, self._resources)

    async def play(
        self, attempt: int, cell: int, task: int, repeat: int, stored: Stored
    ) -> tuple[Outcome, list[str]]:
        async def on_usage(usage: UsageSoFar) -> None:
            self._usages[attempt] = usage
            self._changed.set()
            if usage.in_flight and self._must_ask:  # only the driver knows what all have spent
                self._asking.append(answer := asyncio.get_running_loop().create_future())
                if refusal := await answer:
                    raise RunStoppedError(refusal)

        outcome = await self._agents.play(Job(self._cells[cell], task, repeat), on_usage, stored)
        retries = self._retries.copy()
        self._retries.clear()
        return outcome, retries

    async def usages(self, refusal: str | None) -> dict[int, UsageSoFar]:
        """Where each attempt stands that has made a call since this was last asked.

        The calls that were then waiting go ahead, unless there is a `refusal`.
        """
        for answer in self._asked:
            answer.set_result(refusal)
        await self._changed.wait()
        self._changed.clear()
        usages, self._usages = self._usages, {}
        self._asked, self._asking = self._asking, []
        return usages


class _RayWorkers:
    """Gives each job to the least busy worker, and to another if that one is lost."""

    def __init__(self, cells: Sequence[Cell], progress: Progress, budget: Budget) -> None:
        self._index = {cell: index for index, cell in enumerate(cells)}
        self._progress = progress
        self._budget = budget
        self._attempts: dict[int, Job] = {}  # those in flight
        self._listeners: list[asyncio.Task[None]] = []
        self._load: dict[Any, int] = {}
        self._opening: dict[asyncio.Future[None], Any] = {}

    def add(self, worker: Any, opened: Any) -> None:
        self._opening[asyncio.ensure_future(opened)] = worker

    def close(self) -> None:
        _dismiss([*self._opening, *self._listeners])

    async def play(self, job: Job, stored: Stored) -> tuple[Outcome, int]:
        while True:
            worker = await self._least_busy()
            self._load[worker] += 1
            self._attempts[attempt := next(_ATTEMPTS)] = job
            try:
                played = await worker.play.remote(
                    attempt, self._index[job.cell], job.task, job.repeat, stored
                )
            except RayError as error:
                self._lose(worker, error)
                continue
            finally:
                del self._attempts[attempt]
            if worker in self._load:
                self._load[worker] -= 1
            outcome: Outcome = played[0]
            for reason in played[1]:
                self._progress.retrying(reason)
            return outcome, attempt

    async def _count_calls(self, worker: Any) -> None:
        refusal = None
        with suppress(RayError):  # its episodes notice that it is lost
            while True:
                for attempt, usage in (await worker.usages.remote(refusal)).items():
                    try:
                        if job := self._attempts.get(attempt):
                            self._budget.count(attempt, job.cell, usage)
                    except RunStoppedError as error:
                        refusal = str(error)

    async def _least_busy(self) -> Any:
        while True:
            for opening in [task for task in self._opening if task.done()]:
                worker = self._opening.pop(opening)
                self._load[worker] = 0
                if error := opening.exception():
                    self._lose(worker, error)
                else:
                    self._listeners.append(asyncio.create_task(self._count_calls(worker)))
            if self._load:
                return min(self._load, key=self._load.__getitem__)
            if not self._opening:
                raise RunStoppedError("every Ray worker has been lost")
            await asyncio.wait(self._opening, return_when=asyncio.FIRST_COMPLETED)

    def _lose(self, worker: Any, error: BaseException) -> None:
        if isinstance(error, RayTaskError):  # it is alive, and raised
            if isinstance(cause := error.cause, InputError | RunStoppedError):
                raise cause from None
            raise RunStoppedError(f"a Ray worker failed: {type(cause).__name__}: {cause}")
        if self._load.pop(worker, None) is not None:
            why = str(error).strip().partition("\n")[0]
            self._progress.say(f"A Ray worker was lost, and its episodes start again: {why}")


@asynccontextmanager
async def on_cluster(
    config: Config, cells: Sequence[Cell], progress: Progress, budget: Budget
) -> AsyncIterator[Executor]:
    """Workers for some cells, which last until the block ends."""
    count = min(_worker_count(config), config.concurrency)
    agents = [agent for cell in cells for agent in cell.seats.values()]
    # As arguments, and not in a runtime environment, which Ray logs and shows.
    variables = {name: os.environ.get(name, "") for agent in agents for name in agent.environment()}
    try:
        packed = cloudpickle.dumps(list(cells))  # type: ignore[no-untyped-call]
    except (TypeError, pickle.PicklingError) as error:
        raise InputError(f"cannot send an agent to Ray ({error}); name it by its file") from None
    if not config.ray.gpus:  # Ray leaves every GPU visible to a worker that reserved none
        variables |= dict.fromkeys(VISIBLE_GPUS, "")
    pace = config.requests_per_minute and config.requests_per_minute / count
    arguments = (pack_user_code(packed), packed, variables, pace, list(config.limits))

    actor: Callable[[], Any] = (
        ray.remote(Worker)
        .options(
            num_cpus=config.ray.cpus,
            num_gpus=config.ray.gpus,
            max_concurrency=config.concurrency + 1,  # and `usages`
            scheduling_strategy="SPREAD",
        )
        .remote
    )
    pool, workers = _RayWorkers(cells, progress, budget), [actor() for _ in range(count)]
    try:
        await _until_one_starts(workers, config, progress)
        for worker in workers:
            pool.add(worker, worker.open.remote(*arguments))
        yield Executor(pool.play, count)
    finally:
        pool.close()
        for worker in workers:
            ray.kill(worker)


async def _until_one_starts(workers: list[Any], config: Config, progress: Progress) -> None:
    starts = [asyncio.ensure_future(worker.started.remote()) for worker in workers]
    try:
        done, _ = await asyncio.wait(
            starts, timeout=SECONDS_TO_START, return_when="FIRST_COMPLETED"
        )
        if not done:
            progress.say(
                f"Waiting for the Ray cluster, which is busy: no worker of {config.ray.cpus:g} "
                f"CPUs and {config.ray.gpus:g} GPUs has started yet."
            )
    finally:
        _dismiss(starts)


def _dismiss(futures: Iterable[asyncio.Future[Any]]) -> None:
    for future in futures:
        if not future.cancel() and not future.cancelled():
            future.exception()  # marks it as seen


def _worker_count(config: Config) -> int:
    """By default one on each node or, where GPUs are asked for, as many as there are GPUs for."""
    wanted = {"CPU": config.ray.cpus, "GPU": config.ray.gpus}
    fits = [
        min(
            int(node["Resources"].get(kind, 0) / amount + 1e-9)
            for kind, amount in wanted.items()
            if amount
        )
        for node in ray.nodes()  # type: ignore[no-untyped-call]
        if node["Alive"]
    ]
    count = config.ray.workers or sum(fits if config.ray.gpus else map(bool, fits))
    if not 0 < count <= sum(fits):
        raise InputError(
            f"the Ray cluster has room for {sum(fits)} workers of {config.ray.cpus:g} CPUs and "
            f"{config.ray.gpus:g} GPUs, and the run needs {count or 1}"
        )
    return count
