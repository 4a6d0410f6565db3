"""The one episode loop. Sweeps, human play and training all go through it."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar, cast

import numpy as np

from curiogym.agents.base import Agent, AsyncPolicy, opening, without_system_role
from curiogym.agents.threads import DaemonThreads
from curiogym.envs.core.game import Game, scripted_rng
from curiogym.envs.core.study import SCRIPTED, SUBJECT, Study
from curiogym.envs.core.turn import NO_SYSTEM_ROLE, Reply, Turn, token_counts
from curiogym.errors import EpisodeError
from curiogym.sims.cost.usage import Meter, cost_of
from curiogym.sims.store.manifest import Prices
from curiogym.sims.store.records import Play, SeatRecord, TurnRecord, offer_of

MAX_REPLY_CHARACTERS = 1_000_000
Result = TypeVar("Result")


@dataclass
class SeatedPolicy:
    """Who sits in a seat for one episode, and what they have said and used so far.

    `meter` is told of each call, and may refuse it. `recall` is given a turn and its number, and
    may have a stored reply to it, which then costs no call.
    """

    policy: AsyncPolicy
    rng: np.random.Generator
    system: str = ""
    price: Prices | None = None
    meter: Meter | None = None
    recall: Callable[[Turn, int], Reply | None] = lambda turn, number: None
    turns: list[TurnRecord] = field(default_factory=list)
    replies: list[Reply] = field(default_factory=list)
    rewards: list[float] = field(default_factory=list)  # what came after each reply, until the next
    _used: Counter[str] = field(default_factory=Counter)

    @property
    def usage(self) -> dict[str, float]:
        usage: dict[str, float] = {"prompt_tokens": 0, "completion_tokens": 0, **self._used}
        return {**usage, "cost": cost_of(usage, self.price)} if self.price else usage

    async def ask(self, turn: Turn) -> Reply:
        """The policy's reply, counted, and in a form that can be stored."""
        turn.messages[:0] = opening(self.system)
        if stored := self.recall(turn, len(self.turns)):
            self._used["reused"] += 1
            return stored.parted()
        try:
            if self.meter:
                await self.meter.before_call()
            reply = await self.policy(turn)
        except Exception as error:
            await self._count(error.usage if isinstance(error, EpisodeError) else {})
            raise
        await self._count(usage := token_counts(reply.usage))
        self._used["calls"] += 1
        if self.meter and not usage.get("prompt_tokens"):
            self.meter.excuse(reply, self.price)
        if len(reply.text) > MAX_REPLY_CHARACTERS:
            raise EpisodeError(f"a reply is over the limit of {MAX_REPLY_CHARACTERS:,} characters")
        if not (reply.is_complete or reply.is_cut_off):
            raise EpisodeError(
                f"the reply was interrupted: it ended with {reply.finish_reason!r:.80}"
            )
        # Half of a surrogate pair can come through JSON, but cannot be sent on as UTF-8.
        text = reply.text.encode(errors="replace").decode()
        return replace(reply, text=text, reasoning=str(reply.reasoning or ""), usage=usage).parted()

    def view(self, game: Game, name: str) -> SeatRecord:
        """The seat's part of the episode's record. Its messages are as they were sent."""
        own = game.seats[name]
        messages = opening(self.system) + own.messages
        adaptations = list(
            dict.fromkeys(adaptation for r in self.replies for adaptation in r.adaptations)
        )
        if NO_SYSTEM_ROLE in adaptations:
            messages = without_system_role(messages)
        served: list[dict[str, str]] = []
        for reply in self.replies:
            served += [reply.served] if reply.served and reply.served not in served else []
        for turn, reply in zip(self.turns, self.replies, strict=True):
            if len(served) > 1 and reply.served:
                turn["served"] = served.index(reply.served)
        view = SeatRecord(messages=messages, turns=self.turns, usage=self.usage)
        view.update({"closing": game.text(name), "trials": own.trials, "reward": own.reward})
        if served:
            view["served"] = served
        if adaptations:
            view["adaptations"] = adaptations
        return view

    async def _count(self, usage: Mapping[str, int]) -> None:
        for name, tokens in usage.items():
            self._used[name] += tokens
        if self.meter:
            await self.meter.after_call(usage, self.price)


def seat_rng(agent: Agent, seat: str, env_seed: int, sampling_seed: int) -> np.random.Generator:
    """A scripted partner shares the environment's seed. Any other agent has its own."""
    if agent.model.startswith(SCRIPTED):
        return scripted_rng(env_seed, seat)
    return np.random.default_rng(sampling_seed)


async def play_episode(
    study: Study, task: int, seed: int, seats: Mapping[str, SeatedPolicy], repeat: int | None = None
) -> Play:
    """Play one episode, and give the part of its record that does not depend on the run."""
    with DaemonThreads() if study.has_slow_steps else nullcontext() as thread:

        async def run(step: Callable[..., Result], *given: Any) -> Result:
            """One thread serves the whole episode, which may hold what is tied to its thread."""
            return (
                await asyncio.wrap_future(thread.submit(step, *given)) if thread else step(*given)
            )

        game = await run(Game, study, task, seed, repeat)
        while not game.over:
            turns = {name: game.turn(seats[name].rng, name) for name in game.waiting}
            contexts = {name: len(turn.messages) for name, turn in turns.items()}
            offers = {name: offer_of(turn) for name, turn in turns.items()}  # before any is edited
            replies = await _at_once([seats[name].ask(turn) for name, turn in turns.items()])
            for (name, turn), reply in zip(turns.items(), replies, strict=True):
                if game.over:  # another seat ran out of turns
                    break
                is_whole = contexts[name] == len(game.seats[name].messages)
                is_retry = game.seats[name].asked_again
                step = await run(game.step, reply, name)
                seats[name].replies.append(reply)
                seats[name].turns.append(
                    _turn_record(reply, step.answer, turn, offers[name], is_retry)
                )
                if step.answer is None:
                    seats[name].turns[-1]["unreadable"] = step.why_unreadable
                seats[name].rewards.append(0.0)
                for paid, amount in step.rewards.items():
                    if seats[paid].rewards:
                        seats[paid].rewards[-1] += amount
                if not is_whole:
                    seats[name].turns[-1]["context"] = contexts[name]

    for name, seat in seats.items():
        if tell := getattr(seat.policy, "on_episode_end", None):
            await tell(partial(game.ending, name))
    views = {name: seat.view(game, name) for name, seat in seats.items()}
    play = cast(Play, views.pop(SUBJECT))
    if views:
        play["seats"] = views
    return play


async def _at_once(asked: Sequence[Awaitable[Reply]]) -> list[Reply]:
    """If one seat fails, the others still finish, so that their calls are counted."""
    if len(asked) == 1:
        return [await asked[0]]
    replies = []
    for outcome in await asyncio.gather(*asked, return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome
        replies.append(outcome)
    return replies


def _turn_record(
    reply: Reply, answer: str | None, turn: Turn, offer: int, is_retry: bool
) -> TurnRecord:
    record = TurnRecord(answer=answer, offer=offer)
    options = turn.choices or [tool["function"]["name"] for tool in turn.tools]
    chosen = answer if turn.choices else (answer or "").partition("(")[0]
    if chosen in options and len(options) > 1:  # 0 for the first option listed, 1 for the last
        record["position"] = round(options.index(chosen) / (len(options) - 1), 4)
    if answer is not None and turn.prefix and not reply.text.startswith(turn.prefix.rstrip()):
        record["prefix"] = turn.prefix
    if is_retry:
        record["retry"] = True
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
