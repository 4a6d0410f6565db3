"""`python:FILE_OR_MODULE:NAME`: the user's own policy."""

import inspect
import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

from pydantic import Field

from curiogym.agents.base import AsyncPolicy, Players, PromptedAgent, Resources, public_address
from curiogym.agents.user_calls import call_within
from curiogym.envs.core.study import Study
from curiogym.envs.core.turn import Reply, Turn, as_reply
from curiogym.errors import InputError
from curiogym.imports import load_object


class UserAgent(PromptedAgent):
    """An agent in the user's code. From Python, `loaded` is the object itself."""

    loaded: Any = Field(None, exclude=True)

    def source(self) -> Callable[..., Any]:
        found: Callable[..., Any] = load_object(self.target) if self.loaded is None else self.loaded
        if not callable(found):
            raise InputError(f"{self.model} is a {type(found).__name__}, which cannot be called")
        return found

    def server(self) -> str | None:
        """The user's own client follows this variable, as most do."""
        return public_address(url) if (url := os.environ.get("OPENAI_BASE_URL")) else None

    def keeps_state(self) -> bool:
        return True

    def check(self, study: Study) -> None:
        self.source()


class PythonAgent(UserAgent):
    """A callable from a `Turn` to a reply, plain or async. A class is made anew each episode.

    A plain callable runs in a thread, so one that blocks does not hold up other episodes.
    """

    def keeps_state(self) -> bool:
        return inspect.isclass(self.source())

    async def open(self, resources: Resources) -> Players:
        source = self.source()

        @asynccontextmanager
        async def player(study: Study) -> AsyncIterator[AsyncPolicy]:
            is_class = inspect.isclass(source)
            users_policy = await call_within(self.timeout, source) if is_class else source

            async def policy(turn: Turn) -> Reply:
                await resources.pace()
                own = turn.with_own_messages()
                return as_reply(await call_within(self.timeout, users_policy, own))

            yield policy

        return player
