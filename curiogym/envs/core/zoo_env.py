"""Any study as a PettingZoo environment, with an agent for each seat."""

from typing import Any

import numpy as np
from gymnasium.utils import seeding
from pettingzoo import AECEnv, ParallelEnv

from curiogym.envs.core.adapter import RENDER_MODES, EnvAdapter
from curiogym.envs.core.game import Game, start_game
from curiogym.envs.core.registry import make_study
from curiogym.envs.core.spaces import AnyText
from curiogym.envs.core.study import Study
from curiogym.errors import InputError

Infos = dict[str, dict[str, Any]]


class Observation(str):
    """A plain string, but for the `dtype` that PettingZoo's checks ask every observation for."""

    dtype = np.dtype(object)
    shape = ()


class _StudyZooEnv(EnvAdapter):
    """The caller plays every seat. Observations, actions and infos are as in `StudyEnv`.

    A seat sees only what was said to it, and gets only its own rewards and `trials`.
    """

    def __init__(
        self, study: str | type[Study], render_mode: str | None = None, **options: Any
    ) -> None:
        made = make_study(study, options)
        super().__init__(made, render_mode, made.seats)
        self.metadata = {
            "name": made.name,
            "render_modes": RENDER_MODES,
            "is_parallelizable": False,
        }
        self.possible_agents = list(made.seats)
        self.observation_spaces = {seat: AnyText() for seat in self.possible_agents}
        self.action_spaces = self._reply_spaces
        self._seeds: np.random.Generator = seeding.np_random()[0]
        self._game: Game

    def observation_space(self, agent: str) -> AnyText:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> AnyText:
        return self.action_spaces[agent]

    def close(self) -> None:
        """Nothing is held open."""

    def _start(self, seed: int | None, options: dict[str, Any] | None) -> Infos:
        if seed is not None:
            self._seeds = seeding.np_random(seed)[0]
        # PettingZoo's own checks pass an option that means nothing.
        known = {key: value for key, value in (options or {}).items() if key != "options"}
        self._game = start_game(self.study, seed, known, self._seeds)
        self.agents = self.possible_agents.copy()
        return {seat: self._game.info(seat, None, []) for seat in self.agents}

    def _endings(self) -> tuple[dict[str, bool], dict[str, bool]]:
        """Terminations and truncations."""
        ended, cut = self._game.terminated, self._game.truncated
        return dict.fromkeys(self.agents, ended), dict.fromkeys(self.agents, cut)


class StudyAECEnv(_StudyZooEnv, AECEnv[str, str, str]):  # type: ignore[misc]
    """Seats take turns. Those that move at once do so one after another, unseen by each other."""

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self.infos = self._start(seed, options)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations, self.truncations = self._endings()
        self.agent_selection = self._game.seat

    def observe(self, agent: str) -> str:
        return Observation(self._game.text(agent))

    def step(self, action: str | None) -> None:
        game, mover = self._game, self.agent_selection
        if game.over:
            self._was_dead_step(action)
            return
        step = game.step(action)  # type: ignore[arg-type]
        self._cumulative_rewards[mover] = 0.0
        self.rewards = {seat: step.rewards.get(seat, 0.0) for seat in self.agents}
        self._accumulate_rewards()
        self.terminations, self.truncations = self._endings()
        self.infos[mover] = {"answer": step.answer}
        for seat, info in self.infos.items():  # all that has happened since the seat last moved
            trials = info.get("trials", []) + ([step.trials[seat]] if seat in step.trials else [])
            self.infos[seat] = game.info(seat, info["answer"], trials)
        self.agent_selection = game.seat


class StudyParallelEnv(_StudyZooEnv, ParallelEnv[str, str, str]):  # type: ignore[misc]
    """All seats act in every step.

    A seat that is not being asked, as while another is asked again, observes "". Its action is
    not read, and may be left out.
    """

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, str], Infos]:
        infos = self._start(seed, options)
        return self._observations(), infos

    def step(
        self, actions: dict[str, str]
    ) -> tuple[dict[str, str], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        game = self._game
        for seat in game.waiting.keys() - actions.keys():
            raise InputError(f"{seat!r} was asked a question, and needs an action")
        replies = {seat: actions[seat] for seat in game.waiting}
        steps = {seat: game.step(reply, seat) for seat, reply in replies.items() if not game.over}
        rewards, infos = {}, {}
        for seat in self.agents:
            rewards[seat] = sum((step.rewards.get(seat, 0.0) for step in steps.values()), 0.0)
            trials = [step.trials[seat] for step in steps.values() if seat in step.trials]
            infos[seat] = game.info(seat, steps[seat].answer if seat in steps else None, trials)
        outcome = self._observations(), rewards, *self._endings(), infos
        self.agents = [] if game.over else self.agents
        return outcome

    def _observations(self) -> dict[str, str]:
        game = self._game
        return {
            seat: Observation(game.text(seat) if game.over or seat in game.waiting else "")
            for seat in self.agents
        }
