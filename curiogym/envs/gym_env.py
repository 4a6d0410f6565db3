"""Any study as a Gymnasium environment."""

from typing import Any

import gymnasium
from gymnasium.error import ResetNeeded

from curiogym.envs.game import Game, draw_task
from curiogym.envs.registry import make_study
from curiogym.envs.spaces import AnyText
from curiogym.envs.study import SUBJECT, Study
from curiogym.errors import unknown


class StudyEnv(gymnasium.Env[str, str]):
    """One conversation an episode: the observation is the next message, the action is the reply.

    `reset(options={"task": n})` picks the task; otherwise the seed draws one. `info` holds
    `choices`, `prefix` and `state` for the pending question, the `answer` that the last reply was
    read as and, when a trial ends, its `trial` row. That row holds hidden facts: keep it from
    the policy.

    Arguments:
        study: a study's name or class.
        options: the study's options.
    """

    metadata = {"render_modes": []}

    def __init__(self, study: str | type[Study], render_mode: None = None, **options: Any) -> None:
        self.study = make_study(study, options)
        self.observation_space = AnyText()
        self.action_space = AnyText()
        self._game: Game | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        super().reset(seed=seed)
        options = options or {}
        for key in options.keys() - {"task"}:
            raise unknown("reset option", key, ["task"])
        if seed is None:
            seed = int(self.np_random.integers(2**48))
        task = options["task"] if "task" in options else draw_task(self.study, seed)
        self._game = Game(self.study, task, seed)
        return self._game.text(SUBJECT), {**self._game.question(), "answer": None}

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        game = self._game
        if game is None or game.over:
            raise ResetNeeded("no episode is in progress: call reset()")
        answer, reward, trial = game.step(action)
        info = {**game.question(), "answer": answer}
        if trial is not None:
            info["trial"] = dict(trial)
        return game.text(SUBJECT), reward, game.over, False, info
