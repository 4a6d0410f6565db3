"""Threads that nothing waits for, so that code which hangs holds up neither a run nor its exit."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

Result = TypeVar("Result")
SECONDS_TO_TIDY_UP = 3.0


class DaemonThreads(ThreadPoolExecutor):
    """As many threads as there are calls at once. The standard pool joins its own at exit."""

    def __init__(self) -> None:
        super().__init__()
        self._calls: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()
        self._idle = threading.Semaphore(0)

    def submit(
        self, function: Callable[..., Result], /, *args: Any, **kwargs: Any
    ) -> Future[Result]:
        future: Future[Result] = Future()
        self._calls.put((future, partial(function, *args, **kwargs)))
        if not self._idle.acquire(blocking=False):
            threading.Thread(target=self._serve, daemon=True).start()
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Let each thread end once it is idle."""
        self._calls.put(None)

    def _serve(self) -> None:
        while (item := self._calls.get()) is not None:
            future, call = item
            settle: Callable[[], object] = future.cancelled
            if future.set_running_or_notify_cancel():
                try:
                    settle = partial(future.set_result, call())
                except BaseException as error:
                    settle = partial(future.set_exception, error)
            self._idle.release()  # first, so that whoever is waiting finds this thread free
            settle()
        self._calls.put(None)


def start_loop(
    coroutine: Coroutine[Any, Any, Result],
) -> tuple[asyncio.Task[Result], Future[Result]]:
    """Run a coroutine on a new event loop, in a thread. The future is done once that is closed."""
    loop, threads = asyncio.new_event_loop(), DaemonThreads()
    loop.set_default_executor(threads)
    task = loop.create_task(coroutine)

    def run() -> Result:
        asyncio.set_event_loop(loop)
        try:
            with asyncio.Runner(loop_factory=lambda: loop):
                return loop.run_until_complete(task)
        finally:
            if task.done() and not task.cancelled():
                task.exception()  # marks it as seen, which an interrupt skips

    return task, threads.submit(run)


def run_blocking(coroutine: Coroutine[Any, Any, Result]) -> Result:
    """`asyncio.run` that works inside a notebook's loop too, and that one Ctrl-C always ends."""
    task, finished = start_loop(coroutine)
    try:
        while not finished.done():
            wait([finished], 0.5)  # on Windows, an endless wait is deaf to Ctrl-C
    finally:
        with suppress(RuntimeError):  # the loop has closed
            task.get_loop().call_soon_threadsafe(task.cancel)
        wait([finished], SECONDS_TO_TIDY_UP)
    return finished.result()
