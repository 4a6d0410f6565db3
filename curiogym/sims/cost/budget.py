"""Keeping a run within its budget."""

import asyncio
from collections.abc import Hashable

from curiogym.errors import RunStoppedError
from curiogym.sims.config.plan import Cell
from curiogym.sims.config.run_config import Config
from curiogym.sims.cost.usage import NOTHING, Spend, Tab, episode_spend, scaled, total
from curiogym.sims.run.jobs import Outcome
from curiogym.sims.store.folder import EPISODES, ERRORS, RunFolder, read_lines
from curiogym.sims.store.records import seats_of

ROUNDING = 1 + 1e-9


class Budget:
    """The whole folder's, which counts every call of every run, and is checked before each.

    An episode that is cut short is money lost. So one starts only if it is likely to fit.
    """

    def __init__(self, config: Config, folder: RunFolder) -> None:
        self._limits, self._ledger, self._recorded = config.limits, folder.ledger, NOTHING
        # The costliest episode so far: by a cell's keys, and by the names that a sweep shares.
        self._costliest: dict[tuple[str, str], Spend] = {}
        self._in_flight: list[Cell] = []
        self._landed, self._queue = asyncio.Event(), asyncio.Lock()
        for name in (EPISODES, ERRORS) if self._limits else ():
            for _, record in read_lines(folder.path / name):
                spent, names = (
                    episode_spend(record, folder.manifest),
                    (record["study"], record["agent"]),
                )
                self._recorded = total([self._recorded, spent])
                usages = [side["usage"] for side in seats_of(record).values()]
                is_reused = not spent.tokens and any(usage.get("reused") for usage in usages)
                if name == EPISODES and not is_reused:  # which says nothing of what the next costs
                    self._learn(spent, names, (record["study_variant"], record["agent_variant"]))
                if calls := sum(u.get("calls", 0) for u in usages if u.get("prompt_tokens")):
                    self._ledger.expect(names, scaled(spent, 1 / calls))

    def count(self, attempt: Hashable, cell: Cell, tab: Tab) -> None:
        """Take note of a call, or raise if it is about to be made and would not fit."""
        self._ledger.update(attempt, cell.names, tab._replace(in_flight=max(tab.in_flight - 1, 0)))
        if tab.in_flight:
            if problem := self._no_room("call", self._ledger.next_call(cell.names)):
                raise problem
            self._ledger.update(attempt, cell.names, tab)

    async def admit(self, cell: Cell) -> None:
        """Wait for room. If there will be none, raise once the episodes in flight have landed."""
        async with self._queue:
            while self._limits and not self._may_start(cell):
                self._landed.clear()
                await self._landed.wait()
            self._in_flight.append(cell)

    def settle(self, attempt: Hashable, cell: Cell, outcome: Outcome) -> None:
        """Count an episode whose line has been written, or those of a whole life."""
        self._ledger.settle(attempt)
        self._recorded = total([self._recorded, outcome.spent])
        if outcome.error is None and (outcome.spent.tokens or not outcome.reused):
            self._learn(scaled(outcome.spent, 1 / cell.life), cell.names, cell.keys)
        self._in_flight.remove(cell)
        self._landed.set()

    def _may_start(self, cell: Cell) -> bool:
        cells = [*self._in_flight, cell]
        known = [self._costliest.get(c.keys) or self._costliest.get(c.names) for c in cells]
        expected = (scaled(one or NOTHING, c.life) for c, one in zip(cells, known, strict=True))
        if (problem := self._no_room("episode", *expected)) and not self._in_flight:
            raise problem
        # Until one episode has shown what its kind costs, it is played alone.
        is_sure = all(known) and (cell.keys in self._costliest or cell not in self._in_flight)
        return not problem and (is_sure or not self._in_flight)

    def _learn(self, spent: Spend, *kinds: tuple[str, str]) -> None:
        for kind in kinds:
            self._costliest[kind] = max(self._costliest.get(kind, spent), spent, key=_size)

    def _no_room(self, what: str, *more: Spend) -> RunStoppedError | None:
        spent = total([self._recorded, self._ledger.unfinished])
        for name, limit in self._limits.items():
            if _amount(total([spent, *more]), name) > limit * ROUNDING:
                return RunStoppedError(
                    f"the {name} of {limit:,g} has no room for another {what}, "
                    f"with {_amount(spent, name):,.6g} spent: raise it"
                )
        return None


def _amount(spent: Spend, limit: str) -> float:
    return spent.tokens if limit == "token_budget" else spent.cost or 0.0


def _size(spent: Spend) -> tuple[float, int]:
    return spent.cost or 0.0, spent.tokens
