"""What episodes cost, and keeping a run within its budget."""

import asyncio
from collections.abc import Iterator
from typing import Any, NamedTuple

from curiogym.envs.study import SUBJECT
from curiogym.errors import InputError, RunStoppedError
from curiogym.sims.config import Config
from curiogym.sims.folder import EPISODES, ERRORS, RunFolder, read_lines
from curiogym.sims.manifest import Manifest
from curiogym.sims.plan import Cell

Usage = dict[str, int]


class Bill(NamedTuple):
    """`cost` is `None` where no seat has a price."""

    tokens: int
    cost: float | None


def cost_of(usage: Usage, price: dict[str, float]) -> float:
    """Prices are for a million tokens."""
    tokens_in, tokens_out = usage.get("prompt_tokens", 0), usage.get("completion_tokens", 0)
    return (tokens_in * price["input"] + tokens_out * price["output"]) / 1e6


def bill(record: dict[str, Any], manifest: Manifest) -> Bill:
    """What all the seats of an episode used, at the manifest's prices."""
    seats = list(_seats(record, manifest))
    tokens = sum(u.get("prompt_tokens", 0) + u.get("completion_tokens", 0) for u, _ in seats)
    costs = [cost_of(usage, price) for usage, price in seats if price]
    return Bill(tokens, sum(costs) if costs else None)


def _seats(record: dict[str, Any], manifest: Manifest) -> Iterator[tuple[Usage, Any]]:
    # An episode that only ever failed may belong to an entry that has since been dropped.
    players = {
        SUBJECT: manifest["agents"].get(record["agent_variant"], {}),
        **manifest["studies"].get(record["study_variant"], {}).get("partners", {}),
    }
    for seat, view in {SUBJECT: record, **record.get("seats", {})}.items():
        yield view["usage"], players.get(seat, {}).get("operational", {}).get("price")


class Budget:
    """Starts an episode only if it and those in flight are likely to fit. None is cut short.

    The budget is the whole folder's: it counts earlier runs, and episodes that failed.
    """

    def __init__(self, config: Config, folder: RunFolder) -> None:
        limits = {"token_budget": config.token_budget, "budget": config.budget}
        self._limits = {name: limit for name, limit in limits.items() if limit is not None}
        self._manifest = folder.manifest
        self._spent = dict.fromkeys(self._limits, 0.0)
        self._dearest: dict[tuple[str, str], dict[str, float]] = {}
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
            expected = [self._expected(each) for each in (*self._in_flight, cell)]
            over = [
                name
                for name, limit in self._limits.items()
                if self._spent[name] + sum(each.get(name, 0) for each in expected) > limit
            ]
            # Until one episode has shown what it costs, it is played alone.
            if not over and (all(expected) or not self._in_flight):
                self._in_flight.append(cell)
                return
            if not self._in_flight:
                raise RunStoppedError(
                    f"the {over[0]} of {self._limits[over[0]]:,g} has no room for another episode, "
                    f"with {self._spent[over[0]]:,.6g} spent: raise it"
                )
            self._landed.clear()
            await self._landed.wait()

    def settle(self, cell: Cell, record: dict[str, Any]) -> None:
        self._in_flight.remove(cell)
        self._add(record, finished="error" not in record)
        self._landed.set()
        for usage, price in _seats(record, self._manifest):
            if (
                price
                and "error" not in record
                and usage.get("calls")
                and not usage["prompt_tokens"]
            ):
                raise InputError(f"{cell.agent.name} reports no token counts, which a budget needs")

    def _add(self, record: dict[str, Any], finished: bool) -> None:
        tokens, cost = bill(record, self._manifest)
        for name in self._limits:
            amount = tokens if name == "token_budget" else cost or 0.0
            self._spent[name] += amount
            if finished:
                dearest = self._dearest.setdefault((record["study"], record["agent"]), {})
                dearest[name] = max(dearest.get(name, 0), amount)

    def _expected(self, cell: Cell) -> dict[str, float]:
        return self._dearest.get((cell.study.name, cell.agent.name), {})
