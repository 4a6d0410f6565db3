"""Any study as a PettingZoo AEC environment, with an agent for each seat."""

from typing import Any

import numpy as np
from gymnasium.utils import seeding
from pettingzoo import AECEnv

from curiogym.envs.core.game import Game, start_game
from curiogym.envs.core.registry import make_study
from curiogym.envs.core.spaces import AnyText
from curiogym.envs.core.study import SUBJECT, Study


class Observation(str):
    """A plain string, but for the `dtype` that PettingZoo's checks ask every observation for."""

    dtype = None
    shape = None


class StudyAECEnv(AECEnv[str, str, str]):  # type: ignore[misc]
    """The caller plays every seat. Observations, actions and infos are as in `StudyEnv`.

    A seat sees only what was said to it. Only the subject is paid, and only it gets `trials`.
    """

    def __init__(self, study: str | type[Study], render_mode: None = None, **options: Any) -> None:
        super().__init__()
        self.study = make_study(study, options)
        self.metadata = {"name": self.study.name, "render_modes": [], "is_parallelizable": False}
        self.render_mode = render_mode
        self.possible_agents = list(self.study.seats)
        self.observation_spaces = {seat: AnyText() for seat in self.possible_agents}
        self.action_spaces = {seat: AnyText() for seat in self.possible_agents}
        self._seeds: np.random.Generator = seeding.np_random()[0]
        self._game: Game

    def observation_space(self, agent: str) -> AnyText:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> AnyText:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._seeds = seeding.np_random(seed)[0]
        # PettingZoo's own checks pass an option that means nothing.
        known = {key: value for key, value in (options or {}).items() if key != "options"}
        self._game = start_game(self.study, seed, known, self._seeds)
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {seat: {"answer": None} for seat in self.agents}
        self._show_question()

    def observe(self, agent: str) -> str:
        return Observation(self._game.text(agent))

    def step(self, action: str | None) -> None:
        seat = self.agent_selection
        if self.terminations[seat]:
            self._was_dead_step(action)
            return
        answer, reward, trial = self._game.step(action)  # type: ignore[arg-type]
        self._cumulative_rewards[seat] = 0.0
        self.rewards = dict.fromkeys(self.agents, 0.0) | {SUBJECT: reward}
        self._accumulate_rewards()
        self.terminations = dict.fromkeys(self.agents, self._game.over)
        self.infos[seat] = {"answer": answer}
        if trial is not None:
            trials = [*self.infos[SUBJECT].get("trials", []), trial]
            self.infos[SUBJECT] = {**self.infos[SUBJECT], "trial": trial, "trials": trials}
        self._show_question()

    def render(self) -> None:
        """There is nothing to draw: an observation is its own picture."""

    def close(self) -> None:
        """Nothing is held open."""

    def _show_question(self) -> None:
        self.agent_selection = self._game.seat
        for seat in self.agents:
            self.infos[seat] = {**self.infos[seat], **self._game.question(seat)}
