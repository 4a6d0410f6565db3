"""Psychology's curiosity studies for language-model agents. Importing this registers the envs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from curiogym.envs import register_envs

if TYPE_CHECKING:
    from curiogym.api import *  # noqa: F403
    from curiogym.envs.core.gym_env import StudyEnv
    from curiogym.envs.core.measure import Human, Measure
    from curiogym.envs.core.numeric_env import NumericEnv
    from curiogym.envs.core.options import Partner
    from curiogym.envs.core.study import Ask, Reward, Study, Tell, Trial
    from curiogym.envs.core.tools import Tool, ToolCall
    from curiogym.envs.core.turn import Ending, Reply, Turn
    from curiogym.envs.core.zoo_env import StudyAECEnv, StudyParallelEnv
    from curiogym.errors import InputError, RunStoppedError

# ruff: noqa: F405
__all__ = [
    "Analysis",
    "Ask",
    "Ending",
    "Estimate",
    "Figure",
    "Human",
    "InputError",
    "Measure",
    "NumericEnv",
    "Part",
    "Partner",
    "Reply",
    "Results",
    "Reward",
    "Rollouts",
    "RunStoppedError",
    "Study",
    "StudyAECEnv",
    "StudyEnv",
    "StudyParallelEnv",
    "Table",
    "Tell",
    "Tool",
    "ToolCall",
    "Trial",
    "Turn",
    "audit",
    "check_study",
    "dry_run",
    "dry_train",
    "dry_transfer",
    "export",
    "import_logs",
    "import_people",
    "lens",
    "load",
    "merge",
    "power",
    "report",
    "run",
    "serve",
    "traces",
    "train",
    "transfer",
]
# Lightest first: a name is taken from the first that has it, so an env never pays for pandas.
_HOMES = (
    "errors",
    "envs.core.turn",
    "envs.core.measure",
    "envs.core.options",
    "envs.core.study",
    "envs.core.tools",
    "envs.core.gym_env",
    "envs.core.numeric_env",
    "envs.core.zoo_env",
    "api",
)

register_envs()


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name in __all__:
        for home in _HOMES:
            if hasattr(module := import_module(f"curiogym.{home}"), name):
                return getattr(module, name)
    raise AttributeError(f"module 'curiogym' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
