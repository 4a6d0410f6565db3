"""math-verify, in a process of its own.

Its own time limits use signals, which work only in a main thread and cannot stop every
computation. A process can be asked from any thread, and killed.
"""

import atexit
import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from enum import Enum
from functools import lru_cache
from pathlib import Path
from queue import Empty, LifoQueue

from curiogym.errors import RunStoppedError

SECONDS = 5.0
MOST_WORKERS, PATIENCE = 4, 1.0  # seconds of waiting before another starts


class Verdict(Enum):
    """What marking an answer came to. The values are the worker's words."""

    RIGHT = "True"
    WRONG = "False"
    UNCLEAR = "None"
    TIMED_OUT = ""

    @classmethod
    def of(cls, right: bool) -> "Verdict":
        return cls.RIGHT if right else cls.WRONG

    @property
    def correct(self) -> bool | None:
        """`None` if the answer could not be interpreted."""
        return {Verdict.RIGHT: True, Verdict.WRONG: False}.get(self)


class _Worker:
    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None

    def ask(self, right: str, given: str) -> Verdict:
        verdict = ""
        try:
            verdict = self._exchange(json.dumps([right, given]))
        finally:
            if not verdict:  # a late verdict would be taken for the next one
                self.stop()
        return Verdict(verdict)

    def stop(self) -> None:
        if (process := self._process) is not None:
            self._process = None
            with suppress(BrokenPipeError), process:
                process.kill()

    def _exchange(self, request: str) -> str:
        if self._process is None or self._process.poll() is not None:
            self._start()
        process = self._process
        assert process and process.stdin and process.stdout
        deadline = threading.Timer(SECONDS, process.kill)
        deadline.start()
        try:
            print(request, file=process.stdin, flush=True)
            return str(process.stdout.readline()).strip()
        finally:
            deadline.cancel()

    def _start(self) -> None:
        self.stop()
        self._process = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("maths_worker.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            start_new_session=True,  # or Ctrl-C would turn a right answer into a wrong one
        )
        assert self._process.stdout
        if self._process.stdout.readline().strip() != "ready":
            raise RunStoppedError("math-verify did not start; try: python -c 'import math_verify'")


class _Workers:
    """One worker does, until a slow comparison keeps another waiting."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        """A forked process must not share its parent's pipes."""
        self.workers = first, *self._spare = [_Worker() for _ in range(MOST_WORKERS)]
        self._idle: LifoQueue[_Worker] = LifoQueue()
        self._idle.put(first)

    def ask(self, right: str, given: str) -> Verdict:
        worker = self._take()
        try:
            return worker.ask(right, given)
        finally:
            self._idle.put(worker)

    def stop(self) -> None:
        for worker in self.workers:
            worker.stop()

    def _take(self) -> _Worker:
        with suppress(Empty):
            return self._idle.get(timeout=PATIENCE)
        with suppress(IndexError):
            return self._spare.pop()
        return self._idle.get()


_pool = _Workers()
atexit.register(_pool.stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.forget)


@lru_cache(maxsize=10_000)
def compare_as_maths(right: str, given: str) -> Verdict:
    """Whether two LaTeX expressions are equal."""
    return _pool.ask(right, given)
