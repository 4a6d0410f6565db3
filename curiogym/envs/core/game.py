"""One episode in progress. Gymnasium, PettingZoo and the episode loop are all faces on this."""

import math
import zlib
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from curiogym.envs.core.referee import Referee
from curiogym.envs.core.script import Answer, Answers, Round, ScriptRun, copied
from curiogym.envs.core.study import SUBJECT, Ask, Study, Trial
from curiogym.envs.core.tools import (
    ANSWER,
    Tool,
    answer_tool,
    as_tool,
    native_calls,
    read_native,
    read_written,
)
from curiogym.envs.core.turn import Message, Reply, Turn, as_reply
from curiogym.envs.reader import read_choice
from curiogym.errors import InputError, unknown

READER_VERSION = 2  # goes up when a reply could be read differently, so that no run mixes the two
MAX_TURNS = 5_000  # for each seat, unless the study says otherwise
# The game and the run fill these in, so a study's trials may not.
RESERVED_COLUMNS = {"agent", "episode", "task", "repeat", "trial", "invalid", "truncated"}
Row = dict[str, Any]


class Step(NamedTuple):
    """What one reply led to: how it was read, each seat's reward, and each seat's ended trial."""

    answer: str | None
    rewards: Mapping[str, float]
    trials: Mapping[str, Row]

    @property
    def reward(self) -> float:
        """The subject's."""
        return self.rewards.get(SUBJECT, 0.0)


@dataclass(slots=True)
class Seat:
    """One seat's side of the game."""

    messages: list[Message] = field(default_factory=list)
    trials: list[Row] = field(default_factory=list)
    reward: float = 0.0
    replies: int = 0
    told: list[str] = field(default_factory=list)  # to arrive with its next question
    context_start: int = 0
    offered: str = ""  # the tools, as they were last described
    asked_again: bool = False
    # Of the trial in progress:
    invalid: bool = False
    truncated: bool = False
    tallies: Counter[str] = field(default_factory=Counter)


class Game:
    """Runs a study's script: reads replies, asks again once, and keeps each seat's conversation.

    `waiting` has the question of each seat that is yet to answer. Seats that move at once can
    answer in any order: the script goes on, and they learn of each other, only when all have.
    """

    def __init__(self, study: Study, task: int, seed: int) -> None:
        if not isinstance(task, int | np.integer) or not 0 <= task < study.task_count():
            raise InputError(f"{study.name} has tasks 0 to {study.task_count() - 1}, not {task!r}")
        self.study = study
        self.seed = seed
        self.seats = {seat: Seat() for seat in study.seats}
        self.waiting: dict[str, Ask] = {}
        self.truncated = False
        self._answers: Answers = {}
        run = ScriptRun(study, int(task), seed)
        if not run.round.asks or run.round.trials or any(run.round.rewards.values()):
            raise InputError(f"{study.name} must ask something before it pays, or ends a trial")
        self._referee = Referee(run)
        self._begin(run.round)

    @property
    def over(self) -> bool:
        return not self.waiting

    @property
    def seat(self) -> str:
        """Who is to answer next. Once the game is over, that is the subject."""
        return next(iter(self.waiting), SUBJECT)

    def text(self, seat: str) -> str:
        """The latest question to a seat or, once the game is over, the last words to it."""
        if self.over:
            return "\n\n".join(self.seats[seat].told) or self.study.say("end")
        asked = (
            m["content"] for m in reversed(self.seats[seat].messages) if m["role"] != "assistant"
        )
        return next(asked, "")

    def question(self, seat: str) -> dict[str, Any]:
        """The `choices`, `prefix`, `state` and any `tools` of a seat's pending question."""
        if (ask := self.waiting.get(seat)) is None:
            return {"choices": (), "prefix": "", "state": {}}
        question = {"choices": tuple(ask.choices), "prefix": ask.prefix, "state": copied(ask.state)}
        if ask.tools:
            question["tools"] = tuple(copied(as_tool(tool).schema) for tool in ask.tools)
        return question

    def turn(self, rng: np.random.Generator, seat: str | None = None) -> Turn:
        """A seat's pending question as a policy takes it."""
        own = self.seats[seat := seat or self.seat]
        return Turn(messages=own.messages[own.context_start :], rng=rng, **self.question(seat))

    def step(self, reply: str | Reply, seat: str | None = None) -> Step:
        """Take a seat's reply to its pending question."""
        reply = as_reply(reply).parted()
        ask, own = self.waiting[seat := seat or self.seat], self.seats[seat]
        answer, cut_off = self._take(reply, ask, own), not reply.is_complete
        last_try = own.asked_again or not ask.again
        own.truncated |= cut_off
        own.invalid |= answer is None and last_try and not cut_off
        if tallies := self.study.tally(reply):
            own.tallies.update(tallies)
        own.asked_again = answer is None and not last_try

        step = Step(None if answer is None else str(answer), {}, {})
        if own.asked_again:
            phrase = "again_tools" if ask.tools else "again_choice" if ask.choices else "again_text"
            _post(own, self.study.say(phrase, labels=", ".join(ask.choices), calls=own.offered))
        else:
            self._answers[seat] = answer
            del self.waiting[seat]
            if not self.waiting:
                step = self._next_round(step.answer)
        limit = self.study.max_turns or MAX_TURNS
        if any(self.seats[s].replies >= limit for s in self.waiting):
            rewards = defaultdict(float, step.rewards)
            for owing, cost in self._referee.unpaid_costs(self._answers).items():
                self.seats[owing].reward += cost
                rewards[owing] += cost
            step = step._replace(rewards=rewards)
            self._truncate()
        return step

    def _take(self, reply: Reply, ask: Ask, own: Seat) -> Answer:
        """Add a reply to the conversation, and read it."""
        own.replies += 1
        own.messages.append({"role": "assistant", "content": reply.text})
        if not (ask.tools or reply.tool_calls):
            return read_reply(ask, reply)
        tools = {tool.name: tool for tool in map(as_tool, ask.tools)}
        labels = {ANSWER: answer_tool(tuple(ask.choices))} if ask.choices else {}
        if not reply.is_complete:
            return None
        if not (calls := native_calls(reply.tool_calls, labels | tools, own.replies)):
            return _read_call_or_label(ask, reply, tools)
        own.messages[-1]["tool_calls"] = calls
        call = read_native(calls, labels | tools)
        return call.arguments["label"] if call and call.name not in tools else call

    def _next_round(self, answer: str | None) -> Step:
        found = self._referee.answer(self._answers)
        ended: dict[str, Row] = {}
        for trial in found.trials:
            seat = trial["seat"] if trial.get("seat") in self.study.seats else SUBJECT
            if seat in ended:
                raise InputError(f"{self.study.name} must ask something between two trials")
            ended[seat] = copied(self._record(trial, self.seats[seat]))
        for seat, amount in found.rewards.items():
            self.seats[seat].reward += amount
        self._begin(found)
        return Step(answer, found.rewards, ended)

    def _begin(self, found: Round) -> None:
        self._answers, self.waiting = {}, found.asks.copy()
        for tell in found.tells:
            self.seats[tell.seat].told.append(tell.text)
        for seat, ask in found.asks.items():
            own, text = self.seats[seat], ask.text
            if ask.fresh:
                own.context_start, own.offered = len(own.messages), ""
            offered = "\n".join(as_tool(t).signature() for t in ask.tools) if ask.tools else ""
            if offered and offered != own.offered:
                own.offered, text = offered, f"{text}\n\n{self.study.say('tools', calls=offered)}"
            _post(own, text)

    def _record(self, trial: Trial, own: Seat) -> Row:
        if taken := RESERVED_COLUMNS.intersection(trial):
            raise InputError(f"{self.study.name} may not name a trial column {min(taken)!r}")
        row: Row = {"trial": len(own.trials)}
        for column, value in trial.items():
            value = value.item() if isinstance(value, np.generic) else value
            if value is not None and not (isinstance(value, float) and math.isnan(value)):
                row[column] = int(value) if isinstance(value, bool) else value
        row.update(own.tallies, invalid=int(own.invalid), truncated=int(own.truncated))
        own.trials.append(row)
        own.invalid = own.truncated = False
        own.tallies = Counter()
        return row

    def _truncate(self) -> None:
        """End a runaway episode. A last trial marks it, so that no score takes it for whole."""
        for seat, own in self.seats.items():
            while seat in self.waiting and own.messages[-1]["role"] != "assistant":
                own.messages.pop()
            if seat == SUBJECT or own.trials:
                own.truncated = True
                self._record(Trial(), own)
        self.waiting, self.truncated = {}, True


def _post(own: Seat, text: str) -> None:
    """What follows a native call is its result."""
    content = "\n\n".join([*own.told, text])
    own.told.clear()
    calls = own.messages[-1].get("tool_calls", ()) if len(own.messages) > own.context_start else ()
    results = [{"role": "tool", "tool_call_id": call["id"], "content": content} for call in calls]
    own.messages += results or [{"role": "user", "content": content}]


def _read_call_or_label(ask: Ask, reply: Reply, tools: dict[str, Tool]) -> Answer:
    call = read_written(reply.text, tools) if tools else None
    return call if call or (tools and not ask.choices) else read_reply(ask, reply)


def read_reply(ask: Ask, reply: Reply) -> str | None:
    """The label or text that a reply's words give as their answer."""
    said, cut_off = reply.text, not reply.is_complete
    if not ask.choices and ask.read is None:
        return said.strip() or None
    if (label := said.strip().removeprefix(ask.prefix)) in ask.choices:
        may_go_on = cut_off and any(o != label and o.startswith(label) for o in ask.choices)
        return None if may_go_on else label
    if cut_off:  # what is missing might have changed the answer
        return None
    if ask.read is not None:
        return ask.read(said)
    meanings = ask.choices if isinstance(ask.choices, Mapping) else None
    return read_choice(said, tuple(ask.choices), meanings)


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
    """A scripted partner is part of the environment, so it draws from the same seed."""
    return np.random.default_rng([seed, zlib.crc32(seat.encode())])


def step_info(game: Game, seat: str, answer: str | None, trials: list[Row]) -> dict[str, Any]:
    """A seat's `info` in Gymnasium or PettingZoo."""
    info = {**game.question(seat), "answer": answer}
    return info | {"trial": trials[-1], "trials": trials} if trials else info
