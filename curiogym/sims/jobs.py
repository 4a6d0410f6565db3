"""Playing one job of a plan, and turning whatever happens into a line for the run folder."""

import json
import os
import re
import traceback
from collections import Counter
from collections.abc import Iterable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from curiogym.agents.base import Players, Resources
from curiogym.envs.game import scripted_rng
from curiogym.envs.study import SCRIPTED
from curiogym.errors import EpisodeError, InputError, RunStoppedError
from curiogym.sims.episode import Seat, play_episode
from curiogym.sims.plan import Cell, Job, digest

SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)


@dataclass
class Outcome:
    """How a job went. `line` belongs in errors.jsonl if there is an `error`, else in episodes."""

    line: bytes
    error: str | None = None
    trials: int = 0
    invalid: int = 0
    usage: Counter[str] = field(default_factory=Counter)


class Table:
    """The agents of some cells, opened and ready to play their jobs."""

    def __init__(self) -> None:
        self._players: dict[int, Players] = {}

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
                    rng = np.random.default_rng(digest(cell.run_seed, job.id, name))
                    if agent.model.startswith(SCRIPTED):
                        rng = scripted_rng(job.seed, name)
                    policy = await stack.enter_async_context(player)
                    seats[name] = Seat(policy, rng, agent.system_prompt())
                record = await play_episode(cell.study.made, job.task, job.seed, seats)
            invalid = sum(trial["invalid"] for trial in record["trials"])
            outcome = Outcome(_line(job, record), trials=len(record["trials"]), invalid=invalid)
        except (InputError, RunStoppedError):
            raise
        except Exception as error:
            outcome = _failure(job, error)
        for seat in seats.values():
            outcome.usage.update(seat.usage)
        return outcome


def _line(job: Job, record: dict[str, Any]) -> bytes:
    study, agent = job.cell.study, job.cell.agent
    identity = {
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
    return json.dumps(identity | record, separators=(",", ":"), default=_plain).encode()


def _plain(value: object) -> object:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)


def _failure(job: Job, error: Exception) -> Outcome:
    record = {"error": str(error)}
    if not isinstance(error, EpisodeError):
        record["error"] = f"{type(error).__name__}: {error}"
        record["traceback"] = "".join(traceback.format_exception(error))
    record = {key: _without_secrets(text) for key, text in record.items()}
    return Outcome(_line(job, record), error=record["error"])


def _without_secrets(text: str) -> str:
    """An error from the user's own client may quote its key."""
    for name, value in os.environ.items():
        if SECRET_NAME.search(name) and len(value) >= 8:
            text = text.replace(value, f"[{name}]")
    return text
