"""Scripted replies that fit any study, and playing a game through with them."""

from collections.abc import Callable, Iterator
from typing import Any

from curiogym.envs.core.game import Game, scripted_rng
from curiogym.envs.core.study import SUBJECT, Study
from curiogym.envs.core.tools import random_call
from curiogym.envs.core.turn import FILLER, Player, Reply, Turn


def picking(turn: Turn, place: Callable[[int], int]) -> str:
    """The label, or a random call to the tool, at some place among so many. Else a filler."""
    if turn.choices:
        return turn.choices[place(len(turn.choices))]
    return random_call(turn.tools[place(len(turn.tools))], turn.rng) if turn.tools else FILLER


def by_chance(turn: Turn) -> str:
    return picking(turn, lambda count: int(turn.rng.integers(count)))


def chance_player(study: Study) -> Player:
    """What plays a study at its chance level."""
    return getattr(study, "by_chance", by_chance)


def best_by(turn: Turn, merit: Callable[[str], Any]) -> str:
    """The label with the most merit. Ties are drawn by lot, so that none favours a position."""
    merits = {label: merit(label) for label in sorted(turn.choices)}
    best = [label for label in merits if merits[label] == max(merits.values())]
    return best[turn.rng.integers(len(best))]


def scripted_rollout(game: Game, player: Player) -> Iterator[tuple[str, Turn]]:
    """Play a game to its end, and give each seat and turn before it is answered.

    `player` is the subject. Any other seat has the study's scripted player, or plays by chance.
    """
    rngs = {seat: scripted_rng(game.seed, seat) for seat in game.seats}
    while not game.over:
        seat, turn = game.seat, game.turn(rngs[game.seat])
        yield seat, turn
        policy = player if seat == SUBJECT else game.study.scripted(seat) or by_chance
        # With a model's usage, so that a measure of tokens finds its column.
        game.step(Reply(policy(turn), usage={"completion_tokens": 1}))
