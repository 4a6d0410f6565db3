"""One episode in progress. Gymnasium, PettingZoo and the episode loop are all faces on this."""

import copy
import math
import zlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from curiogym.envs.core.study import SUBJECT, Ask, EpisodeRNG, Reward, Study, Tell, Trial
from curiogym.envs.core.turn import Message, Reply, Turn, as_reply
from curiogym.envs.reader import read_choice
from curiogym.errors import InputError, unknown

READER_VERSION = 2  # goes up when a reply could be read differently, so that no run mixes the two
# The game and the run fill these in, so a study's trials may not.
RESERVED_COLUMNS = {"agent", "episode", "task", "repeat", "trial", "invalid", "truncated"}


class Step(NamedTuple):
    """What one reply led to. `reward` is the subject's; `trial` is set if the reply ended one."""

    answer: str | None
    reward: float
    trial: dict[str, Any] | None


class Game:
    """Runs a study's script: reads replies, asks again once, and keeps each seat's conversation."""

    def __init__(self, study: Study, task: int, seed: int) -> None:
        if not isinstance(task, int | np.integer) or not 0 <= task < study.task_count():
            raise InputError(f"{study.name} has tasks 0 to {study.task_count() - 1}, not {task!r}")
        self.study = study
        self.seed = seed
        self.messages: dict[str, list[Message]] = {seat: [] for seat in study.seats}
        self.trials: list[dict[str, Any]] = []
        self.over = False
        self._task = int(task)
        self._script = study.play(self._task, EpisodeRNG(seed))
        self._answers: list[tuple[str, str | None]] = []  # by seat: all that the script was sent
        self._told: dict[str, list[str]] = {seat: [] for seat in study.seats}
        self._context_start = dict.fromkeys(study.seats, 0)
        self._asked_again = self._invalid = self._truncated = False
        self._tallies: dict[str, int] = {}
        self._ask: Ask
        self._advance(None)
        if self.over or self.trials:
            raise InputError(f"{study.name} must ask something before it ends a trial or episode")

    @property
    def seat(self) -> str:
        """Who is being asked."""
        return self._ask.seat

    def text(self, seat: str) -> str:
        """The latest question to a seat or, once the game is over, the last words to it."""
        if self.over:
            return "\n\n".join(self._told[seat]) or self.study.say("end")
        asked = (
            each["content"] for each in reversed(self.messages[seat]) if each["role"] == "user"
        )
        return next(asked, "")

    def question(self, seat: str) -> dict[str, Any]:
        """The `choices`, `prefix` and `state` of the question that a seat has pending."""
        if self.over or seat != self.seat:
            return {"choices": (), "prefix": "", "state": {}}
        ask = self._ask
        return {"choices": tuple(ask.choices), "prefix": ask.prefix, "state": _copied(ask.state)}

    def turn(self, rng: np.random.Generator) -> Turn:
        """The pending question as a policy takes it."""
        messages = self.messages[self.seat][self._context_start[self.seat] :]
        return Turn(messages=messages, rng=rng, **self.question(self.seat))

    def step(self, reply: str | Reply) -> Step:
        """Take the reply to the pending question."""
        reply = as_reply(reply).parted()
        ask, cut_off = self._ask, not reply.is_complete
        self.messages[ask.seat].append({"role": "assistant", "content": reply.text})
        answer = _read(ask, reply.text, cut_off)
        last_try = self._asked_again or not ask.again
        if ask.seat == SUBJECT:
            self._truncated |= cut_off
            self._invalid |= answer is None and last_try and not cut_off
            for column, count in self.study.tally(reply).items():
                self._tallies[column] = self._tallies.get(column, 0) + count

        self._asked_again = answer is None and not last_try
        if self._asked_again:
            phrase = "again_choice" if ask.choices else "again_text"
            self._post(self.study.say(phrase, labels=", ".join(ask.choices)))
            return Step(None, 0.0, None)

        trials_before = len(self.trials)
        self._answers.append((ask.seat, answer))
        reward = self._advance(answer)
        if len(self.trials) > trials_before + 1:
            raise InputError(f"{self.study.name} must ask something between two trials")
        if answer is None and ask.seat == SUBJECT and reward:
            reward = self._owed_despite_no_answer(reward, ask)
        ended = _copied(self.trials[-1]) if len(self.trials) > trials_before else None
        return Step(answer, reward, ended)

    def _owed_despite_no_answer(self, paid: float, ask: Ask) -> float:
        """An unreadable reply earns nothing itself, but a total that earlier ones earned is kept.

        What silence throughout would be paid too is no such total. Nor may it beat any label.
        """
        silence = [None if seat == SUBJECT else answer for seat, answer in self._answers]
        if paid == self._last_payment(silence):
            return 0.0
        earlier = [answer for _, answer in self._answers[:-1]]
        return min([paid, *(self._last_payment([*earlier, label]) for label in ask.choices)])

    def _last_payment(self, answers: Sequence[str | None]) -> float:
        """What the last of these answers would be paid, had the episode gone that way."""
        other = Game(self.study, self._task, self.seed)
        return [other._advance(answer) for answer in answers if not other.over][-1]

    def _advance(self, answer: str | None) -> float:
        """Run the script to its next question, and add up what it pays on the way."""
        reward = 0.0
        while True:
            try:
                event = self._script.send(answer)
            except StopIteration:
                self.over = True
                return reward
            answer = None
            match event:
                case Ask() | Tell() if event.seat not in self.messages:
                    raise unknown("seat", event.seat, self.messages, self.study.name)
                case Ask():
                    self._ask = event
                    if not all(isinstance(label, str) for label in event.choices):
                        raise InputError(f"{self.study.name}: choices must be text, such as '1'")
                    if event.fresh:
                        self._context_start[event.seat] = len(self.messages[event.seat])
                    self._post(event.text)
                    return reward
                case Tell():
                    self._told[event.seat].append(event.text)
                case Reward():
                    amount = float(getattr(event, self.study.reward))
                    if not math.isfinite(amount):
                        raise InputError(f"{self.study.name} paid {amount}, which is no reward")
                    if amount < 0:
                        raise InputError(
                            f"{self.study.name} paid {amount}, less than no answer earns; "
                            "shift its rewards so that the lowest is 0"
                        )
                    reward += amount
                case Trial():
                    self._record(event)
                case _:
                    raise InputError(
                        f"{self.study.name} yielded {event!r}, not Ask, Tell, Reward or Trial"
                    )

    def _post(self, text: str) -> None:
        told = self._told[self.seat]
        self.messages[self.seat].append({"role": "user", "content": "\n\n".join([*told, text])})
        told.clear()

    def _record(self, trial: Trial) -> None:
        if taken := RESERVED_COLUMNS.intersection(trial):
            raise InputError(f"{self.study.name} may not name a trial column {min(taken)!r}")
        row: dict[str, Any] = {"trial": len(self.trials)}
        for column, value in trial.items():
            if isinstance(value, np.generic):
                value = value.item()
            if value is not None and not (isinstance(value, float) and math.isnan(value)):
                row[column] = int(value) if isinstance(value, bool) else _copied(value)
        row.update(self._tallies, invalid=int(self._invalid), truncated=int(self._truncated))
        self.trials.append(row)
        self._invalid = self._truncated = False
        self._tallies = {}


def _read(ask: Ask, said: str, cut_off: bool) -> str | None:
    if not ask.choices and ask.read is None:
        return said.strip() or None
    if (label := said.strip().removeprefix(ask.prefix)) in ask.choices:
        may_go_on = cut_off and any(
            each != label and each.startswith(label) for each in ask.choices
        )
        return None if may_go_on else label
    if cut_off:  # what is missing might have changed the answer
        return None
    if ask.read is not None:
        return ask.read(said)
    meanings = ask.choices if isinstance(ask.choices, Mapping) else None
    return read_choice(said, tuple(ask.choices), meanings)


def _copied(value: Any) -> Any:
    """A deep copy, so that a policy, a study and the record never edit one another's values."""
    if isinstance(value, str | int | float):  # most are, and `deepcopy` is slow on them
        return value
    if type(value) is dict:
        return {key: _copied(each) for key, each in value.items()}
    return copy.deepcopy(value)


def start_game(
    study: Study, seed: int | None, options: Mapping[str, Any], seeds: np.random.Generator
) -> Game:
    """The game that an environment's `reset` asks for. With no seed, `seeds` draws one."""
    for key in options.keys() - {"task"}:
        raise unknown("reset option", key, ["task"])
    if seed is None:
        seed = int(seeds.integers(2**48))
    # The task has a stream of its own, so naming the task that was drawn gives the same episode.
    drawn = int(np.random.default_rng([seed, 1]).integers(study.task_count()))
    return Game(study, options.get("task", drawn), seed)


def scripted_rng(seed: int, seat: str) -> np.random.Generator:
    """A scripted partner is part of the environment, so its luck comes from the same seed."""
    return np.random.default_rng([seed, zlib.crc32(seat.encode())])
