"""What calls and episodes cost."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from curiogym.envs.core.study import SUBJECT
from curiogym.sims.manifest import Manifest, Prices
from curiogym.sims.records import Episode, seats_of

Usage = Mapping[str, float]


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
    for spent in bills:
        tokens += spent.tokens
        if spent.cost is not None:
            cost = (cost or 0.0) + spent.cost
    return Bill(tokens, cost)


def cost_of(usage: Usage, price: Prices) -> float:
    """Prices are for a million tokens."""
    tokens_in, tokens_out = usage.get("prompt_tokens", 0), usage.get("completion_tokens", 0)
    return (tokens_in * price["input"] + tokens_out * price["output"]) / 1e6


def bill_of(usage: Usage, price: Prices | None) -> Bill:
    """A cost that the usage has on record stands, whatever the price is now."""
    tokens = int(usage.get("prompt_tokens", 0) + usage.get("completion_tokens", 0))
    return Bill(tokens, usage.get("cost", cost_of(usage, price) if price else None))


def bill(record: Episode, manifest: Manifest) -> Bill:
    """What all the seats of an episode used."""
    return total(bill_of(*seat) for seat in seat_usage(record, manifest))


def seat_usage(record: Episode, manifest: Manifest) -> Iterator[tuple[Usage, Prices | None]]:
    """Each seat's usage, and the price that holds for it if it has no cost on record."""
    # An episode that only ever failed may belong to an entry that has since been dropped.
    study = manifest.studies.get(record["study_variant"])
    subject = manifest.agents.get(record["agent_variant"])
    agents = study.seated(subject) if study and subject else {SUBJECT: subject}
    for seat, side in seats_of(record).items():
        yield side["usage"], agent.fallback_price if (agent := agents.get(seat)) else None
