"""The calls that a question takes, and why a reply to it could not be read."""

from collections.abc import Mapping

from curiogym.envs.core.study import Ask
from curiogym.envs.core.tools import (
    ANSWER,
    Tool,
    ToolCall,
    answer_tool,
    as_tool,
    checked_calls,
    native_calls,
    sole_call,
    written_calls,
)
from curiogym.envs.core.turn import Reply
from curiogym.envs.reader.choice import labels_named
from curiogym.envs.reader.markup import answer_line

SEVERAL = "it makes several different calls. Write only the first, and I will give you its result"
MOST_LISTED = 8


def tools_on_offer(ask: Ask) -> dict[str, Tool]:
    labels = {ANSWER: answer_tool(tuple(ask.choices))} if ask.choices else {}
    return labels | {tool.name: tool for tool in map(as_tool, ask.tools)}


def calls_in_text(ask: Ask, text: str) -> list[ToolCall | str]:
    """Beside labels, a closing `Answer:` line wins, and "answer" may be only a word."""
    if not (tools := tools_on_offer(ask)):
        return []
    last = text.rstrip().rpartition("\n")[2]
    if ask.choices and answer_line(last)[0] and not written_calls(last, tools):
        return []
    calls = written_calls(text, tools)
    return calls if ask.tools or "label" in text or sole_call(calls) else []


def why_unreadable(ask: Ask, reply: Reply) -> str:
    if not reply.is_complete:
        return "the token limit cut it off before its answer was certain"
    tools = tools_on_offer(ask)
    native = checked_calls(native_calls(reply.tool_calls, tools, 0), tools)
    if calls := native or calls_in_text(ask, reply.text):
        return next((call for call in calls if isinstance(call, str)), SEVERAL)
    if not reply.text.strip():
        if any("malformed" in call for call in reply.tool_calls):
            return "its call is malformed"
        if reply.tool_calls:
            return "it only calls a tool that was not offered"
        return "it has reasoning, and no answer after it" if reply.reasoning else "it is empty"
    if not (ask.choices or ask.takes_text):
        return f"it makes no call to {' or '.join(tools)}"
    if not ask.choices:
        return "it gives no single answer in the form that was asked for"
    meanings = ask.choices if isinstance(ask.choices, Mapping) else None
    if named := labels_named(reply.text, tuple(ask.choices), meanings):
        return f"it mentions {_some(named)}, and commits to no single option"
    if any(label in reply.text for label in ask.choices if label.isdigit()):
        return "its number does not fit the scale, or the words beside it"
    return f"it names none of the options, which are {_some(list(ask.choices))}"


def _some(labels: list[str]) -> str:
    return ", ".join(labels[:MOST_LISTED]) + ", …" * (len(labels) > MOST_LISTED)
