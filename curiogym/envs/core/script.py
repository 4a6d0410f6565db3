"""Running a study's script from one round of questions to the next, and what it pays on the way."""

import copy
from dataclasses import dataclass
from math import isfinite, isnan
from operator import attrgetter
from typing import Any

import numpy as np

from curiogym.envs.core.study import SUBJECT, Ask, EpisodeRNG, Reward, Study, Tell, Trial
from curiogym.envs.core.tools import ToolCall
from curiogym.errors import InputError, unknown

EVENTS = range(100_000)  # at most, between two questions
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
        self._send = study.play(task, EpisodeRNG(seed)).send
        self._unpaid, self._pays = dict.fromkeys(study.seats, 0.0), attrgetter(study.reward)
        self._is_plain = study.yields_plain_values
        self._asked: str | list[str] = SUBJECT  # a list, if a list was yielded
        self._labels: object = ()  # the last tuple that was found to hold only text
        self.answer({SUBJECT: None})

    def answer(self, answers: Answers) -> Round:
        """Every step of every episode comes through here, so it makes few calls."""
        send, asked, rewards = self._send, self._asked, self._unpaid.copy()
        sent: Any = answers[asked] if isinstance(asked, str) else list(map(answers.get, asked))
        found = self.round = Round({}, [], [], rewards)
        for _ in EVENTS:
            try:
                event = send(sent)
            except StopIteration:
                return found
            sent = None
            if isinstance(event, Reward) and event.seat in rewards:
                if not isfinite(amount := float(self._pays(event))):
                    raise InputError(f"{self.study.name} paid {amount}, which is no reward")
                rewards[event.seat] += amount
            elif isinstance(event, Trial):
                found.trials.append(event if self._is_plain else _row(event, self.study))
            elif isinstance(event, Ask):
                if event.choices is not self._labels or event.seat not in rewards or event.or_text:
                    self._check(event)
                self._asked, found.asks[event.seat] = event.seat, event
                return found
            elif isinstance(event, Tell) and event.seat in rewards:
                found.tells.append(event)
            else:
                found.asks = self._at_once(event)
                self._asked = list(found.asks)
                return found
        raise InputError(f"{self.study.name} yielded {len(EVENTS):,} times without asking anything")

    def _at_once(self, event: Any) -> dict[str, Ask]:
        """The questions in a list. Any other event is a mistake."""
        name = self.study.name
        if isinstance(event, Reward | Tell):
            raise unknown("seat", event.seat, self.study.seats, name)
        if not (isinstance(event, list | tuple) and event and isinstance(event[0], Ask)):
            raise InputError(f"{name} yielded {event!r}, not Ask, Tell, Reward or Trial")
        asks = {ask.seat: self._check(ask) for ask in event if isinstance(ask, Ask)}
        if len(asks) < len(event):
            raise InputError(f"{name}: a list must hold one Ask for each seat in it")
        return asks

    def _check(self, ask: Ask) -> Ask:
        if ask.seat not in self._unpaid:
            raise unknown("seat", ask.seat, self.study.seats, self.study.name)
        if not all(isinstance(label, str) for label in ask.choices):
            raise InputError(f"{self.study.name}: choices must be text, such as '1'")
        if ask.or_text and (ask.choices or not ask.tools):
            raise InputError(f"{self.study.name}: or_text needs tools, and takes no choices")
        self._labels = ask.choices if type(ask.choices) is tuple else ()
        return ask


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
