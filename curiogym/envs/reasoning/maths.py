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

from curiogym.errors import RunStoppedError

SECONDS = 5.0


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
        self.forget()

    def forget(self) -> None:
        """A forked process must not share its parent's pipes."""
        self._lock = threading.Lock()
        self._process: subprocess.Popen[str] | None = None

    def ask(self, right: str, given: str) -> Verdict:
        with self._lock:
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


_worker = _Worker()
atexit.register(_worker.stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_worker.forget)


@lru_cache(maxsize=10_000)
def compare_as_maths(right: str, given: str) -> Verdict:
    """Whether two LaTeX expressions are equal."""
    return _worker.ask(right, given)
