"""A chat template's own format for tools: offering them, reading a call, and showing it again."""

import json
from collections.abc import Callable

from jinja2 import TemplateError

from curiogym.agents.local.rendering import QUESTION, REASONING_FIELDS, REPLY
from curiogym.agents.local.text_calls import in_text
from curiogym.envs.core.tools import ANSWER, Schema, Tool
from curiogym.envs.core.turn import Message, Reply
from curiogym.envs.reader import split_reasoning

TOOL, ARGUMENT, RESULT = "SAMPLE-TOOL", "SAMPLE-ARGUMENT", "SAMPLE-RESULT"
SAMPLE_TOOLS = [Tool(ANSWER, TOOL, label=str).schema]
WRITTEN = "written"  # beside a parsed call: the reply as the model wrote it, less its reasoning


class ToolFormat:
    """What a template shows of a call, as tried on samples. `ValueError` if it has no tools."""

    def __init__(self, apply: Callable[..., str], opening: list[Message]) -> None:
        def shows(words: str, *later: Message) -> bool:
            try:
                return words in apply([*opening, QUESTION, *later], tools=SAMPLE_TOOLS)
            except TemplateError:
                return False

        call = _record({"name": ANSWER, "arguments": {"label": ARGUMENT}}, 0, 0)
        called = {"role": "assistant", "content": "", "tool_calls": [call]}
        result = {"role": "tool", "tool_call_id": call["id"], "content": RESULT}
        if not (shows(TOOL) and shows(TOOL, REPLY, QUESTION) and shows(RESULT, called, result)):
            raise ValueError("it has no format for tools; use `mode: text` or `mode: choice`")
        self._shows_calls = shows(ARGUMENT, called, result)
        self._takes_text = shows(RESULT, REPLY, result)

    def shown(self, message: Message) -> Message:
        """A message as the template takes it. Where it can, a call stays in the model's words."""
        if "tool_calls" not in message:
            return message
        if WRITTEN in message and self._takes_text:
            reasoning = {key: message[key] for key in REASONING_FIELDS if key in message}
            return {"role": "assistant", "content": message[WRITTEN], **reasoning}
        if not self._shows_calls:
            return in_text(message)
        calls = [call | {"function": _loaded(call["function"])} for call in message["tool_calls"]]
        return message | {"content": message["content"] or "", "tool_calls": calls}


def with_calls(reply: Reply, parsed: Message, tools: list[Schema], number: int) -> Reply:
    """The reply with the calls that were parsed from it. A faulty one leaves it all as text."""
    names = [tool["function"]["name"] for tool in tools]
    functions = [call.get("function", call) for call in parsed.get("tool_calls") or ()]
    if not functions or not all(
        f.get("name") in names and isinstance(f.get("arguments", {}), dict) for f in functions
    ):
        return reply
    dumped = (
        {"name": f["name"], "arguments": json.dumps(f.get("arguments", {}))} for f in functions
    )
    reply.tool_calls = [_record(function, number, at) for at, function in enumerate(dumped)]
    thought = {key: parsed[key] for key in REASONING_FIELDS if parsed.get(key)}
    reply.sent_back = thought | {WRITTEN: split_reasoning(reply.text)[0]}
    reply.text, reply.reasoning = (parsed.get("content") or "").strip(), "".join(thought.values())
    return reply


def _record(function: Schema, reply: int, at: int) -> Schema:
    """Mistral's templates refuse an id that is not nine letters and digits."""
    return {"id": f"c{reply:05}{at:03}", "type": "function", "function": function}


def _loaded(function: Schema) -> Schema:
    return function | {"arguments": json.loads(function["arguments"])}
