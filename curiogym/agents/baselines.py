"""Scripted players that show what chance, a habit, a trick and the two extremes would score."""

from contextlib import AbstractAsyncContextManager, nullcontext

from curiogym.agents.base import Agent, AsyncPolicy, Players, Resources
from curiogym.envs.core.players import picking
from curiogym.envs.core.study import SCRIPTED, Study, own_baselines
from curiogym.envs.core.turn import Player, Reply, Turn
from curiogym.errors import InputError, unknown

SHORTCUT, HEURISTIC = "shortcut", "heuristic"
BASELINES = {
    "random": "answers uniformly at random",
    "first": "takes the first option",
    "last": "takes the last option",
    "curious": "is a scripted seeker",
    "incurious": "is a scripted non-seeker",
    SHORTCUT: "plays the best cheap trick",
    HEURISTIC: "plays the best rule of thumb",
}


def is_baseline(model: str) -> bool:
    return model in BASELINES or model.partition(":")[0] in (SHORTCUT, HEURISTIC)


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
        if (kind := self.model.partition(":")[0]) in (SHORTCUT, HEURISTIC):
            if not (rules := study.shortcuts() if kind == SHORTCUT else study.heuristics()):
                raise InputError(f"{study.name} has no {kind!r} player: it declares no {kind}s")
            if (name := self.target or next(iter(rules))) not in rules:
                raise unknown(kind, name, rules, study.name)
            return rules[name]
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
