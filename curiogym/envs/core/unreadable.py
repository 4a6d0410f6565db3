"""Saying why a reply could not be read."""

from collections.abc import Mapping

from curiogym.envs.core.study import Ask
from curiogym.envs.core.tools import (
    ANSWER,
    answer_tool,
    as_tool,
    checked_calls,
    native_calls,
    written_calls,
)
from curiogym.envs.core.turn import Reply
from curiogym.envs.reader.choice import labels_named

MOST_LISTED = 8


def why_unreadable(ask: Ask, reply: Reply) -> str:
    if not reply.is_complete:
        return "the token limit cut it off before its answer was certain"
    tools = {tool.name: tool for tool in map(as_tool, ask.tools)}
    offered = tools | ({ANSWER: answer_tool(tuple(ask.choices))} if ask.choices else {})
    calls = checked_calls(native_calls(reply.tool_calls, offered, 0), offered)
    calls = calls or (written_calls(reply.text, tools) if tools else [])
    if calls:
        return "a call has wrong arguments" if None in calls else "it makes several different calls"
    if not reply.text.strip():
        if reply.tool_calls:
            return "it only calls a tool that was not offered"
        return "it has reasoning, and no answer after it" if reply.reasoning else "it is empty"
    if tools and not (ask.choices or ask.takes_text):
        return f"it makes no call to {' or '.join(tools)}"
    if not ask.choices:
        return "it gives no single answer in the form that was asked for"
    meanings = ask.choices if isinstance(ask.choices, Mapping) else None
    if named := labels_named(reply.text, tuple(ask.choices), meanings):
        return f"it mentions {_some(named)}, and commits to no single option"
    return f"it names none of the options, which are {_some(list(ask.choices))}"


def _some(labels: list[str]) -> str:
    return ", ".join(labels[:MOST_LISTED]) + ", …" * (len(labels) > MOST_LISTED)
