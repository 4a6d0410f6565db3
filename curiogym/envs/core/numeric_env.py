"""A study for the RL libraries that take only numbers."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box, Discrete
from gymnasium.utils import RecordConstructorArgs
from numpy.typing import NDArray

from curiogym.envs.core.encoding import Encoding
from curiogym.envs.core.gym_env import StudyEnv
from curiogym.envs.core.turn import Turn
from curiogym.errors import InputError

Features = NDArray[np.float32]
LARGEST = float(np.finfo(np.float32).max)


class NumericEnv(gymnasium.Wrapper[Features, Any, str, str], RecordConstructorArgs):
    """`Discrete` actions and `Box` observations, for a study whose actions are all labels.

    `action_masks()` says which actions are valid now. Any other is an unreadable reply. The last
    observation of an episode is all zeros. `encoding` lets a trained policy play in a run.
    """

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        if not isinstance(text_env := getattr(env, "unwrapped", None), StudyEnv):
            raise InputError(f"NumericEnv wraps a study's environment, not {env!r:.80}")
        RecordConstructorArgs.__init__(self)
        super().__init__(env)
        self._text_env = text_env
        self.encoding = Encoding(text_env.study)
        self.action_space = Discrete(self.encoding.action_count)
        self.observation_space = Box(-LARGEST, LARGEST, (len(self.encoding.features),))
        self._turn: Turn | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Features, dict[str, Any]]:
        _, info = self.env.reset(seed=seed, options=options)
        return self._observe(), info

    def step(self, action: Any) -> tuple[Features, Any, bool, bool, dict[str, Any]]:
        if self._turn is None:
            raise ResetNeeded("no episode is in progress: call reset()")
        _, *outcome, info = self.env.step(self.encoding.reply(self._turn, action))
        reward, terminated, truncated = outcome
        return self._observe(), reward, bool(terminated), bool(truncated), info

    def action_masks(self) -> NDArray[np.bool_]:
        if self._turn is None:
            return np.ones(self.encoding.action_count, bool)
        return self.encoding.mask(self._turn)

    def _observe(self) -> Features:
        self._turn = self._text_env.turn()
        if self._turn is None:
            return np.zeros(len(self.encoding.features), np.float32)
        return self.encoding.observe(self._turn)
