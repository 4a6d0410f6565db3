"""The reasoning study: its problems, and the marking of answers. See docs/studies/reasoning.md."""

from curiogym.envs.reasoning.problem import Problem
from curiogym.envs.reasoning.study import Reasoning

__all__ = ["Problem", "Reasoning"]
