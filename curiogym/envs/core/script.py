"""Running a study's script from one round of questions to the next, and what it pays on the way."""

import copy
from dataclasses import dataclass
from math import isfinite, isnan
from typing import Any

import numpy as np

from curiogym.envs.core.study import SUBJECT, Ask, EpisodeRNG, Reward, Study, Tell, Trial
from curiogym.envs.core.tools import ToolCall
from curiogym.errors import InputError, unknown

MOST_EVENTS = 100_000  # between two questions
PLAIN = frozenset({str, int, float, bool, type(None), np.float64})
# The game and the run fill these in, so a study's trials may not.
RESERVED_COLUMNS = {"agent", "episode", "task", "repeat", "trial", "invalid", "truncated"}
Row = dict[str, Any]
Answer = str | ToolCall | None
Answers = dict[str, Answer]  # of one round, by seat


@dataclass(slots=True)
class Round:
    """What a script yielded, up to its next questions. It has none if the episode is over."""

    asks: dict[str, Ask]
    tells: list[Tell]
    trials: list[Row]
    rewards: dict[str, float]  # for every seat


class ScriptRun:
    """One run of `Study.play`. `round` is the latest."""

    def __init__(self, study: Study, task: int, seed: int) -> None:
        self.study, self.task, self.seed = study, task, seed
        self._script = study.play(task, EpisodeRNG(seed))
        self._asked: str | list[str] = SUBJECT  # a list, if a list was yielded
        self.answer({SUBJECT: None})

    def answer(self, answers: Answers) -> Round:
        """Send the answers to the script, and run it up to its next questions."""
        study, asked = self.study, self._asked
        sent: Any = answers[asked] if isinstance(asked, str) else list(map(answers.get, asked))
        found = self.round = Round({}, [], [], dict.fromkeys(study.seats, 0.0))
        for _ in range(MOST_EVENTS):
            try:
                event, sent = self._script.send(sent), None
            except StopIteration:
                return found
            if isinstance(event, Trial):
                found.trials.append(_row(event, study))
            elif isinstance(event, Tell):
                self._check_seat(event.seat)
                found.tells.append(event)
            elif isinstance(event, Reward):
                self._check_seat(event.seat)
                amount = float(event.payoff if study.reward == "payoff" else event.curiosity)
                if not isfinite(amount):
                    raise InputError(f"{study.name} paid {amount}, which is no reward")
                found.rewards[event.seat] += amount
            else:
                found.asks = self._questions(event)
                self._asked = event.seat if isinstance(event, Ask) else list(found.asks)
                return found
        raise InputError(f"{study.name} yielded {MOST_EVENTS:,} times without asking anything")

    def _questions(self, event: Any) -> dict[str, Ask]:
        """An `Ask`, or those in a list, by seat. Any other event is a mistake."""
        name, listed = self.study.name, [event] if isinstance(event, Ask) else event
        if not (isinstance(listed, list | tuple) and listed and isinstance(listed[0], Ask)):
            raise InputError(f"{name} yielded {event!r}, not Ask, Tell, Reward or Trial")
        asks = {ask.seat: ask for ask in listed if isinstance(ask, Ask)}
        for ask in asks.values():
            self._check_seat(ask.seat)
            if not all(isinstance(label, str) for label in ask.choices):
                raise InputError(f"{name}: choices must be text, such as '1'")
            if ask.or_text and (ask.choices or not ask.tools):
                raise InputError(f"{name}: or_text needs tools, and takes no choices")
        if len(asks) < len(listed):
            raise InputError(f"{name}: a list must hold one Ask for each seat in it")
        return asks

    def _check_seat(self, seat: str) -> None:
        if seat not in self.study.seats:
            raise unknown("seat", seat, self.study.seats, self.study.name)


def _row(trial: Trial, study: Study) -> Row:
    """A copy with plain numbers, and without its empty cells."""
    if taken := RESERVED_COLUMNS.intersection(trial):
        raise InputError(f"{study.name} may not name a trial column {min(taken)!r}")
    row: Row = {"trial": None}  # its number comes first
    for column, value in trial.items():
        value = value.item() if isinstance(value, np.generic) else value
        if value is not None and not (isinstance(value, float) and isnan(value)):
            row[column] = int(value) if isinstance(value, bool) else copied(value)
    return row


def copied(value: Any) -> Any:
    """A deep copy, so that a policy, a study and the record never edit one another's values."""
    if type(value) in PLAIN:  # most are, and `deepcopy` is slow on them
        return value
    if type(value) is tuple and PLAIN.issuperset(map(type, value)):
        return value
    if type(value) is dict:
        return {k: inner if type(inner) in PLAIN else copied(inner) for k, inner in value.items()}
    return copy.deepcopy(value)
