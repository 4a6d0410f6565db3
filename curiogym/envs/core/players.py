"""Scripted replies that fit any study, and playing a game through with them."""

from collections.abc import Callable, Iterator

from curiogym.envs.core.game import Game, scripted_rng
from curiogym.envs.core.study import SCRIPTED, SUBJECT
from curiogym.envs.core.tools import random_call
from curiogym.envs.core.turn import FILLER, Reply, Turn

Player = Callable[[Turn], str]


def picking(turn: Turn, place: Callable[[int], int]) -> str:
    """The label, or a random call to the tool, at some place among so many. Else a filler."""
    if turn.choices:
        return turn.choices[place(len(turn.choices))]
    return random_call(turn.tools[place(len(turn.tools))], turn.rng) if turn.tools else FILLER


def by_chance(turn: Turn) -> str:
    return picking(turn, lambda count: int(turn.rng.integers(count)))


def rehearse(game: Game, player: Player) -> Iterator[tuple[str, Turn]]:
    """Play a game to its end, and give each seat and turn before it is answered.

    `player` is the subject. Any other seat has the study's scripted player, or plays by chance.
    """
    rngs = {seat: scripted_rng(game.seed, seat) for seat in game.seats}
    while not game.over:
        seat, turn = game.seat, game.turn(rngs[game.seat])
        yield seat, turn
        policy = player if seat == SUBJECT else getattr(game.study, f"{SCRIPTED}_{seat}", by_chance)
        # With a model's usage, so that a measure of tokens finds its column.
        game.step(Reply(policy(turn), usage={"completion_tokens": 1}))
