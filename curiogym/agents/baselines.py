"""Scripted players that show what chance, a habit, and the two extremes would score."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext

from curiogym.agents.base import Agent, AsyncPolicy, Players, Resources
from curiogym.envs.core.study import Study
from curiogym.envs.core.turn import FILLER, Reply, Turn
from curiogym.errors import InputError

BASELINES = {
    "random": "a label by chance",
    "first": "the first option listed",
    "last": "the last option listed",
    "curious": "each study's scripted ceiling",
    "incurious": "each study's scripted floor",
}
_FOR_ANY_STUDY: dict[str, Callable[[Turn], str]] = {
    "random": lambda turn: turn.choices[turn.rng.integers(len(turn.choices))],
    "first": lambda turn: turn.choices[0],
    "last": lambda turn: turn.choices[-1],
}


class Baseline(Agent):
    """`random`, `first` and `last` say a filler on free text. A study scripts the others itself."""

    def check(self, study: Study) -> None:
        if self.model not in _FOR_ANY_STUDY and not hasattr(study, self.model):
            raise InputError(f"{study.name} has no {self.model!r} player: it lacks that method")

    async def open(self, resources: Resources) -> Players:
        return self._player

    def _player(self, study: Study) -> AbstractAsyncContextManager[AsyncPolicy]:
        pick = _FOR_ANY_STUDY.get(self.model)

        async def policy(turn: Turn) -> Reply:
            if pick is None:
                return Reply(getattr(study, self.model)(turn))
            return Reply(pick(turn) if turn.choices else FILLER)

        return nullcontext(policy)
