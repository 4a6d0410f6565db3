"""The spaces of observations and actions."""

import string
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from gymnasium import Space

from curiogym.envs.core.game import Game
from curiogym.envs.core.players import by_chance
from curiogym.envs.core.study import SUBJECT
from curiogym.envs.core.turn import Turn


class AnyText(Space[str]):
    """Any string. Gymnasium's `Text` has a fixed alphabet, and garbles text in shared memory.

    `AsyncVectorEnv` refuses this space unless it is given `shared_memory=False`, and says so.
    """

    def __init__(self) -> None:
        super().__init__((), object)  # so that Stable-Baselines3 can keep texts in an array

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        """A few random letters and digits."""
        alphabet = list(string.ascii_letters + string.digits + " ")
        return "".join(self.np_random.choice(alphabet, self.np_random.integers(1, 9)))

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, AnyText)

    def __repr__(self) -> str:
        return "AnyText()"


class Replies(AnyText):
    """Any string, of which a sample is a valid reply to a seat's pending question.

    A copy by itself, such as a vector environment makes, keeps the question that was pending then.
    """

    _question: Turn

    def __init__(self, game: Callable[[], Game], seat: str) -> None:
        super().__init__()
        self.game: Callable[[], Game] | None = game
        self._seat = seat

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        """What the baseline `random` would say."""
        if self.game is None:
            return by_chance(replace(self._question, rng=self.np_random))
        game = self.game()
        is_subjects = self._seat == SUBJECT and SUBJECT in game.waiting
        player = game.study.by_chance if is_subjects else by_chance
        return player(game.turn(self.np_random, self._seat))

    def __getstate__(self) -> dict[str, Any]:
        if self.game is None:
            return vars(self)
        turn = self.game().turn(self.np_random, self._seat)
        return vars(self) | {"game": None, "_question": replace(turn, messages=[], state={})}
