"""Keeping a run within its budget, and counting calls that no line of the folder accounts for."""

import asyncio
import json
from collections.abc import Hashable
from contextlib import suppress
from typing import BinaryIO

from curiogym.errors import RunStoppedError
from curiogym.sims.config.plan import Cell
from curiogym.sims.cost.usage import (
    NOTHING,
    Spend,
    UsageSoFar,
    episode_spend,
    read_unfinished,
    scaled,
    total,
)
from curiogym.sims.store.folder import EPISODES, ERRORS, UNFINISHED, RunFolder, read_lines
from curiogym.sims.store.records import seats_of

ROUNDING = 1 + 1e-9
WIDTH = 100  # each write of unfinished.json covers the last one whole, and so is one step
Kind = tuple[str, str]  # of episode: a cell's keys, or the names that a sweep shares


class Budget:
    """The whole folder's, which counts every call of every run, and is checked before each.

    An episode that is cut short is money lost. So one starts only if it is likely to fit.

    Until an episode's line is written, its calls are in unfinished.json, so that a kill loses none.
    A call in flight counts as much as the largest so far, since a server may charge for it though
    its reply never arrives.
    """

    def __init__(self, limits: dict[str, float], folder: RunFolder) -> None:
        self._limits, self._path, self._recorded = limits, folder.path / UNFINISHED, NOTHING
        self._unfinished: dict[Hashable, Spend] = {"earlier runs": read_unfinished(folder.path)}
        self._file: BinaryIO | None = None
        self._costliest: dict[Kind, Spend] = {}
        self._largest_call: dict[Kind, Spend] = {}
        self._in_flight: list[Cell] = []
        self._landed, self._queue = asyncio.Event(), asyncio.Lock()
        for name in (EPISODES, ERRORS) if self._limits else ():
            for _, record in read_lines(folder.path / name):
                spent = episode_spend(record, folder.manifest)
                names = record["study"], record["agent"]
                self._recorded = total([self._recorded, spent])
                usages = [side["usage"] for side in seats_of(record).values()]
                is_reused = not spent.tokens and any(usage.get("reused") for usage in usages)
                if name == EPISODES and not is_reused:  # which says nothing of what the next costs
                    self._learn(spent, names, (record["study_variant"], record["agent_variant"]))
                if calls := sum(u.get("calls", 0) for u in usages if u.get("prompt_tokens")):
                    self._next_call(names, scaled(spent, 1 / calls))

    def count(self, attempt: Hashable, cell: Cell, usage: UsageSoFar) -> None:
        """Take note of a call, or raise if it is about to be made and would not fit."""
        call = self._next_call(cell.names, usage.last_call)
        self._hold(attempt, total([usage.spent, *[call] * (usage.in_flight - 1)]))
        if usage.in_flight:
            if problem := self._no_room("call", call):
                raise problem
            self._hold(attempt, total([usage.spent, *[call] * usage.in_flight]))

    async def admit(self, cell: Cell) -> None:
        """Wait for room. If there will be none, raise once the episodes in flight have landed."""
        async with self._queue:
            while self._limits and not self._may_start(cell):
                self._landed.clear()
                await self._landed.wait()
            self._in_flight.append(cell)

    def settle(self, attempt: Hashable, cell: Cell, spent: Spend, is_typical: bool) -> None:
        """Count a job whose lines have been written. A typical one shows what the next costs."""
        if self._unfinished.pop(attempt, None):
            self._write()
        self._recorded = total([self._recorded, spent])
        if is_typical:
            self._learn(scaled(spent, 1 / cell.episodes_a_job), cell.names, cell.keys)
        self._in_flight.remove(cell)
        self._landed.set()

    def close(self) -> None:
        if self._file:
            self._file.close()
            if not total(self._unfinished.values()).tokens:
                with suppress(OSError):
                    self._path.unlink()

    def _may_start(self, cell: Cell) -> bool:
        cells = [*self._in_flight, cell]
        known = {c: self._costliest.get(c.keys) or self._costliest.get(c.names) for c in cells}
        expected = (scaled(known[c] or NOTHING, c.episodes_a_job) for c in cells)
        if (problem := self._no_room("episode", *expected)) and not self._in_flight:
            raise problem
        # Until one episode has shown what its kind costs, it is played alone.
        is_sure = all(known.values()) and (cell.keys in self._costliest or cells.count(cell) == 1)
        return not problem and (is_sure or not self._in_flight)

    def _learn(self, spent: Spend, *kinds: Kind) -> None:
        for kind in kinds:
            self._costliest[kind] = max(self._costliest.get(kind, spent), spent, key=_size)

    def _next_call(self, kind: Kind, seen: Spend) -> Spend:
        """What a call is taken to cost until its reply arrives, now that this one has been seen."""
        if seen.tokens > self._largest_call.setdefault(kind, NOTHING).tokens:
            self._largest_call[kind] = seen
        return self._largest_call[kind]

    def _no_room(self, what: str, *more: Spend) -> RunStoppedError | None:
        for name, limit in self._limits.items():
            spent = total([self._recorded, *self._unfinished.values()])
            if _amount(total([spent, *more]), name) > limit * ROUNDING:
                return RunStoppedError(
                    f"the {name} of {limit:,g} has no room for another {what}, "
                    f"with {_amount(spent, name):,.6g} spent: raise it"
                )
        return None

    def _hold(self, attempt: Hashable, spent: Spend) -> None:
        if spent != self._unfinished.get(attempt, NOTHING):
            self._unfinished[attempt] = spent
            self._write()

    def _write(self) -> None:
        text = json.dumps(total(self._unfinished.values())._asdict())
        try:
            if self._file is None:
                self._path.touch()
                self._file = self._path.open("r+b", buffering=0)
            self._file.seek(0)
            self._file.write(text.ljust(WIDTH).encode())
        except OSError as error:
            raise RunStoppedError(f"cannot write {self._path}: {error.strerror}") from None


def _amount(spent: Spend, limit: str) -> float:
    return spent.tokens if limit == "token_budget" else spent.cost or 0.0


def _size(spent: Spend) -> tuple[float, int]:
    return spent.cost or 0.0, spent.tokens
