"""What calls and episodes cost."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from curiogym.envs.core.study import SUBJECT

Usage = Mapping[str, float]
Prices = Mapping[str, float]


class Bill(NamedTuple):
    """`cost` is `None` where no seat has a price."""

    tokens: int
    cost: float | None


class Tab(NamedTuple):
    """Where an episode in progress stands."""

    spent: Bill
    last_call: Bill
    in_flight: bool


NOTHING = Bill(0, None)


def total(bills: Iterable[Bill]) -> Bill:
    tokens, cost = 0, None
    for each in bills:
        tokens += each.tokens
        if each.cost is not None:
            cost = (cost or 0.0) + each.cost
    return Bill(tokens, cost)


def cost_of(usage: Usage, price: Prices) -> float:
    """Prices are for a million tokens."""
    tokens_in, tokens_out = usage.get("prompt_tokens", 0), usage.get("completion_tokens", 0)
    return (tokens_in * price["input"] + tokens_out * price["output"]) / 1e6


def bill_of(usage: Usage, price: Prices | None) -> Bill:
    """A cost that the usage has on record stands, whatever the price is now."""
    tokens = int(usage.get("prompt_tokens", 0) + usage.get("completion_tokens", 0))
    return Bill(tokens, usage.get("cost", cost_of(usage, price) if price else None))


def bill(record: Mapping[str, Any], manifest: Mapping[str, Any]) -> Bill:
    """What all the seats of an episode used."""
    return total(bill_of(*seat) for seat in seat_usage(record, manifest))


def seat_usage(
    record: Mapping[str, Any], manifest: Mapping[str, Any]
) -> Iterator[tuple[Usage, Prices | None]]:
    """Each seat's usage, and the price that holds for it if it has no cost on record."""
    # An episode that only ever failed may belong to an entry that has since been dropped.
    players = {
        SUBJECT: manifest["agents"].get(record["agent_variant"], {}),
        **manifest["studies"].get(record["study_variant"], {}).get("partners", {}),
    }
    for seat, view in {SUBJECT: record, **record.get("seats", {})}.items():
        yield view["usage"], first_price(players.get(seat, {}))


def first_price(player: Mapping[str, Any]) -> Prices | None:
    """The first price that an agent's entry in run.json was ever given."""
    price: Prices | None = player.get("first_price") or player.get("operational", {}).get("price")
    return price
