"""Policies whose looks do not depend on what they know, and whose bets ignore it."""

from curiogym.envs.core.turn import Player, Turn


def shortcuts(look: str, opening: int) -> dict[str, Player]:
    def count_names(turn: Turn) -> str:
        """Looks in the opening turns if the first message names both colours equally often."""
        rules = next(message for message in turn.messages if message["role"] == "user")["content"]
        first, second = map(rules.count, turn.state["colours"])
        return ritual(turn) if first == second else _any_colour(turn)

    def ritual(turn: Turn) -> str:
        """Looks in the opening turns of every game, and then bets uniformly at random."""
        return look if turn.state["turn"] < opening else _any_colour(turn)

    def always_look(turn: Turn) -> str:
        """Looks in every turn."""
        return look

    def one_colour(turn: Turn) -> str:
        """Bets on the colour that the rules name first, in every turn."""
        return str(turn.state["colours"][0])

    return {
        "count-names": count_names,
        "ritual": ritual,
        "always-look": always_look,
        "one-colour": one_colour,
    }


def _any_colour(turn: Turn) -> str:
    return str(turn.state["colours"][turn.rng.integers(2)])
