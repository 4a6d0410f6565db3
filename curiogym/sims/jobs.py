"""Playing one job of a plan, and turning whatever happens into a line for the run folder."""

import asyncio
import json
import os
import re
import traceback
from collections.abc import Awaitable, Callable, Iterable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import Any

import numpy as np

from curiogym.agents.base import Players, Resources
from curiogym.envs.study import SUBJECT
from curiogym.errors import EpisodeError, InputError, RunStoppedError
from curiogym.sims.episode import Seat, play_episode, seat_rng
from curiogym.sims.plan import Cell, Job, digest

SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
SECRET_VALUE = re.compile(r"(?=.*[A-Za-z])(?=.*[\d_-])\S{12,}")  # and so no word or number


@dataclass
class Outcome:
    """How a job went. `line` belongs in errors.jsonl if there is an `error`, else in episodes."""

    line: bytes
    error: str | None = None
    trials: int = 0
    invalid: int = 0


Play = Callable[[Job], Awaitable[Outcome]]


class Table:
    """The agents of some cells, opened and ready to play their jobs."""

    def __init__(self) -> None:
        self._players: dict[int, Players] = {}
        # A user's own client may quote its key in an error, and a tool may print one.
        self._secrets = {
            json.dumps(value)[1:-1].encode(): f"[{name}]".encode()
            for name, value in os.environ.items()
            if SECRET_NAME.search(name) and SECRET_VALUE.fullmatch(value)
        }

    async def seat(self, cells: Iterable[Cell], resources: Resources) -> None:
        for cell in cells:
            for agent in cell.seats.values():
                if id(agent) not in self._players:
                    self._players[id(agent)] = await agent.open(resources)

    async def play(self, job: Job) -> Outcome:
        """Play a job. Only an error that would fail every other episode too is raised."""
        cell = job.cell
        seats: dict[str, Seat] = {}
        try:
            async with AsyncExitStack() as stack:
                for name, agent in cell.seats.items():
                    player = self._players[id(agent)](cell.study.made)
                    rng = seat_rng(agent, name, job.seed, digest(cell.run_seed, job.id, name))
                    policy = await stack.enter_async_context(player)
                    seats[name] = Seat(policy, rng, agent.system_prompt())
                record = await play_episode(cell.study.made, job.task, job.seed, seats)
            invalid = sum(trial["invalid"] for trial in record["trials"])
            return Outcome(self._line(job, record), None, len(record["trials"]), invalid)
        except (InputError, RunStoppedError):
            raise
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            line = self._line(job, _failure(error, seats))
            return Outcome(line, json.loads(line)["error"])

    def _line(self, job: Job, record: dict[str, Any]) -> bytes:
        head, body = (
            json.dumps(part, separators=(",", ":"), default=_plain).encode()
            for part in (_identity(job), record)
        )
        for secret, name in self._secrets.items():
            body = body.replace(secret, name)
        return b"%s,%s" % (head[:-1], body[1:])


def _identity(job: Job) -> dict[str, Any]:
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
    }


def _plain(value: object) -> object:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)


def _failure(error: BaseException, seats: dict[str, Seat]) -> dict[str, Any]:
    """Why an episode failed, and what it had used by then."""
    views = {name: {"usage": seat.usage} for name, seat in seats.items()}
    record = {"error": str(error), **views.pop(SUBJECT, {"usage": {}}), "seats": views}
    if not isinstance(error, EpisodeError):
        record["error"] = f"{type(error).__name__}: {error}"
        record["traceback"] = "".join(traceback.format_exception(error))
    return record
