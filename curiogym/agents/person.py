"""A person at the terminal."""

from contextlib import nullcontext

from curiogym.agents.base import Agent, Players, Resources
from curiogym.envs.core.turn import PEOPLE, Reply, Turn
from curiogym.errors import InputError, printable


class PersonAgent(Agent):
    """Reads each question, and types a line."""

    model: str = PEOPLE

    async def open(self, resources: Resources) -> Players:
        return lambda study: nullcontext(_ask)


def show(text: str) -> None:
    """Print a message, which a model may have written."""
    print("", *map(printable, text.splitlines()), sep="\n")


async def _ask(turn: Turn) -> Reply:
    show(turn.messages[-1]["content"])
    try:
        return Reply(input("> "))
    except EOFError:
        raise InputError("the input ended before the episode did, so nothing was saved") from None
