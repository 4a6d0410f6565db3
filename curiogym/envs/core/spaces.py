"""The space of observations and actions."""

import string
from typing import Any

from gymnasium import Space


class AnyText(Space[str]):
    """Any string. Gymnasium's `Text` has a fixed alphabet, and garbles text in shared memory.

    `AsyncVectorEnv` refuses this space unless it is given `shared_memory=False`, and says so.
    """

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
