"""One episode in progress. Gymnasium, PettingZoo and the episode loop all drive this."""

import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from curiogym.envs.core.by_probability import expected_columns
from curiogym.envs.core.players import by_chance
from curiogym.envs.core.referee import Referee
from curiogym.envs.core.script import Answer, Answers, Round, Row, ScriptRun, copied
from curiogym.envs.core.study import SUBJECT, Ask, Study
from curiogym.envs.core.tools import (
    ANSWER,
    Schema,
    as_tool,
    checked_calls,
    has_json_arguments,
    native_calls,
    sole_call,
)
from curiogym.envs.core.turn import Ending, Message, Player, Reply, Turn, as_reply
from curiogym.envs.core.unreadable import calls_in_text, tools_on_offer, why_unreadable
from curiogym.envs.reader import read_choice
from curiogym.errors import InputError, unknown

READER_VERSION = 3  # goes up when a reply could be read differently, so that no run mixes the two
MAX_TURNS = 5_000  # for each seat, unless the study says otherwise
NO_QUESTION = Ask("")
ANSWER_LINE = "Answer: "


@dataclass(slots=True)
class Step:
    """What one reply led to: how it was read, each seat's reward, and each seat's ended trial."""

    answer: str | None
    rewards: dict[str, float]
    trials: dict[str, Row]
    why_unreadable: str = ""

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
    question: str = ""  # the latest
    told: list[str] = field(default_factory=list)  # to arrive with its next question
    calls: Sequence[Schema] = ()  # native ones, which await their result
    context_start: int = 0
    offered: str = ""  # the tools, as they were last described
    asked_again: bool = False
    # Of the trial in progress:
    invalid: int = 0
    truncated: int = 0
    tallies: Counter[str] = field(default_factory=Counter)
    expected: Row = field(default_factory=dict)  # columns from label probabilities
    start: int = 0  # the replies before it

    def post(self, text: str) -> None:
        """Put a question. What follows a native call is its result."""
        if self.told:
            text = "\n\n".join([*self.told, text])
            self.told.clear()
        self.question = text
        if self.calls:
            results = ({"role": "tool", "tool_call_id": call["id"]} for call in self.calls)
            self.messages += [result | {"content": text} for result in results]
            self.calls = ()
        else:
            self.messages.append({"role": "user", "content": text})

    def end_trial(self, row: Row) -> Row:
        row["trial"] = len(self.trials)
        row.update(
            {**self.tallies, **self.expected}, invalid=self.invalid, truncated=self.truncated
        )
        self.trials.append(row)
        self.expected, self.start = {}, self.replies
        self.invalid, self.truncated, self.tallies = 0, 0, Counter()
        return row


class Game:
    """Runs a study's script: reads replies, asks again once, and keeps each seat's conversation.

    `waiting` has the question of each seat that is yet to answer. Seats that move at once can
    answer in any order: the script goes on, and they learn of each other, only when all have.
    """

    def __init__(self, study: Study, task: int, seed: int, repeat: int | None = None) -> None:
        if not isinstance(task, int | np.integer) or not 0 <= task < study.task_count():
            raise InputError(f"{study.name} has tasks 0 to {study.task_count() - 1}, not {task!r}")
        self.study, self.task, self.seed, self.repeat = study, int(task), seed, repeat
        self._replies: list[tuple[str | Reply, str]] = []
        self.seats = {seat: Seat() for seat in study.seats}
        self.waiting: dict[str, Ask] = {}
        self.truncated = False
        self._answers: Answers = {}
        self._history: list[Answers] = []
        run = ScriptRun(study, int(task), seed)
        if not run.round.asks or run.round.trials or any(run.round.rewards.values()):
            raise InputError(f"{study.name} must ask something before it pays, or ends a trial")
        self._referee = None if study.prices_silence else Referee(run)
        self._answer = (self._referee or run).answer
        self._begin(run.round)

    def __reduce__(self) -> tuple[Any, ...]:
        """A running script cannot be copied, so a copy plays the same replies again."""
        return _replayed, (self.study, self.task, self.seed, self.repeat, self._replies)

    @property
    def over(self) -> bool:
        return not self.waiting

    @property
    def terminated(self) -> bool:
        return self.over and not self.truncated

    @property
    def seat(self) -> str:
        """Who is to answer next. Once the game is over, that is the subject."""
        return next(iter(self.waiting), SUBJECT)

    def text(self, seat: str) -> str:
        """The latest question to a seat or, once the game is over, the last words to it."""
        if self.waiting:
            return self.seats[seat].question
        return "\n\n".join(self.seats[seat].told) or self.study.say("end")

    def info(self, seat: str, answer: str | None, trials: list[Row]) -> dict[str, Any]:
        """A seat's `info` in Gymnasium or PettingZoo."""
        ask = self.waiting.get(seat, NO_QUESTION)
        info: dict[str, Any] = {
            "choices": tuple(ask.choices),
            "prefix": ask.prefix,
            "state": copied(ask.state),
            "answer": answer,
        }
        if ask.tools:
            info["tools"], info["or_text"] = _schemas(ask), ask.takes_text
        if trials:
            info["trial"], info["trials"] = trials[-1], trials
        return info

    def turn(self, rng: np.random.Generator, seat: str | None = None) -> Turn:
        """A seat's pending question as a policy takes it."""
        ask, own = self.waiting.get(seat := seat or self.seat, NO_QUESTION), self.seats[seat]
        messages, state = own.messages[own.context_start :], copied(ask.state)
        place = self.study.name, self.task, self.repeat, bool(ask.tools) and ask.takes_text
        return Turn(messages, tuple(ask.choices), ask.prefix, state, rng, _schemas(ask), *place)

    def ending(self, seat: str) -> Ending:
        """How the episode ended for a seat."""
        own, place = self.seats[seat], (self.study.name, self.task, self.repeat)
        return Ending(self.text(seat), own.reward, copied(own.messages), *place)

    def step(self, reply: str | Reply, seat: str | None = None) -> Step:
        """Take a seat's reply to its pending question."""
        ask, own = self.waiting[seat := seat or self.seat], self.seats[seat]
        heard = as_reply(reply).parted()
        is_fresh = own.replies == own.start and len(own.messages) == own.context_start + 1
        own.replies += 1
        answer = self._hear(heard, ask, own)
        is_alone = list(self.waiting) == [SUBJECT] and not self._answers
        if heard.label_probabilities and is_fresh and is_alone and answer is not None:
            chances = {label: heard.label_probabilities.get(label, 0) for label in ask.choices}
            own.expected = expected_columns(
                self.study, self.task, self.seed, self._history, chances
            )
        read, why = (None, why_unreadable(ask, heard)) if answer is None else (str(answer), "")
        self._replies.append((reply, seat))

        if own.asked_again:
            own.post(self._second_request(ask, why, own.offered))
        else:
            self._answers[seat] = answer
            del self.waiting[seat]
        step = Step(read, {}, {})
        if not self.waiting:
            self._history.append(self._answers)
            step = self._begin(self._answer(self._answers), read)
        step.why_unreadable = why
        most = self.study.max_turns or MAX_TURNS
        is_spent = any(self.seats[asked].replies >= most for asked in self.waiting)
        return self._truncated(step) if is_spent else step

    def _second_request(self, ask: Ask, why: str, calls: str) -> str:
        """Say what was wrong, and show the form. A study's own reader may need its own prefix."""
        kind = _tools_phrase(ask) if ask.tools else "choice" if ask.choices else "text"
        lines = "\n".join((ask.prefix if ask.read else ANSWER_LINE) + each for each in ask.choices)
        return self.study.say(f"again_{kind}", why=why, labels=lines, calls=calls)

    def _hear(self, reply: Reply, ask: Ask, own: Seat) -> Answer:
        """Read a reply, and note what it means for the trial."""
        answer, cut_off = self._take(reply, ask, own), not reply.is_complete
        last_try = own.asked_again or not ask.again
        own.truncated |= cut_off
        own.invalid |= answer is None and last_try and not cut_off
        own.tallies.update(self.study.tally(reply))
        own.asked_again = answer is None and not last_try
        return answer

    def _take(self, reply: Reply, ask: Ask, own: Seat) -> Answer:
        """Add a reply to the conversation, and read it."""
        own.messages.append({"role": "assistant", "content": reply.text})
        if not (ask.tools or reply.tool_calls or ANSWER in reply.text):
            return read_reply(ask, reply)
        if not reply.is_complete:
            return None if ask.tools or reply.tool_calls else read_reply(ask, reply)
        tools = tools_on_offer(ask)
        native = native_calls(reply.tool_calls, tools, own.replies)
        if native and all(map(has_json_arguments, native)):  # servers refuse broken JSON
            own.messages[-1] = reply.sent_back | own.messages[-1] | {"tool_calls": native}
            own.calls = native
        if not (calls := checked_calls(native, tools) or calls_in_text(ask, reply.text)):
            return read_reply(ask, reply) if ask.choices or ask.takes_text else None
        call = sole_call(calls)  # a malformed call is no prose
        is_label = call and all(as_tool(tool).name != call.name for tool in ask.tools)
        return call.arguments["label"] if call and is_label else call

    def _begin(self, found: Round, answer: str | None = None) -> Step:
        """Record what came of the last round, and put the next one's questions."""
        seats, ended = self.seats, {}
        for trial in found.trials:
            seat = trial["seat"] if trial.get("seat") in tuple(seats) else SUBJECT
            if seat in ended:
                raise InputError(f"{self.study.name} must ask something between two trials")
            ended[seat] = copied(seats[seat].end_trial(trial))
        for seat in seats:
            seats[seat].reward += found.rewards[seat]
        for tell in found.tells:
            seats[tell.seat].told.append(tell.text)
        self._answers, self.waiting = {}, found.asks.copy()
        for ask in found.asks.values():
            own, text = seats[ask.seat], ask.text
            if ask.fresh:
                own.context_start, own.offered, own.calls = len(own.messages), "", ()
            if ask.tools:
                offered = "\n".join(as_tool(tool).signature() for tool in ask.tools)
                if offered != own.offered:
                    own.offered = offered
                    text = f"{text}\n\n{self.study.say(_tools_phrase(ask), calls=offered)}"
            own.post(text)
        return Step(answer, found.rewards, ended)

    def _truncated(self, step: Step) -> Step:
        """End a runaway episode. A last trial marks it, so that no score takes it for whole."""
        costs = self._referee.unpaid_costs(self._answers) if self._referee else {}
        for owing, cost in costs.items():
            self.seats[owing].reward += cost
            step.rewards[owing] = step.rewards.get(owing, 0.0) + cost
        for seat, own in self.seats.items():
            while seat in self.waiting and own.messages[-1]["role"] != "assistant":
                own.messages.pop()
            if seat == SUBJECT or own.trials:
                own.truncated = 1
                own.end_trial({})
        self.waiting, self.truncated = {}, True
        return step


def _replayed(
    study: Study, task: int, seed: int, repeat: int | None, replies: list[tuple[str | Reply, str]]
) -> Game:
    game = Game(study, task, seed, repeat)
    for reply, seat in replies:
        game.step(reply, seat)
    return game


def _schemas(ask: Ask) -> tuple[Schema, ...]:
    return tuple(copied(as_tool(tool).schema) for tool in ask.tools)


def _tools_phrase(ask: Ask) -> str:
    return "tools_or_text" if ask.takes_text else "tools"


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
    if (task := options.get("task")) is None:
        task = int(np.random.default_rng([seed, 1]).integers(study.task_count()))
    return Game(study, task, seed)


def scripted_rng(seed: int, seat: str) -> np.random.Generator:
    """A scripted partner is part of the environment, so it draws from the same seed."""
    return np.random.default_rng([seed, zlib.crc32(seat.encode())])


def scripted_rollout(game: Game, player: Player) -> Iterator[tuple[str, Turn]]:
    """Play a game to its end, and give each seat and turn before it is answered.

    `player` is the subject. Any other seat has the study's scripted player, or plays by chance.
    """
    rngs = {seat: scripted_rng(game.seed, seat) for seat in game.seats}
    while not game.over:
        seat, turn = game.seat, game.turn(rngs[game.seat])
        yield seat, turn
        policy = player if seat == SUBJECT else game.study.scripted(seat) or by_chance
        # With a model's usage, so that a measure of tokens finds its column.
        game.step(Reply(policy(turn), usage={"completion_tokens": 1}))
