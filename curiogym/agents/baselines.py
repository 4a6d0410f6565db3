"""Scripted players that show what chance, a habit, and the two extremes would score."""

from contextlib import AbstractAsyncContextManager, nullcontext

from curiogym.agents.base import Agent, AsyncPolicy, Players, Resources
from curiogym.envs.core.players import Player, by_chance, picking
from curiogym.envs.core.study import Study
from curiogym.envs.core.turn import Reply, Turn
from curiogym.errors import InputError

BASELINES = {
    "random": "a label by chance",
    "first": "the first option listed",
    "last": "the last option listed",
    "curious": "each study's scripted ceiling",
    "incurious": "each study's scripted floor",
}
_FOR_ANY_STUDY: dict[str, Player] = {
    "random": by_chance,
    "first": lambda turn: picking(turn, lambda count: 0),
    "last": lambda turn: picking(turn, lambda count: -1),
}


class Baseline(Agent):
    """`random`, `first` and `last` say a filler on free text. A study scripts the others itself."""

    def check(self, study: Study) -> None:
        if self.model not in _FOR_ANY_STUDY and not hasattr(study, self.model):
            raise InputError(f"{study.name} has no {self.model!r} player: it lacks that method")

    async def open(self, resources: Resources) -> Players:
        return self._player

    def _player(self, study: Study) -> AbstractAsyncContextManager[AsyncPolicy]:
        pick = _FOR_ANY_STUDY.get(self.model) or getattr(study, self.model)

        async def policy(turn: Turn) -> Reply:
            return Reply(pick(turn))

        return nullcontext(policy)
