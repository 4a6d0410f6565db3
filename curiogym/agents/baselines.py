"""Scripted players that show what chance, a habit, a trick and the two extremes would score."""

from contextlib import AbstractAsyncContextManager, nullcontext

from curiogym.agents.base import Agent, AsyncPolicy, Players, Resources
from curiogym.envs.core.players import picking
from curiogym.envs.core.study import SCRIPTED, Study, own_baselines
from curiogym.envs.core.turn import Player, Reply, Turn
from curiogym.errors import InputError, unknown

SHORTCUT = "shortcut"
BASELINES = {
    "random": "answers uniformly at random",
    "first": "takes the first option",
    "last": "takes the last option",
    "curious": "is a scripted seeker",
    "incurious": "is a scripted non-seeker",
    SHORTCUT: "plays the best cheap trick",
}


def is_baseline(model: str) -> bool:
    return model in BASELINES or model.startswith(f"{SHORTCUT}:")


class Baseline(Agent):
    """`random`, `first` and `last` say a filler on free text. A study scripts the others itself."""

    def check(self, study: Study) -> None:
        self._pick(study)

    async def open(self, resources: Resources) -> Players:
        return self._player

    def _pick(self, study: Study) -> Player:
        if self.model == "random":
            return study.by_chance
        if self.model in ("first", "last"):
            return lambda turn: picking(turn, lambda count: 0 if self.model == "first" else -1)
        if self.model.partition(":")[0] == SHORTCUT:
            if not (shortcuts := study.shortcuts()):
                raise InputError(f"{study.name} has no 'shortcut' player: it declares no shortcuts")
            if (name := self.target or next(iter(shortcuts))) not in shortcuts:
                raise unknown("shortcut", name, shortcuts, study.name)
            return shortcuts[name]
        kind, _, seat = self.model.partition("_")
        player = study.scripted(seat) if kind == SCRIPTED else own_baselines(study).get(self.model)
        if player is None:
            raise InputError(f"{study.name} has no {self.model!r} player: it lacks that method")
        return player

    def _player(self, study: Study) -> AbstractAsyncContextManager[AsyncPolicy]:
        pick = self._pick(study)

        async def policy(turn: Turn) -> Reply:
            return Reply(pick(turn))

        return nullcontext(policy)
