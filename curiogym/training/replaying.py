"""Checking that the user's reward, studies and partners are as they were when a training began."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from curiogym.agents.base import AsyncPolicy, Players, Resources
from curiogym.agents.baselines import Baseline
from curiogym.agents.threads import run_blocking
from curiogym.envs.core.turn import Reply, Turn
from curiogym.errors import EpisodeError
from curiogym.redaction import Redactor, secrets_among
from curiogym.sims.store.archive import StoredReplies
from curiogym.sims.store.folder import Log
from curiogym.sims.store.records import SeatRecord, encode, seats_of
from curiogym.sims.store.replaying import needs_replay, result_of
from curiogym.training.rollouts import Rollouts

SAMPLE = "first_episodes.jsonl"
GROUPS = 20  # one episode is kept from each of the first so many


class Sample:
    """A few of a training's episodes, with the rewards that they got."""

    def __init__(self, folder: Path, rollouts: Rollouts) -> None:
        self._path, self._rollouts = folder / SAMPLE, rollouts
        options = [study.model_dump() for study in rollouts.studies.values()]
        self._redact = Redactor(secrets_among(options))

    @contextmanager
    def recording(self) -> Iterator[None]:
        def keep(record: Any, sampling_seed: int) -> None:
            levels = self._rollouts.forms[record["study"]].levels
            is_first_level = not (levels and levels.of(record["task"]))  # as a replay will be
            if len(seeds) < GROUPS and record["seed"] not in seeds and is_first_level:
                seeds.add(record["seed"])
                log.append(self._line(record | {"sampling_seed": sampling_seed}))

        with closing(Log(self._path)) as log:
            seeds = {record["seed"] for record in self._records()}
            self._rollouts.listeners["sample"] = keep
            yield

    def is_repeated(self) -> bool:
        """Whether the model's stored replies lead to the same episodes and rewards again."""
        try:
            return run_blocking(self._is_repeated())
        except EpisodeError:
            return False

    async def _is_repeated(self) -> bool:
        rollouts = self._rollouts
        for record in self._records():
            name, sides = record["study"], seats_of(record)
            own = {seat: _recalling(sides.get(seat)) for seat in rollouts.own_seats(name)}
            async with Resources() as resources:
                partners: dict[str, Players] = {
                    seat: partial(_seated, view) for seat, view in sides.items()
                }
                for seat, agent in rollouts.partners[name].items():
                    if isinstance(agent, Baseline) or needs_replay(agent):
                        partners[seat] = await agent.open(resources)
                group = name, record["task"], record["seed"]
                again, _ = await rollouts.play(group, own, record["sampling_seed"], partners)
            if result_of(seats_of(json.loads(self._line(again)))) != result_of(sides):
                return False
        return True

    def _records(self) -> list[Any]:
        """A last line that a kill tore has no end."""
        text = self._path.read_bytes() if self._path.exists() else b""
        return [json.loads(line) for line in text.split(b"\n")[:-1]]

    def _line(self, record: Any) -> bytes:
        return encode({}, record, self._redact)


def _seated(view: SeatRecord, study: Any) -> nullcontext[AsyncPolicy]:
    return nullcontext(_recalling(view))


def _recalling(view: SeatRecord | None) -> AsyncPolicy:
    numbers = count()

    async def policy(turn: Turn) -> Reply:
        return (view and StoredReplies(view).reply(next(numbers))) or Reply("")

    return policy
