"""What calls and episodes cost."""

import json
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from curiogym.agents.servers.completions import REFUSED_CALL
from curiogym.envs.core.study import SUBJECT
from curiogym.envs.core.turn import Reply
from curiogym.errors import InputError
from curiogym.sims.store.folder import UNFINISHED
from curiogym.sims.store.manifest import Manifest, Prices
from curiogym.sims.store.records import Episode, seats_of

Usage = Mapping[str, float]


class Spend(NamedTuple):
    """`cost` is `None` where no seat has a price."""

    tokens: int
    cost: float | None


class UsageSoFar(NamedTuple):
    """That of an episode in progress."""

    spent: Spend
    last_call: Spend
    in_flight: int  # calls


NOTHING = Spend(0, None)
OnUsage = Callable[[UsageSoFar], Awaitable[None]]


class Meter:
    """Adds up the calls of all a job's seats. `on_usage` may raise, and so refuse a call."""

    def __init__(self, agent: str, on_usage: OnUsage | None, limits: Collection[str]) -> None:
        self._agent, self._on_usage, self._limits = agent, on_usage, limits
        self.spent = self._last_call = NOTHING
        self._in_flight = 0

    async def before_call(self) -> None:
        self._in_flight += 1
        if self._on_usage:
            await self._on_usage(UsageSoFar(self.spent, self._last_call, self._in_flight))

    async def after_call(self, usage: Usage, price: Prices | None) -> None:
        """Also for a call that was refused, or that failed."""
        self._in_flight -= 1
        if usage:
            self._last_call = spend_of(usage, price)
            self.spent = total([self.spent, self._last_call])
        if self._on_usage:
            await self._on_usage(UsageSoFar(self.spent, self._last_call, self._in_flight))

    def excuse(self, reply: Reply, price: Prices | None) -> None:
        """Raise unless the budgets can do without the counts that a reply lacks."""
        is_paid = bool(self._limits and price and any(price.values()))
        is_served = "token_budget" in self._limits and "server" in reply.served
        # A server may report a cut-off reply or a malformed call as an error, with no counts.
        is_error = REFUSED_CALL in reply.adaptations or (reply.is_cut_off and not reply.text)
        if (is_paid or is_served) and not is_error:
            who = reply.served.get("server") or f"a seat in an episode of {self._agent}"
            raise InputError(f"{who} reports no token counts, which a budget needs")


def scaled(spent: Spend, factor: float) -> Spend:
    return Spend(round(spent.tokens * factor), spent.cost and spent.cost * factor)


def total(spends: Iterable[Spend]) -> Spend:
    tokens, cost = 0, None
    for spent in spends:
        tokens += spent.tokens
        if spent.cost is not None:
            cost = (cost or 0.0) + spent.cost
    return Spend(tokens, cost)


def cost_of(usage: Usage, price: Prices) -> float:
    """Prices are for a million tokens."""
    tokens_in, tokens_out = usage.get("prompt_tokens", 0), usage.get("completion_tokens", 0)
    return (tokens_in * price["input"] + tokens_out * price["output"]) / 1e6


def spend_of(usage: Usage, price: Prices | None) -> Spend:
    """A cost that the usage has on record stands, whatever the price is now."""
    tokens = int(usage.get("prompt_tokens", 0) + usage.get("completion_tokens", 0))
    return Spend(tokens, usage.get("cost", cost_of(usage, price) if price else None))


def episode_spend(record: Episode, manifest: Manifest) -> Spend:
    """What all the seats of an episode used."""
    # An episode that only ever failed may belong to an entry that has since been dropped.
    study = manifest.studies.get(record["study_variant"])
    subject = manifest.agents.get(record["agent_variant"])
    agents = study.seated(subject) if study and subject else {SUBJECT: subject}
    prices = {seat: agent.fallback_price for seat, agent in agents.items() if agent}
    return total(spend_of(side["usage"], prices.get(s)) for s, side in seats_of(record).items())


def read_unfinished(folder: Path) -> Spend:
    """What was spent on episodes that no line of the folder accounts for."""
    try:
        text = (folder / UNFINISHED).read_bytes()
        return Spend(**json.loads(text)) if text else NOTHING
    except FileNotFoundError:
        return NOTHING
    except (ValueError, TypeError):
        raise InputError(f"{folder / UNFINISHED} is damaged; delete it, and run again") from None
