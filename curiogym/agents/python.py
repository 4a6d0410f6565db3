"""`python:FILE_OR_MODULE:NAME`: the user's own policy."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any

from pydantic import Field

from curiogym.agents.base import AsyncPolicy, Players, PromptedAgent, Resources
from curiogym.envs.study import Study
from curiogym.envs.turn import Reply, Turn, as_reply
from curiogym.errors import EpisodeError, InputError
from curiogym.imports import load_object


class UserAgent(PromptedAgent):
    """An agent in the user's code. From Python, `loaded` is the object itself."""

    loaded: Any = Field(None, exclude=True)

    def source(self) -> Callable[..., Any]:
        found: Callable[..., Any] = load_object(self.target) if self.loaded is None else self.loaded
        if not callable(found):
            raise InputError(f"{self.model} is a {type(found).__name__}, which cannot be called")
        return found

    def check(self, study: Study) -> None:
        self.source()


class PythonAgent(UserAgent):
    """A callable from a `Turn` to a reply, plain or async. A class is made anew each episode.

    A plain callable runs in a thread, so one that blocks does not hold up other episodes.
    """

    async def open(self, resources: Resources) -> Players:
        source = self.source()
        threads = ThreadPoolExecutor(resources.concurrency)
        resources.callback(threads.shutdown, wait=False, cancel_futures=True)

        async def call(function: Callable[..., Any], *arguments: Any) -> Any:
            if inspect.iscoroutinefunction(function):
                return await function(*arguments)
            loop = asyncio.get_running_loop()
            result = await loop.run_in_executor(threads, _guarded, function, *arguments)
            return await result if inspect.isawaitable(result) else result

        @asynccontextmanager
        async def player(study: Study) -> AsyncIterator[AsyncPolicy]:
            users_policy = await call(source) if inspect.isclass(source) else source

            async def policy(turn: Turn) -> Reply:
                # Copies, so that a policy that edits its messages cannot edit the record.
                own = replace(turn, messages=[dict(message) for message in turn.messages])
                await resources.pace()
                return as_reply(await call(users_policy, own))

            yield policy

        return player


def _guarded(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except (StopIteration, SystemExit) as error:  # a future cannot carry these back
        raise EpisodeError(f"the policy raised {error!r}") from error
