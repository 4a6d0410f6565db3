"""What a study's `action_values` say of a seat's moves."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from curiogym.envs.core.game import Game
from curiogym.envs.core.study import SUBJECT, Study, overrides
from curiogym.envs.core.turn import Turn
from curiogym.errors import InputError

TIE = 1e-9


class Moves(NamedTuple):
    """A seat's turns in one episode, how each reply was read, and the reward after each."""

    study: Study
    turns: list[Turn]
    answers: list[str | None]
    rewards: list[float]

    def advantages(self) -> list[float]:
        """Each move's value, less the best move's. An unreadable one is 1 worse than the worst."""
        values = map(self.study.action_values, self.turns)
        return [
            own.get(answer or "", min(own.values()) - 1) - max(own.values())
            for own, answer in zip(values, self.answers, strict=True)
        ]

    def is_flawless(self) -> bool:
        return min(self.advantages()) >= -TIE


def best_of(values: Mapping[str, float]) -> list[str]:
    best = max(values.values())
    return [reply for reply, value in values.items() if value >= best - TIE]


def require_values(study: Study, feature: str) -> None:
    if not overrides(study, Study.action_values):
        raise InputError(f"{feature} needs a study's `action_values`, and {study.name} has none")
    study.action_values(Game(study, 0, 0).turn(np.random.default_rng(0), SUBJECT))
    if study.partners:
        raise InputError(f"{feature} takes only studies with one seat, and {study.name} has more")
