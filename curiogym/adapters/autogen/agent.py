"""`autogen:FILE_OR_MODULE:NAME`: an autogen-agentchat agent or team."""

import inspect
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from curiogym.agents.base import AsyncPolicy, Players, Resources
from curiogym.agents.python import UserAgent
from curiogym.agents.user_calls import call_within
from curiogym.envs.core.study import Study
from curiogym.envs.core.turn import Reply, Turn
from curiogym.errors import InputError, require_extra


class AutoGenAgent(UserAgent):
    """A function, plain or async, that returns a new agent or team. It is called once an episode.

    Each question is run as a task, and the last chat message of `speaker` is the reply. The persona
    opens the first task, since the agents' system messages are their own.
    """

    speaker: str | list[str] | None = None  # who gives the reply; a team of several needs it

    def check(self, study: Study) -> None:
        require_extra("autogen", "autogen:", "autogen_agentchat")
        super().check(study)

    async def open(self, resources: Resources) -> Players:
        from autogen_agentchat.base import ChatAgent, Team

        from curiogym.adapters.autogen.session import Session
        from curiogym.adapters.autogen.speakers import Speakers

        source = self.source()
        chosen = [self.speaker] if isinstance(self.speaker, str) else self.speaker or []

        async def build() -> Any:
            made = self.with_params(source)()
            return await made if inspect.isawaitable(made) else made

        @asynccontextmanager
        async def player(study: Study) -> AsyncIterator[AsyncPolicy]:
            runner = await call_within(self.timeout, build)
            if not isinstance(runner, ChatAgent | Team):
                kind = type(runner).__name__
                raise InputError(f"{self.model} returned a {kind}, not an AutoGen agent or team")
            if vars(runner).setdefault("_curiogym_episode", made := object()) is not made:
                raise InputError(
                    f"{self.model} returned the same object twice, which would carry one episode "
                    "into the next; build the agent inside the function"
                )
            session = Session(runner, Speakers(runner, chosen))

            async def policy(turn: Turn) -> Reply:
                await resources.pace()
                return await session.reply(turn, self.timeout)

            try:
                yield policy
            finally:
                if isinstance(runner, ChatAgent):
                    await call_within(self.timeout, runner.close)

        return player
