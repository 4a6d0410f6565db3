"""Running a study's script from one round of questions to the next, and what it pays on the way."""

import copy
import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from curiogym.envs.core.study import SUBJECT, Ask, EpisodeRNG, Reward, Study, Tell, Trial
from curiogym.envs.core.tools import ToolCall
from curiogym.errors import InputError, unknown

MAX_EVENTS = 100_000  # between two questions
PLAIN = frozenset({str, int, float, bool, type(None), np.float64})
Answer = str | ToolCall | None
Answers = dict[str, Answer]  # of one round, by seat


@dataclass
class Round:
    """What a script yielded, up to its next questions. It has none if the episode is over."""

    asks: dict[str, Ask] = field(default_factory=dict)
    tells: list[Tell] = field(default_factory=list)
    trials: list[Trial] = field(default_factory=list)
    rewards: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    is_list: bool = False


class ScriptRun:
    """One run of `Study.play`. `round` is the latest."""

    def __init__(self, study: Study, task: int, seed: int) -> None:
        self.study, self.task, self.seed = study, task, seed
        self._script = study.play(task, EpisodeRNG(seed))
        self.round = self._next_round(None)

    def answer(self, answers: Answers) -> Round:
        listed = [answers[seat] for seat in self.round.asks]
        self.round = self._next_round(listed if self.round.is_list else listed[0])
        return self.round

    def _next_round(self, sent: object) -> Round:
        found, name = Round(), self.study.name
        for _ in range(MAX_EVENTS):
            try:
                event, sent = self._script.send(sent), None
            except StopIteration:
                return found
            match event:
                case Ask() | [Ask(), *_]:
                    found.is_list = not isinstance(event, Ask)
                    for ask in [event] if isinstance(event, Ask) else event:
                        self._add_ask(ask, found.asks)
                    return found
                case Tell():
                    self._check_seat(event.seat)
                    found.tells.append(event)
                case Reward():
                    self._check_seat(event.seat)
                    if not math.isfinite(amount := float(getattr(event, self.study.reward))):
                        raise InputError(f"{name} paid {amount}, which is no reward")
                    found.rewards[event.seat] += amount
                case Trial():
                    found.trials.append(Trial(copied(dict(event))))
                case _:
                    raise InputError(f"{name} yielded {event!r}, not Ask, Tell, Reward or Trial")
        raise InputError(f"{name} yielded {MAX_EVENTS:,} times without asking anything")

    def _add_ask(self, ask: Ask, asks: dict[str, Ask]) -> None:
        if not isinstance(ask, Ask) or ask.seat in asks:
            raise InputError(f"{self.study.name}: a list must hold one Ask for each seat in it")
        self._check_seat(ask.seat)
        if not all(isinstance(label, str) for label in ask.choices):
            raise InputError(f"{self.study.name}: choices must be text, such as '1'")
        asks[ask.seat] = ask

    def _check_seat(self, seat: str) -> None:
        if seat != SUBJECT and seat not in self.study.partners:
            raise unknown("seat", seat, self.study.seats, self.study.name)


def copied(value: Any) -> Any:
    """A deep copy, so that a policy, a study and the record never edit one another's values."""
    if type(value) in PLAIN:  # most are, and `deepcopy` is slow on them
        return value
    if type(value) is dict:
        return {k: inner if type(inner) in PLAIN else copied(inner) for k, inner in value.items()}
    return copy.deepcopy(value)
