"""Difficulty that rises, for each skill by itself, when the model has mastered that skill."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from curiogym.envs.core.game import Game, scripted_rollout
from curiogym.envs.core.study import SUBJECT, Study
from curiogym.errors import unknown

WHOLE = "all"  # the one skill of a study that names no column


class Mastery(BaseModel):
    """When to go up a level.

    Attributes:
        by: a trial column that a task's number fixes. Each of its values is a skill.
        score: the share of episodes in which every move must be a best one.
        episodes: about how many of the latest that share is taken over.
    """

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    by: str | None = None
    score: float = Field(0.8, gt=0, lt=1)
    episodes: int = Field(50, ge=1)


class Levels:
    """Each skill's level, from 0, and its moving average of flawless episodes at that level."""

    def __init__(self, study: Study, count: int, mastery: Mastery) -> None:
        self._study, self._top, self._mastery = study, count - 1, mastery
        self._skills: dict[int, str] = {}
        self._level: dict[str, int] = {}
        self._average: dict[str, float] = {}
        self._skill(0)

    def of(self, task: int) -> int:
        return self._level.get(self._skill(task), 0)

    def record(self, task: int, flawless: float) -> None:
        skill, level = self._skill(task), self.of(task)
        average = self._average.get(skill, 0.0)
        average += (flawless - average) / self._mastery.episodes
        if average >= self._mastery.score and level < self._top:
            level, average = level + 1, 0.0
        self._level[skill], self._average[skill] = level, average

    def figures(self, name: str) -> dict[str, float]:
        """For the training's log, from which `restore` takes them back."""
        kinds: dict[str, Mapping[str, float]] = {"level": self._level, "mastery": self._average}
        return {
            f"{kind}/{name}/{skill}": own[skill] for kind, own in kinds.items() for skill in own
        }

    def restore(self, name: str, logged: Mapping[str, Any]) -> None:
        for key, value in logged.items():
            if (skill := key.removeprefix(f"level/{name}/")) != key:
                self._level[skill], self._average[skill] = (
                    int(value),
                    logged[f"mastery/{name}/{skill}"],
                )

    def _skill(self, task: int) -> str:
        if (column := self._mastery.by) is None:
            return WHOLE
        if task not in self._skills:
            list(scripted_rollout(game := Game(self._study, task, 0), self._study.by_chance))
            if column not in (trial := game.seats[SUBJECT].trials[0]):
                raise unknown("trial column", column, trial, "mastery.by")
            self._skills[task] = str(trial[column])
        return self._skills[task]
