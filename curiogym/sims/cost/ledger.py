"""unfinished.json: what was spent on episodes that no line of the folder accounts for.

It is written again at every call, so that a kill loses none. A call that is in flight counts as
much as the largest one so far, since its server may bill it though its reply never arrives.
"""

import json
from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from curiogym.errors import InputError, RunStoppedError
from curiogym.sims.cost.usage import NOTHING, Spend, Tab, scaled, total

UNFINISHED = "unfinished.json"
WIDTH = 100  # each write covers the last one whole, and so needs no second step


def read_unfinished(folder: Path) -> Spend:
    try:
        text = (folder / UNFINISHED).read_bytes()
        return Spend(**json.loads(text)) if text else NOTHING
    except FileNotFoundError:
        return NOTHING
    except (ValueError, TypeError):
        raise InputError(f"{folder / UNFINISHED} is damaged; delete it, and run again") from None


class Ledger:
    """Holds each attempt at an episode from its first call until its line is written."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / UNFINISHED
        self.unfinished = read_unfinished(folder)
        self._attempts: dict[Hashable, Spend] = {"earlier runs": self.unfinished}
        self._largest_call: dict[Hashable, Spend] = {}
        self._file: BinaryIO | None = None

    def expect(self, kind: Hashable, call: Spend) -> None:
        """Take note of what a call in one kind of episode has cost."""
        if call.tokens > self.next_call(kind).tokens:
            self._largest_call[kind] = call

    def next_call(self, kind: Hashable) -> Spend:
        """What a call is taken to cost until its reply arrives."""
        return self._largest_call.get(kind, NOTHING)

    def update(self, attempt: Hashable, kind: Hashable, tab: Tab) -> None:
        self.expect(kind, tab.last_call)
        pending = scaled(self.next_call(kind), tab.in_flight) if tab.in_flight else NOTHING
        if (amount := total([tab.spent, pending])) != self._attempts.get(attempt, NOTHING):
            self._attempts[attempt] = amount
            self._write()

    def settle(self, attempt: Hashable) -> None:
        """The attempt's line has been written, and accounts for it from now on."""
        if self._attempts.pop(attempt, None):
            self._write()

    def close(self) -> None:
        if self._file:
            self._file.close()
            if not self.unfinished.tokens:
                with suppress(OSError):
                    self._path.unlink()

    def _write(self) -> None:
        self.unfinished = total(self._attempts.values())
        try:
            if self._file is None:
                self._path.touch()
                self._file = self._path.open("r+b", buffering=0)
            self._file.seek(0)
            self._file.write(json.dumps(self.unfinished._asdict()).ljust(WIDTH).encode())
        except OSError as error:
            raise RunStoppedError(f"cannot write {self._path}: {error.strerror}") from None
