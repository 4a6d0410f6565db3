"""To Inspect's messages, and from its output to a `Reply`. The agent and the tasks share this."""

import json
from typing import Any

from inspect_ai import model as kinds
from inspect_ai.tool import ToolCall

from curiogym.envs.core.turn import Message, Reply, token_counts
from curiogym.errors import EpisodeError

PARTS = "inspect_content"  # a message's parts, with the signed reasoning that providers need back
NO_STOP_REASON = "a reply with no stop reason was taken as whole"
ROLES: dict[str, Any] = {
    "system": kinds.ChatMessageSystem,
    "user": kinds.ChatMessageUser,
    "assistant": kinds.ChatMessageAssistant,
    "tool": kinds.ChatMessageTool,
}


def to_inspect(messages: list[Message]) -> list[Any]:
    chat, names = [], {}
    for message in messages:
        fields: dict[str, Any] = {"content": message.get(PARTS, message["content"])}
        for call in message.get("tool_calls", ()):
            names[call["id"]] = name = call["function"]["name"]
            made = ToolCall(call["id"], name, json.loads(call["function"]["arguments"]))
            fields.setdefault("tool_calls", []).append(made)
        if answered := message.get("tool_call_id"):
            fields |= {"tool_call_id": answered, "function": names[answered]}
        chat.append(ROLES[message["role"]](**fields))
    return chat


def reply_of(output: kinds.ModelOutput) -> Reply:
    if output.error or output.stop_reason == "model_length":
        raise EpisodeError(output.error or "the conversation outgrew the context")
    parts = output.message.content_list
    thoughts = (part for part in parts if isinstance(part, kinds.ContentReasoning))
    reasoning = "".join((t.summary or "") if t.redacted else t.reasoning for t in thoughts)
    reply = Reply(output.completion, reasoning, served={"model": output.model})
    if not isinstance(output.message.content, str):
        reply.sent_back = {PARTS: [part.model_dump(mode="json") for part in parts]}
    # Inspect leaves the arguments of a malformed call empty, which could pass for a valid call.
    reply.tool_calls = [
        {"id": call.id, "name": call.function, "arguments": call.parse_error or call.arguments}
        for call in output.message.tool_calls or ()
    ]
    if output.stop_reason == "unknown":  # all that some of its providers ever say
        reply.adaptations = (NO_STOP_REASON,)
    else:
        reply.finish_reason = output.stop_reason
    if used := output.usage:
        cached = (used.input_tokens_cache_read or 0) + (used.input_tokens_cache_write or 0)
        counts = {"prompt_tokens": used.input_tokens + cached, "total_tokens": used.total_tokens}
        reply.usage = token_counts(counts | {"completion_tokens": used.output_tokens})
    return reply
