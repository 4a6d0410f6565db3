"""`autogen:FILE_OR_MODULE:NAME`: an autogen-agentchat agent or team."""

import inspect
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

from curiogym.agents.base import AsyncPolicy, Players, Resources, without_system_role
from curiogym.agents.python import UserAgent
from curiogym.agents.user_calls import call_within
from curiogym.envs.study import Study
from curiogym.envs.turn import Reply, Turn, as_reply
from curiogym.errors import EpisodeError, InputError, require_extra


class AutoGenAgent(UserAgent):
    """A function, plain or async, that returns a new agent or team. It is called once an episode.

    Each question is run as a task, and the last chat message is the reply. The persona opens the
    first task, since the agents' system messages are their own.
    """

    def check(self, study: Study) -> None:
        require_extra("autogen", "autogen:", "autogen_agentchat")
        super().check(study)

    async def open(self, resources: Resources) -> Players:
        from autogen_agentchat.base import ChatAgent, Team

        source = self.source()

        async def build() -> Any:
            made = source()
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
            session = _Session(runner)

            async def policy(turn: Turn) -> Reply:
                await resources.pace()
                return as_reply(await call_within(self.timeout, session.reply, turn))

            try:
                yield policy
            finally:
                if isinstance(runner, ChatAgent):
                    await call_within(self.timeout, runner.close)

        return player


class _Session:
    """The policy for one episode. The agent keeps the history, so it is sent only what is new."""

    def __init__(self, runner: Any) -> None:
        self._runner = runner
        self._started = False

    async def reply(self, turn: Turn) -> Reply:
        from autogen_agentchat.base import Team
        from autogen_core import CancellationToken

        messages = without_system_role(turn.messages)
        if self._started and len(messages) == 1:  # a question in a fresh context
            runner = self._runner
            is_team = isinstance(runner, Team)
            await (runner.reset() if is_team else runner.on_reset(CancellationToken()))
        self._started = True
        result = await self._runner.run(task=messages[-1]["content"], output_task_messages=False)
        return _reply(result.messages)


def _reply(events: Sequence[Any]) -> Reply:
    from autogen_agentchat import messages as kinds

    usage: Counter[str] = Counter()
    calls: list[dict[str, Any]] = []
    words = []
    for event in events:
        if event.models_usage:
            usage.update(vars(event.models_usage))
        if isinstance(event, kinds.ToolCallRequestEvent):
            calls += [{"agent": event.source, **vars(call)} for call in event.content]
        elif isinstance(event, kinds.ToolCallExecutionEvent):
            for result in event.content:
                asked = (c for c in calls if c["id"] == result.call_id and "result" not in c)
                next(asked, {}).update(result=result.content, is_error=bool(result.is_error))
        elif isinstance(event, kinds.BaseChatMessage | kinds.ThoughtEvent):
            words.append(event)
    said = [e for e in words if not isinstance(e, kinds.ThoughtEvent | kinds.StopMessage)]
    if not said:
        raise EpisodeError("the AutoGen agent ended its task without a chat message")
    others = [f"{event.source}: {event.to_text()}" for event in words if event is not said[-1]]
    return Reply(said[-1].to_text(), "\n\n".join(others), calls, usage=dict(usage))
