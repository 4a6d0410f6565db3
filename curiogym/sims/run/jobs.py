"""Playing one job of a plan, and turning whatever happens into a line for the run folder."""

import asyncio
import json
import traceback
from collections.abc import Awaitable, Callable, Collection, Hashable, Iterable
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from curiogym.agents.base import Agent, AsyncPolicy, Players, PromptedAgent, Resources
from curiogym.envs.core.study import SUBJECT
from curiogym.envs.core.turn import Reply, Turn
from curiogym.errors import EpisodeError, InputError, RunStoppedError
from curiogym.redaction import Redactor, secrets_among
from curiogym.sims.config.plan import Cell, Job, digest
from curiogym.sims.cost.usage import NOTHING, Meter, OnUsage, Spend
from curiogym.sims.run.episode import SeatedPolicy, play_episode, seat_rng
from curiogym.sims.store.archive import Recorded, Stored, StoredReplies, Views
from curiogym.sims.store.records import Identity, Play, SeatRecord, decode, encode


@dataclass
class Outcome:
    """How a job went. `line` belongs in errors.jsonl if there is an `error`, else in episodes.

    For a meta-episode, it is the lines of all its episodes.
    """

    line: bytes
    error: str | None = None
    trials: int = 0
    invalid: int = 0
    reused: int = 0
    episodes: int = 1
    spent: Spend = NOTHING


class Executor(NamedTuple):
    """Where jobs are played. `play` also gives the budget's name for the attempt that it made."""

    play: Callable[[Job, Stored], Awaitable[tuple[Outcome, Hashable]]]
    processes: int


class AgentPool:
    """The agents of some cells, opened and ready to play their jobs."""

    def __init__(self, limits: Collection[str] = ()) -> None:
        self._limits = limits  # the names of the budgets that are set
        self._players: dict[int, Players] = {}
        self._keys: set[str] = set()
        self._redact: Redactor
        self._room: dict[Cell, Callable[[], AbstractAsyncContextManager[None]]] = {}

    async def seat(self, cells: Iterable[Cell], resources: Resources) -> None:
        for cell in cells:
            self._room[cell] = partial(resources.lanes.playing, *cell.lanes())
            self._keys |= secrets_among(cell.study.made.model_dump())
            for agent in cell.seats.values():
                if id(agent) not in self._players:
                    self._players[id(agent)] = await agent.open(resources)
                    self._keys |= agent.secrets()
        self._redact = Redactor(self._keys)

    async def play(
        self,
        job: Job,
        on_usage: OnUsage | None = None,
        stored: Stored | None = None,
    ) -> Outcome:
        """Play a job. Only an error that would fail every other episode too is raised.

        `stored` has the seats' parts of earlier episodes, whose replies are to be reused. If it has
        any, a meta-episode goes only as far as they do.
        """
        meter = Meter(job.cell.agent.name, on_usage, self._limits)
        async with self._room[job.cell]():
            if job.cell.agent.made.meta_episode_repeats:
                outcome = await self._meta_episode(job, meter, stored or {})
            else:
                outcome = await self._episode(job, meter, (stored or {}).get(job.id, {}), None)
        return replace(outcome, spent=meter.spent)

    async def _meta_episode(self, job: Job, meter: Meter, stored: Stored) -> Outcome:
        """A memory cannot be picked up midway, so it counts only if all its episodes do."""
        outcomes = []
        async with _LastingPlayers() as lasting:
            for own in islice(job.cell.meta_episode(job.repeat), len(stored) or None):
                outcomes.append(await self._episode(own, meter, stored.get(own.id, {}), lasting))
                if outcomes[-1].error is not None:
                    break
        lines = [outcome.line for outcome in outcomes]
        if (error := outcomes[-1].error) is not None:
            why = f"its life failed later, in {decode(lines[-1])['id']}"
            lines[:-1] = [json.dumps(decode(line) | {"error": why}).encode() for line in lines[:-1]]
        trials, invalid = (sum(getattr(own, n) for own in outcomes) for n in ("trials", "invalid"))
        return Outcome(b"\n".join(lines), error, trials, invalid, episodes=job.cell.episodes_a_job)

    async def _episode(
        self, job: Job, meter: Meter, stored: Views, lasting: "_LastingPlayers | None"
    ) -> Outcome:
        seats: dict[str, SeatedPolicy] = {}
        head = _identity(job)
        try:
            stored = await self._reusable(job, stored)
            record = await self._play(job, seats, stored, meter, lasting)
            trials = record["trials"]
            line, invalid = encode(head, record, self._redact), sum(t["invalid"] for t in trials)
            reused = sum(int(seat.usage.get("reused", 0)) for seat in seats.values())
            return Outcome(line, None, len(trials), invalid, reused)
        except (InputError, RunStoppedError):
            raise
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            # Made anew, since a policy may have loaded its keys only when it was first called.
            line = encode(head, _failure(error, seats), Redactor(self._keys))
            return Outcome(line, decode(line)["error"])

    async def _reusable(self, job: Job, stored: Views) -> Views:
        """A policy with a memory cannot take over midway, so it is spared all its turns or none."""
        stateless = {s: view for s, view in stored.items() if not job.cell.seats[s].keeps_state()}
        if len(stateless) < len(stored):
            try:
                await self._play(job, {}, stored, None)
            except _NotStoredError:
                return stateless
        return stored

    async def _play(
        self,
        job: Job,
        seats: dict[str, SeatedPolicy],
        stored: Views,
        meter: Meter | None,
        lasting: "_LastingPlayers | None" = None,
    ) -> Play:
        """Fill `seats`, and play. With no meter, only stored replies are given."""
        cell = job.cell
        async with AsyncExitStack() as stack:
            for name, agent in cell.seats.items():
                rng = seat_rng(agent, name, job.seed, digest(cell.run_seed, job.id, name))
                seat = seats[name] = SeatedPolicy(_not_stored, rng, agent.system_prompt())
                if name in stored:
                    seat.recall = partial(_recall, StoredReplies(stored[name]), agent)
                if isinstance(agent, PromptedAgent):
                    if meter is None:
                        continue
                    seat.price = agent.price.model_dump() if agent.price else None
                    seat.meter = meter
                player = partial(self._players[id(agent)], cell.study.made)
                if lasting and agent.meta_episode_repeats:
                    seat.policy = await lasting.policy(name, player)
                else:
                    seat.policy = await stack.enter_async_context(player())
            return await play_episode(cell.study.made, job.task, job.seed, seats, job.repeat)


class _LastingPlayers(AsyncExitStack):
    """The players that last from one episode to the next."""

    def __init__(self) -> None:
        super().__init__()
        self._policies: dict[str, AsyncPolicy] = {}

    async def policy(self, seat: str, player: Callable[[], Any]) -> AsyncPolicy:
        if seat not in self._policies:
            self._policies[seat] = await self.enter_async_context(player())
        return self._policies[seat]


class _NotStoredError(Exception):
    """An episode of stored replies came to a turn that needs a call."""


async def _not_stored(turn: Turn) -> Reply:
    raise _NotStoredError


def _recall(replies: StoredReplies, agent: Agent, turn: Turn, number: int) -> Reply | None:
    if reply := replies.reply(number, None if isinstance(agent, Recorded) else turn):
        agent.skip_draws(turn.rng, reply)
    return reply


def _identity(job: Job) -> Identity:
    study, agent = job.cell.study, job.cell.agent
    return {
        "id": job.id,
        "study": study.name,
        "agent": agent.name,
        "task": job.task,
        "repeat": job.repeat,
        "seed": job.seed,
        "factors": study.factors | agent.factors,
        "study_variant": study.key,
        "agent_variant": agent.key,
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
    }


def _failure(error: BaseException, seats: dict[str, SeatedPolicy]) -> Play:
    """Why an episode failed, and what it had used by then."""
    others = {name: SeatRecord(usage=seat.usage) for name, seat in seats.items()}
    play = Play(usage=others.pop(SUBJECT, SeatRecord(usage={}))["usage"], seats=others)
    if isinstance(error, EpisodeError):
        return {"error": str(error), **play}
    described = traceback.TracebackException.from_exception(error)  # survives a broken __str__
    message = f"{type(error).__name__}: {described}"
    return {"error": message, **play, "traceback": "".join(described.format())}
