"""Studies for the `environment_factory` of TRL's `GRPOTrainer`, which can generate with vLLM."""

import json
from typing import Any

from curiogym.envs.core.game import Game, scripted_rng
from curiogym.envs.core.study import SCRIPTED, SUBJECT
from curiogym.errors import InputError
from curiogym.training.rollouts import Rollouts

HOW = "Give every reply by calling the tool `reply`, until you are told that the episode is over."
OVER = "The episode is over."


class Environments:
    """An `environment_factory`, with its data set. `studies` are as for `Rollouts`."""

    def __init__(self, studies: Any) -> None:
        self._rollouts = Rollouts(studies)
        for name, form in self._rollouts.forms.items():
            if any(agent != SCRIPTED for agent in form.study.partners.values()) or form.levels:
                raise InputError(
                    f"{name}: in TRL's environments, partners are scripted and there are no levels"
                )

    def dataset(self, groups: int, seed: int = 0) -> Any:
        """A row for each group. TRL adds the first question to its prompt."""
        prompt = [{"role": "user", "content": f"{HOW}\n\n"}]
        episodes = self._rollouts.dataset(groups, seed).rename_column("prompt", "group")
        return episodes.add_column("prompt", [prompt] * groups)

    def __call__(self) -> "Episode":
        return Episode(self._rollouts)


class Episode:
    """TRL offers the model each public method but `reset` and `get_reward` as a tool."""

    def __init__(self, rollouts: Rollouts) -> None:
        self._rollouts = rollouts

    def reset(self, group: str, **columns: Any) -> str:
        name, task, seed = json.loads(group)
        self._game = Game(self._rollouts.forms[name].drawn(seed, task)[0], task, seed)
        self._rngs = {seat: scripted_rng(seed, seat) for seat in self._game.seats}
        return self._next_message()

    def reply(self, text: str) -> str:
        """Reply to the latest message, and get the next one.

        Args:
            text: Your reply, in the form that the message asks for.
        """
        if self._game.over:
            return OVER
        self._game.step(str(text), SUBJECT)
        return self._next_message()

    def get_reward(self) -> float:
        """A model that stops calling says nothing from then on, and the study prices that."""
        while not self._game.over:
            self.reply("")
        return self._game.seats[SUBJECT].reward

    def _next_message(self) -> str:
        game = self._game
        while not game.over and game.seat != SUBJECT:
            partner = game.study.scripted(game.seat)
            assert partner is not None
            game.step(partner(game.turn(self._rngs[game.seat])))
        return game.text(SUBJECT) + f"\n\n{OVER}" * game.over
