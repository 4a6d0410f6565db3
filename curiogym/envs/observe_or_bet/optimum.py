"""The best way to play for a team that knows the bias, by dynamic programming.

All that matters of the past is the *lead*: how many more times one colour was seen than the other.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Context, Decimal
from functools import cached_property, lru_cache
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

TIE = 1e-12


@lru_cache(maxsize=4096)
def edge(lead: int, bias: float) -> float:
    """The expected points of a bet on the colour with this lead."""
    odds = float(Context().power(Decimal((1 - bias) / bias), abs(lead)))  # alike on every machine
    return math.copysign((2 * bias - 1) * (1 - odds) / (1 + odds), lead)


def mean_points(bet: int, lights: Sequence[Sequence[int]]) -> list[float]:
    """The mean points of a player in each turn, if all make the same bet throughout."""
    share = bet / len(lights)
    return [share * sum(turn) for turn in zip(*lights, strict=True)]


@dataclass(frozen=True)
class Optimum:
    """`lookers[turn][abs(lead)]` is how many should look. Each player then expects `points`."""

    bias: float
    players: int
    lookers: list[bytes]
    points: float

    def looks(self, player: int, turn: int, lead: int) -> bool:
        """Whether a player should look. They take it in turns, so that all pay alike."""
        return (player - turn) % self.players < self.lookers[turn][abs(lead)]

    def points_on(self, lights: Sequence[Sequence[int]]) -> list[float]:
        """The mean points of a player in each turn, where each one's lights are 1 or -1."""
        lead, points = 0, list[float]()
        for turn, by_lead in enumerate(self.lookers):
            bet, lookers, won = 1 if lead >= 0 else -1, by_lead[abs(lead)], 0
            if not lookers:  # a look that is not worth it now never will be
                return points + mean_points(bet, lights)[turn:]
            for player, own in enumerate(lights):
                if (player - turn) % self.players < lookers:
                    lead += own[turn]
                else:
                    won += bet * own[turn]
            points.append(won / self.players)
        return points

    @cached_property
    def look_chances(self) -> list[float]:
        """The chance that a player looks in each turn."""
        return [
            sum(chance * self.lookers[turn][abs(lead)] for lead, chance in leads.items())
            / self.players
            for turn, leads in enumerate(self._leads())
        ]

    @cached_property
    def openings(self) -> list[int]:
        """For each player, in how many turns from the first it looks whatever has been seen."""
        return [self._opening(player) for player in range(self.players)]

    def _opening(self, player: int) -> int:
        def must_look(numbered: tuple[int, dict[int, float]]) -> bool:
            return all(self.looks(player, numbered[0], lead) for lead in numbered[1])

        return len(list(takewhile(must_look, enumerate(self._leads()))))

    def _leads(self) -> Iterator[dict[int, float]]:
        """Before each turn, the chance of each lead that the usual colour can have."""
        leads = {0: 1.0}
        for lookers in self.lookers:
            yield leads
            before, leads = leads, defaultdict(float)
            for lead, chance in before.items():
                for hits in range((looks := lookers[abs(lead)]) + 1):
                    leads[lead + 2 * hits - looks] += chance * _binomial(hits, looks, self.bias)


@lru_cache(maxsize=32)
def optimum(turns: int, bias: float, players: int) -> Optimum:
    reach, lookers = turns * players, []
    for options in _options(turns, bias, players):
        value = options.max(axis=0)
        lookers.append(bytes((options >= value - TIE).argmax(axis=0)[reach:].tolist()))
    return Optimum(bias, players, lookers[::-1], float(value[reach]) / players)


def lone_values(turns: int, bias: float, turn: int, lead: int) -> tuple[float, float]:
    """The points that one player expects from here on, with a bet on the leader and with a look."""
    bet, look = _lone_options(turns, bias)[turns - 1 - turn][:, turns + lead].tolist()
    return bet, look


@lru_cache(maxsize=4)
def _lone_options(turns: int, bias: float) -> list[NDArray[np.float64]]:
    return list(_options(turns, bias, 1))


def _options(turns: int, bias: float, players: int) -> Iterator[NDArray[np.float64]]:
    """From the last turn back: the team's expected points, by how many look and by the lead."""
    reach = turns * players
    edges = np.array([edge(lead, bias) for lead in range(-reach, reach + 1)])
    is_usual = (1 + edges / (2 * bias - 1)) / 2
    value = np.zeros(len(edges))
    for _ in range(turns):
        options = np.outer(range(players, -1, -1), np.abs(edges))
        for looks in range(players + 1):
            for hits in range(looks + 1):
                chance = is_usual * _binomial(hits, looks, bias)
                chance += (1 - is_usual) * _binomial(hits, looks, 1 - bias)
                # What rolls round from the far end lands on leads that no game can reach.
                options[looks] += chance * np.roll(value, looks - 2 * hits)
        value = options.max(axis=0)
        yield options


def _binomial(hits: int, looks: int, chance: float) -> float:
    return math.comb(looks, hits) * chance**hits * (1 - chance) ** (looks - hits)
