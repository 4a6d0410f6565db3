"""One episode of an AutoGen agent or team."""

import warnings
from collections.abc import Sequence
from typing import Any

from autogen_agentchat import messages as kinds
from autogen_agentchat.base import Team
from autogen_core import CancellationToken

from curiogym.adapters.autogen.calls import call_behind, tokens_used, watch
from curiogym.adapters.autogen.speakers import Speakers
from curiogym.adapters.autogen.study_tools import StudyTools
from curiogym.agents.base import without_system_role
from curiogym.agents.servers.completions import as_refused_call
from curiogym.agents.user_calls import call_within
from curiogym.envs.core.turn import NO_SYSTEM_ROLE, Reply, Turn
from curiogym.errors import EpisodeError, InputError, RunStoppedError

ROUND_RESTARTED = "a question starts with the round robin's first participant"  # an adaptation


class Session:
    """The policy for one episode. The agent keeps the history, so it is sent only what is new."""

    def __init__(self, runner: Any, speakers: Speakers) -> None:
        self._runner = runner
        self._speakers = speakers
        self._calls = watch(runner)
        self._study_tools = StudyTools(runner)
        self._started = False

    async def reply(self, turn: Turn, timeout: float) -> Reply:
        self._calls.clear()
        try:
            reply: Reply = await call_within(timeout, self._run, turn)
        except (InputError, RunStoppedError):
            raise
        except Exception as error:
            failure = self._calls[-1].failure if self._calls else None
            if isinstance(failure, InputError | RunStoppedError):
                raise failure from None
            if not (usage := tokens_used(self._calls)) and not failure:
                raise
            kind = "" if isinstance(error, EpisodeError) else f"{type(error).__name__}: "
            paid_for = EpisodeError(str(failure or "") or f"{kind}{error}")
            paid_for.usage = usage
            raise paid_for from error
        return reply

    async def _run(self, turn: Turn) -> Reply:
        runner, messages = self._runner, without_system_role(turn.messages)
        adaptations = []
        if len(messages) == 1:  # a question in a fresh context
            if turn.messages[0]["role"] == "system":
                adaptations.append(NO_SYSTEM_ROLE)
            if self._started:
                is_team = isinstance(runner, Team)
                await (runner.reset() if is_team else runner.on_reset(CancellationToken()))
        elif await self._speakers.restart_rounds():
            adaptations.append(ROUND_RESTARTED)
        self._started = True
        self._study_tools.offer(turn.tools)
        result = await runner.run(task=messages[-1]["content"], output_task_messages=False)
        reply = self._read(result.messages, turn)
        reply.adaptations += tuple(adaptations)
        return reply

    def _read(self, events: Sequence[Any], turn: Turn) -> Reply:
        offered = {tool["function"]["name"] for tool in turn.tools}
        tool_calls = _tool_calls(events)
        words = [e for e in events if isinstance(e, kinds.BaseChatMessage | kinds.ThoughtEvent)]
        message = self._speakers.reply_among([e for e in words if _is_said(e, tool_calls)])
        # A call to a study's tool is an answer, which only the speaker may give.
        tool_calls = [
            c for c in tool_calls if c["agent"] == message.source or c["name"] not in offered
        ]
        text = self._speakers.without_keyword(message.to_text())
        served = {"speaker": message.source} if isinstance(self._runner, Team) else {}
        if isinstance(message, kinds.ToolCallSummaryMessage):
            served["tool"] = ", ".join(request.name for request in message.tool_calls)
            if any(result.is_error or result.name in offered for result in message.results):
                text = ""  # a number in an error's words is no answer, and nor is our receipt
        if not (call := call_behind(message, self._calls)) and message.models_usage:
            warnings.warn(
                f"the AutoGen agent {message.source!r} does not keep its model client in an "
                "attribute, so a reply that was cut off cannot be told from a whole one",
                stacklevel=1,
            )
        others = [event for event in words if event is not message or text != event.to_text()]
        reply = Reply(
            text,
            "\n\n".join(f"{event.source}: {event.to_text()}" for event in others),
            tool_calls,
            finish_reason=call.finish_reason if call else None,
            usage=tokens_used(self._calls, events),
            served=(call.served if call else {}) | served,
        )
        if call and call.refused is not None:
            return as_refused_call(reply, turn, call.refused)
        return reply


def _is_said(event: Any, tool_calls: Sequence[dict[str, Any]]) -> bool:
    """Whether it could be a reply, which the stock words of a handoff tool could not."""
    if isinstance(event, kinds.HandoffMessage):
        return all(event.content != call.get("result") for call in tool_calls)
    return not isinstance(event, kinds.ThoughtEvent | kinds.StopMessage)


def _tool_calls(events: Sequence[Any]) -> list[dict[str, Any]]:
    calls: list[dict[str, Any]] = []
    for event in events:
        if isinstance(event, kinds.ToolCallRequestEvent):
            calls += [{"agent": event.source, **vars(call)} for call in event.content]
        elif isinstance(event, kinds.ToolCallExecutionEvent):
            for result in event.content:
                asked = (c for c in calls if c["id"] == result.call_id and "result" not in c)
                next(asked, {}).update(result=result.content, is_error=bool(result.is_error))
    return calls
