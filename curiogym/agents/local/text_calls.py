"""Calls in text: those of a chat, and all the valid ones, for choice mode to draw among."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice, permutations, product
from math import ceil, floor, inf
from typing import Any

from curiogym.envs.core.tools import Schema, ToolCall
from curiogym.envs.core.turn import Message

MAX_CALLS = 10_000


def in_text(message: Message) -> Message:
    """A native call and its result as a model that calls tools in text would have them."""
    if "tool_calls" in message:
        functions = [call["function"] for call in message["tool_calls"]]
        calls = [str(ToolCall(f["name"], json.loads(f["arguments"]))) for f in functions]
        return {
            "role": "assistant",
            "content": "\n".join(filter(None, [message["content"], *calls])),
        }
    return {"role": "user", "content": message["content"]} if message["role"] == "tool" else message


def listed_calls(tools: Iterable[Schema]) -> list[str]:
    """Each call as text; or none, if there are too many or a parameter's values are open."""
    try:
        return _all(call for tool in tools for call in _calls(tool["function"]))
    except OverflowError:
        return []


def _calls(function: Schema) -> Iterator[str]:
    root = function["parameters"]
    for values in product(*(_all(_values(kind, root)) for kind in root["properties"].values())):
        yield str(ToolCall(function["name"], dict(zip(root["properties"], values, strict=True))))


def _values(schema: Schema, root: Schema) -> Iterable[Any]:
    match schema:
        case {"$ref": name}:
            return _values(root["$defs"][name.rpartition("/")[2]], root)
        case {"anyOf": kinds}:
            return (value for kind in kinds for value in _values(kind, root))
        case {"enum": _} | {"const": _}:
            return schema.get("enum") or [schema["const"]]
        case {"type": "boolean" | "null" as kind}:
            return [True, False] if kind == "boolean" else [None]
        case {"type": "integer"} if "multipleOf" not in schema:
            low = schema.get("minimum", schema.get("exclusiveMinimum", -inf) + 1)
            high = schema.get("maximum", schema.get("exclusiveMaximum", inf) - 1)
            return range(ceil(low), floor(high) + 1)  # an open end overflows
        case {"type": "array", "items": kind}:
            items = _all(_values(kind, root))
            sizes = range(schema.get("minItems", 0), schema.get("maxItems", len(items)) + 1)
            if "maxItems" in schema and not schema.get("uniqueItems"):
                return (each for size in sizes for each in product(items, repeat=size))
            return (each for size in sizes for each in permutations(items, size))
    raise OverflowError


def _all(values: Iterable[Any]) -> list[Any]:
    if len(found := list(islice(values, MAX_CALLS + 1))) > MAX_CALLS:
        raise OverflowError
    return found
