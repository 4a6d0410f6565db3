"""Read a model's reply. None means unreadable, and is always preferred to a guess."""

from curiogym.envs.reader.choice import read_choice
from curiogym.envs.reader.reasoning import split_reasoning
from curiogym.envs.reader.word import read_word

__all__ = ["read_choice", "read_word", "split_reasoning"]
