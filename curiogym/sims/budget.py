"""Keeping a run within its budget."""

import asyncio
from collections.abc import Sequence

from curiogym.errors import InputError, RunStoppedError
from curiogym.sims.bills import Bill, bill, seat_usage
from curiogym.sims.config import Config
from curiogym.sims.folder import EPISODES, ERRORS, RunFolder, read_lines
from curiogym.sims.plan import Cell
from curiogym.sims.records import Episode


class Budget:
    """Starts an episode only if it and those in flight are likely to fit. None is cut short.

    The budget is the whole folder's: it counts every call of every run.
    """

    def __init__(self, config: Config, folder: RunFolder) -> None:
        limits = {"token_budget": config.token_budget, "budget": config.budget}
        self._limits = {name: limit for name, limit in limits.items() if limit is not None}
        self._manifest = folder.manifest
        self._ledger = folder.ledger
        self._recorded = dict.fromkeys(self._limits, 0.0)
        self._max_episode_cost: dict[tuple[str, str], dict[str, float]] = {}
        self._in_flight: list[Cell] = []
        self._landed = asyncio.Event()
        for name in (EPISODES, ERRORS) if self._limits else ():
            for _, record in read_lines(folder.path / name):
                self._add(record, finished=name == EPISODES)

    def __bool__(self) -> bool:
        return bool(self._limits)

    async def admit(self, cell: Cell) -> None:
        """Wait for room. If there will be none, raise once the episodes in flight have landed."""
        while True:
            expected = [self._expected(started) for started in (*self._in_flight, cell)]
            over = [
                name
                for name, limit in self._limits.items()
                if self._spent(name) + sum(costs.get(name, 0) for costs in expected) > limit
            ]
            # Until one episode has shown what it costs, it is played alone.
            if not over and (all(expected) or not self._in_flight):
                self._in_flight.append(cell)
                return
            if not self._in_flight:
                raise RunStoppedError(
                    f"the {over[0]} of {self._limits[over[0]]:,g} has no room for another episode, "
                    f"with {self._spent(over[0]):,.6g} spent: raise it"
                )
            self._landed.clear()
            await self._landed.wait()

    def settle(self, cell: Cell, records: Sequence[Episode]) -> None:
        """Count an episode that has landed, or those of a whole life."""
        self._in_flight.remove(cell)
        for record in records:
            self._add(record, finished="error" not in record)
        self._landed.set()
        # A server may report a reply that was cut off as an error, with no counts.
        last = records[-1]
        is_whole = "error" not in last and not any(t["truncated"] for t in last["trials"])
        for usage, price in seat_usage(last, self._manifest) if is_whole else ():
            if price and usage.get("calls") and not usage["prompt_tokens"]:
                raise InputError(f"{cell.agent.name} reports no token counts, which a budget needs")

    def _spent(self, limit: str) -> float:
        return self._recorded[limit] + _amount(self._ledger.unfinished, limit)

    def _add(self, record: Episode, finished: bool) -> None:
        spent, kind = bill(record, self._manifest), (record["study"], record["agent"])
        usages = [usage for usage, _ in seat_usage(record, self._manifest)]
        is_reused = any(usage.get("reused") for usage in usages)
        for name in self._limits:
            self._recorded[name] += _amount(spent, name)
            # An episode that was wholly reused says nothing of what the next will cost.
            if finished and (spent.tokens or not is_reused):
                largest = self._max_episode_cost.setdefault(kind, {})
                largest[name] = max(largest.get(name, 0), _amount(spent, name))
        if calls := sum(usage.get("calls", 0) for usage in usages if usage.get("prompt_tokens")):
            mean_call = Bill(round(spent.tokens / calls), spent.cost and spent.cost / calls)
            self._ledger.expect(kind, mean_call)

    def _expected(self, cell: Cell) -> dict[str, float]:
        largest = self._max_episode_cost.get(cell.names, {})
        return {name: cell.life * cost for name, cost in largest.items()}


def _amount(spent: Bill, limit: str) -> float:
    return spent.tokens if limit == "token_budget" else spent.cost or 0.0
