"""Any study as a Gymnasium environment."""

from collections.abc import Callable
from typing import Any

import gymnasium
from gymnasium.error import ResetNeeded

from curiogym.envs.core.adapter import RENDER_MODES, EnvAdapter
from curiogym.envs.core.game import Game, Step, scripted_rng, start_game
from curiogym.envs.core.options import model_of
from curiogym.envs.core.registry import make_study
from curiogym.envs.core.script import Row
from curiogym.envs.core.spaces import AnyText
from curiogym.envs.core.study import SCRIPTED, SUBJECT, Study
from curiogym.envs.core.turn import Player, Turn
from curiogym.errors import InputError


class StudyEnv(EnvAdapter, gymnasium.Env[str, str]):
    """One conversation an episode: the observation is the next message, the action is the reply.

    `reset(options={"task": n})` picks the task; otherwise the seed draws one. `info` holds
    `choices`, `prefix`, `state` and any `tools` for the pending question, the `answer` that the
    last reply was read as and, when trials end, their rows as `trials`, with the last as `trial`.
    Those rows hold hidden facts: keep them from the policy.

    Arguments:
        study: a study's name or class.
        render_mode: with "ansi", `render` gives the conversation as text.
        options: the study's options. A seat other than the subject's takes a plain policy, or
            a class that is made anew for each episode.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}

    def __init__(
        self, study: str | type[Study], render_mode: str | None = None, **options: Any
    ) -> None:
        super().__init__(make_study(study, options), render_mode, (SUBJECT,))
        self.observation_space, self.action_space = AnyText(), self._reply_spaces[SUBJECT]
        self._partners = {seat: self._partner(seat) for seat in self.study.partners}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        super().reset(seed=seed)
        game = self._game = start_game(self.study, seed, options or {}, self.np_random)
        self._seated = {
            seat: (kind() if isinstance(kind, type) else kind, scripted_rng(game.seed, seat))
            for seat, kind in self._partners.items()
        }
        self._unpaid, trials = self._until_asked(game, [], 0.0)  # `reset` cannot pay
        return game.text(SUBJECT), game.info(SUBJECT, None, trials)

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        game = self._game
        if game is None or SUBJECT not in game.waiting:
            raise ResetNeeded("no episode is in progress: call reset()")
        step = game.step(action, SUBJECT)
        reward, trials = self._until_asked(game, [step], self._unpaid)
        self._unpaid = 0.0
        info = game.info(SUBJECT, step.answer, trials)
        return game.text(SUBJECT), reward, game.terminated, game.truncated, info

    def turn(self) -> Turn | None:
        """The pending question as a policy takes it, if there is one."""
        if self._game is None or SUBJECT not in self._game.waiting:
            return None
        return self._game.turn(self.action_space.np_random, SUBJECT)

    def _until_asked(self, game: Game, steps: list[Step], owed: float) -> tuple[float, list[Row]]:
        """Play the partners up to the subject's turn. Give its reward and trials over all steps."""
        while not game.over and game.seat != SUBJECT:
            policy, rng = self._seated[game.seat]
            steps.append(game.step(policy(game.turn(rng).with_own_messages())))
        trials = [step.trials[SUBJECT] for step in steps if SUBJECT in step.trials]
        return sum((step.reward for step in steps), owed), trials

    def _partner(self, seat: str) -> Callable[..., Any]:
        given = self.study.partners[seat]
        policy: Player | None = self.study.scripted(seat) if given == SCRIPTED else given
        if not callable(policy):
            raise InputError(
                f"in a Gymnasium environment, {seat} must be a function from a Turn to a reply; "
                f"`curiogym run` seats agents such as {model_of(self.study.partners[seat])!r}"
            )
        return policy
