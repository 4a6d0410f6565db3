"""What the Gymnasium and PettingZoo environments share: valid samples, copies and rendering."""

from copy import deepcopy
from typing import Any, Self

from curiogym.envs.core.game import Game
from curiogym.envs.core.spaces import Replies
from curiogym.envs.core.study import SUBJECT, Study
from curiogym.errors import unknown

RENDER_MODES = ["ansi"]


class EnvAdapter:
    """Offers a `Game` as an environment, which can be copied or pickled in mid-episode."""

    _game: Game | None = None

    def __init__(self, study: Study, render_mode: str | None, seats: tuple[str, ...]) -> None:
        if render_mode == "rgb_array":  # Stable-Baselines3 asks every environment for pictures
            render_mode = None
        if render_mode not in (None, *RENDER_MODES):
            raise unknown("render_mode", render_mode, RENDER_MODES)
        self.study, self.render_mode = study, render_mode
        self._reply_spaces = {seat: Replies(self._game_to_sample, seat) for seat in seats}

    def render(self) -> Any:
        """With `render_mode="ansi"`, the subject's conversation so far."""
        if self.render_mode is None or self._game is None:
            return None if self.render_mode is None else ""
        messages = self._game.seats[SUBJECT].messages
        lines = [(message["role"] == "assistant", message["content"]) for message in messages]
        lines += [(False, self._game.text(SUBJECT))] * self._game.over
        return "\n\n".join(f"{'Agent' if is_own else 'Study'}: {text}" for is_own, text in lines)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        memo[id(self.study)] = self.study  # it never changes, and may hold a whole data set
        copy = memo[id(self)] = object.__new__(type(self))
        copy.__setstate__(deepcopy(vars(self), memo))
        return copy

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        for space in self._reply_spaces.values():
            space.game = self._game_to_sample

    def _game_to_sample(self) -> Game:
        """Between episodes, the start of one stands in."""
        return Game(self.study, 0, 0) if self._game is None or self._game.over else self._game
