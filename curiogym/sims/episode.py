"""The one episode loop. Sweeps, human play and training all go through it."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from curiogym.agents.base import Agent, AsyncPolicy, without_system_role
from curiogym.envs.core.game import Game, scripted_rng
from curiogym.envs.core.study import SCRIPTED, SUBJECT, Study
from curiogym.envs.core.turn import NO_SYSTEM_ROLE, Message, Reply, Turn, token_counts
from curiogym.errors import EpisodeError
from curiogym.sims.bills import Prices, Usage, cost_of

MAX_REPLY_CHARACTERS = 1_000_000


@dataclass
class Seat:
    """Who sits in a seat for one episode, and what they have said and used so far.

    `on_call` is told `None` as a call goes out, and then what the call used. `recall` is given a
    turn and its number, and may have a stored reply to it, which then costs no call.
    """

    policy: AsyncPolicy
    rng: np.random.Generator
    system: str = ""
    price: Prices | None = None
    on_call: Callable[[Usage | None], None] = lambda usage: None
    recall: Callable[[Turn, int], Reply | None] = lambda turn, number: None
    turns: list[dict[str, Any]] = field(default_factory=list)
    replies: list[Reply] = field(default_factory=list)
    _used: Counter[str] = field(default_factory=Counter)

    @property
    def usage(self) -> Usage:
        usage = {"prompt_tokens": 0, "completion_tokens": 0, **self._used}
        return {**usage, "cost": cost_of(usage, self.price)} if self.price else usage

    async def ask(self, turn: Turn) -> Reply:
        """The policy's reply, counted, and in a form that can be stored."""
        turn.messages[:0] = opening(self.system)
        if stored := self.recall(turn, len(self.turns)):
            self._used["reused"] += 1
            return stored.parted()
        self.on_call(None)
        try:
            reply = await self.policy(turn)
        except Exception as error:
            self._count(error.usage if isinstance(error, EpisodeError) else {})
            raise
        self._count(usage := token_counts(reply.usage))
        self._used["calls"] += 1
        if len(reply.text) > MAX_REPLY_CHARACTERS:
            raise EpisodeError(f"a reply is over the limit of {MAX_REPLY_CHARACTERS:,} characters")
        if not (reply.is_complete or reply.is_cut_off):
            raise EpisodeError(
                f"the reply was interrupted: it ended with {reply.finish_reason!r:.80}"
            )
        # Half of a surrogate pair can come through JSON, but cannot be sent on as UTF-8.
        text = reply.text.encode(errors="replace").decode()
        return replace(reply, text=text, reasoning=str(reply.reasoning or ""), usage=usage).parted()

    def view(self, conversation: list[Message]) -> dict[str, Any]:
        """The seat's part of the episode's record. Its messages are as they were sent."""
        messages = opening(self.system) + conversation
        adaptations = list(dict.fromkeys(each for r in self.replies for each in r.adaptations))
        if NO_SYSTEM_ROLE in adaptations:
            messages = without_system_role(messages)
        served: list[dict[str, str]] = []
        for reply in self.replies:
            served += [reply.served] if reply.served and reply.served not in served else []
        for turn, reply in zip(self.turns, self.replies, strict=True):
            if len(served) > 1 and reply.served:
                turn["served"] = served.index(reply.served)
        optional = {"served": served, "adaptations": adaptations}
        view = {"messages": messages, "turns": self.turns, "usage": self.usage}
        return view | {name: each for name, each in optional.items() if each}

    def _count(self, usage: Mapping[str, int]) -> None:
        self._used.update(usage)
        self.on_call(usage)


def opening(system: str) -> list[Message]:
    """What comes before a conversation."""
    return [{"role": "system", "content": system}] if system else []


def seat_rng(agent: Agent, seat: str, env_seed: int, sampling_seed: int) -> np.random.Generator:
    """A scripted partner shares the environment's luck. Any other agent has its own."""
    if agent.model.startswith(SCRIPTED):
        return scripted_rng(env_seed, seat)
    return np.random.default_rng(sampling_seed)


async def play_episode(
    study: Study, task: int, seed: int, seats: Mapping[str, Seat]
) -> dict[str, Any]:
    """Play one episode, and give the part of its record that does not depend on the run."""
    game = Game(study, task, seed)
    total = 0.0
    while not game.over:
        seat = seats[game.seat]
        turn = game.turn(seat.rng)
        is_whole, context = len(turn.messages) == len(game.messages[game.seat]), len(turn.messages)
        reply = await seat.ask(turn)
        step = game.step(reply)
        seat.replies.append(reply)
        seat.turns.append(_turn_record(reply, step.answer, turn.choices))
        if not is_whole:
            seat.turns[-1]["context"] = context
        total += step.reward

    views = {name: seat.view(game.messages[name]) for name, seat in seats.items()}
    record = {**views.pop(SUBJECT), "closing": game.text(SUBJECT), "trials": game.trials}
    return {**record, "reward": total, **({"seats": views} if views else {})}


def _turn_record(reply: Reply, answer: str | None, choices: tuple[str, ...]) -> dict[str, Any]:
    record: dict[str, Any] = {"answer": answer}
    if answer in choices and len(choices) > 1:  # 0 for the first option listed, 1 for the last
        record["position"] = round(choices.index(answer) / (len(choices) - 1), 4)
    if reply.reasoning:
        record["reasoning"] = reply.reasoning
    if reply.tool_calls:
        record["tool_calls"] = reply.tool_calls
    if reply.finish_reason not in (None, "stop"):
        record["finish_reason"] = "length" if reply.is_cut_off else reply.finish_reason
    if reply.usage:
        record["usage"] = reply.usage
    if reply.label_probabilities:
        record["label_probabilities"] = reply.label_probabilities
        record["label_mass"] = sum(reply.label_probabilities.values())
    return record
