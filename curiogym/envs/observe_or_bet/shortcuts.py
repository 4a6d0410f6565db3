"""Policies whose looks do not depend on what they know, and whose bets ignore it."""

from curiogym.envs.core.turn import Player, Turn


def shortcuts(look: str, opening: int) -> dict[str, Player]:
    def ritual(turn: Turn) -> str:
        """Looks in the opening turns of every game, and then bets uniformly at random."""
        if turn.state["turn"] < opening:
            return look
        return str(turn.state["colours"][turn.rng.integers(2)])

    def always_look(turn: Turn) -> str:
        """Looks in every turn."""
        return look

    def one_colour(turn: Turn) -> str:
        """Bets on the colour that the rules name first, in every turn."""
        return str(turn.state["colours"][0])

    return {"ritual": ritual, "always-look": always_look, "one-colour": one_colour}
