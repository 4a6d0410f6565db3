"""Typed tools that a study offers, and checking a call to one, be it native or in text."""

import inspect
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, Literal, NamedTuple, get_type_hints

import numpy as np
from pydantic import ConfigDict, Field, ValidationError, create_model

from curiogym.envs.reader.calls import Written, find_calls, literal
from curiogym.errors import InputError

ANSWER = "answer"  # the tool through which `mode: tools` offers a question's labels
Schema = dict[str, Any]


class ToolCall(NamedTuple):
    """What a study receives when a tool was called. The arguments have their declared types."""

    name: str
    arguments: dict[str, Any]

    def __str__(self) -> str:
        listed = (f"{k}={json.dumps(v, default=_plain)}" for k, v in self.arguments.items())
        return f"{self.name}({', '.join(listed)})"


class Tool:
    """A tool, such as `Tool("test", "Try some objects.", objects=list[Literal[1, 2, 3]])`.

    Each keyword is a parameter with its type, or with a pair of its type and its default.
    """

    def __init__(self, name: str, description: str = "", /, **parameters: Any) -> None:
        if not re.fullmatch(r"[A-Za-z_]\w{0,63}", name, re.ASCII):
            raise InputError(f"a tool's name is letters, digits and underscores, not {name!r}")
        self.name, self.description, self._names = name, description, list(parameters)
        fields: dict[str, Any] = {}
        for number, (key, given) in enumerate(parameters.items()):
            kind, default = given if isinstance(given, tuple) else (given, ...)
            fields[f"field_{number}"] = kind, Field(default, alias=key)  # any name is safe so
        config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)
        self._model = create_model(name, __config__=config, **fields)
        function = {"name": name, "description": description}
        function["parameters"] = self._model.model_json_schema()
        self.schema: Schema = {"type": "function", "function": function}

    def call(self, /, *positional: Any, **named: Any) -> ToolCall:
        """A call with its arguments checked, or `ValueError`."""
        parameters = self.schema["function"]["parameters"]
        kinds = parameters["properties"]
        if len(positional) == 1 and not named and isinstance(only := positional[0], dict):
            positional, named = ((), only) if only.keys() <= kinds.keys() else (positional, {})
        is_list = len(kinds) == 1 and "items" in _resolved(kinds[self._names[0]], parameters)
        if is_list and positional and not str(positional[0]).startswith("["):
            positional = (list(positional),)  # `test(1, 2)` for `test([1, 2])`
        if len(positional) > len(kinds):
            raise ValueError("there are too many")
        given = dict(zip(self._names, positional, strict=False))
        if given.keys() & named.keys():
            raise ValueError("an argument is given twice")
        given = {
            k: _as_declared(v, kinds.get(k, {}), parameters) for k, v in (given | named).items()
        }
        checked = self._model.model_validate(given)
        return ToolCall(self.name, dict(zip(self._names, vars(checked).values(), strict=True)))

    def signature(self) -> str:
        """How to write a call. Small models copy any notation, so the types are in words."""
        root = self.schema["function"]["parameters"]
        kinds = {name: _resolved(kind, root) for name, kind in root["properties"].items()}
        blanks = (f"{name}={'[...]' if 'items' in kind else '...'}" for name, kind in kinds.items())
        about = [self.description, *(f"{k} is {_in_words(v, root)}." for k, v in kinds.items())]
        hint = ", with the dots filled in" if kinds else ""
        form = f"Write it as {self.name}({', '.join(blanks)}){hint}."
        return " ".join([f"- The tool {self.name}:", *filter(None, about), form])


Offered = Tool | Callable[..., Any]


def as_tool(offered: Offered) -> Tool:
    """A function stands for the tool with its name, docstring and annotations. It is not run."""
    return offered if isinstance(offered, Tool) else _of_function(offered)


@lru_cache(maxsize=256)
def _of_function(function: Callable[..., Any]) -> Tool:
    types = get_type_hints(function, include_extras=True)
    parameters = {
        name: (types.get(name, str), ... if given.default is given.empty else given.default)
        for name, given in inspect.signature(function).parameters.items()
    }
    return Tool(function.__name__, inspect.getdoc(function) or "", **parameters)


@lru_cache(maxsize=256)
def answer_tool(choices: tuple[str, ...]) -> Tool:
    return Tool(ANSWER, "Give your answer.", label=Literal[choices])


def native_calls(records: Sequence[Any], tools: Mapping[str, Tool], turn: int) -> list[Schema]:
    """Those of a reply's `tool_calls` that name an offered tool, in OpenAI's format."""
    calls = []
    for number, record in enumerate(entry for entry in records if isinstance(entry, dict)):
        is_nested = isinstance(record.get("function"), dict)
        function = record["function"] if is_nested else record
        # Some servers leave a namespace or a channel marker on the name.
        name = str(function.get("name")).removeprefix("functions.").partition("<|")[0].strip()
        if name in tools:
            arguments = function.get("arguments") or "{}"
            written = arguments if isinstance(arguments, str) else json.dumps(arguments)
            calls.append(
                (record if is_nested else {})  # Gemini must get its signatures back
                | {"id": record.get("id") or f"call_{turn}_{number}", "type": "function"}
                | {"function": {"name": name, "arguments": written}}
            )
    return calls


def has_json_arguments(call: Schema) -> bool:
    with suppress(ValueError, RecursionError):
        return isinstance(json.loads(call["function"]["arguments"]), dict)
    return False


def checked_calls(calls: Sequence[Schema], tools: Mapping[str, Tool]) -> list[ToolCall | str]:
    """Each native call, or what is wrong with it."""
    given = [literal(c["function"]["arguments"]) if has_json_arguments(c) else None for c in calls]
    names = (call["function"]["name"] for call in calls)
    return [_checked(Written(*each), tools) for each in zip(names, given, strict=True)]


def written_calls(text: str, tools: Mapping[str, Tool]) -> list[ToolCall | str]:
    """Each call that a text makes, or what is wrong with it."""
    schemas = {name: tool.schema["function"]["parameters"] for name, tool in tools.items()}
    return [_checked(call, tools) for call in find_calls(text, schemas)]


def read_written(text: str, tools: Mapping[str, Tool]) -> ToolCall | None:
    """The one valid call in a text."""
    return sole_call(written_calls(text, tools))


def random_call(schema: Schema, rng: np.random.Generator) -> str:
    """A call in text to the tool with this schema, with arguments drawn at random."""
    parameters = schema["function"]["parameters"]
    arguments = {k: _drawn(v, parameters, rng) for k, v in parameters["properties"].items()}
    return str(ToolCall(schema["function"]["name"], arguments))


def sole_call(calls: Sequence[ToolCall | str]) -> ToolCall | None:
    is_one = calls and all(call == calls[0] for call in calls)
    return calls[0] if is_one and isinstance(calls[0], ToolCall) else None


def _checked(call: Written, tools: Mapping[str, Tool]) -> ToolCall | str:
    if call.name and call.name not in tools:
        return f"it calls {call.name:.64}, a tool that was not offered"
    if not isinstance(call.named, dict):
        return "a call has broken JSON or syntax, so check its brackets and quotes"
    try:
        return tools[call.name].call(*call.positional, **call.named)
    except ValidationError as error:
        fault = "; ".join(map(_fault, error.errors()[:3]))
    except (ValueError, TypeError, RecursionError) as error:
        fault = str(error)
    return f"a call has wrong arguments ({call.name}: {fault})"


def _fault(error: Mapping[str, Any]) -> str:
    name = f"{error['loc'][0]!s:.64}" if error["loc"] else "an argument"
    if known := {"missing": "is missing", "extra_forbidden": "is unknown"}.get(error["type"]):
        return f"{name} {known}"
    if error["input"] is ...:
        return f"{name} has dots, where its value belongs"
    return f"{name} {error['msg'].removeprefix('Input ')}, not {error['input']!r:.40}"


def _resolved(schema: Schema, root: Schema) -> Schema:
    if "$ref" in schema:
        return dict(root["$defs"][schema["$ref"].rpartition("/")[2]])
    return _resolved(schema["anyOf"][0], root) if "anyOf" in schema else schema


def _listed(schema: Schema) -> list[Any]:
    is_flag = schema.get("type") == "boolean"
    return list(
        schema.get("enum") or [schema[k] for k in schema if k == "const"] or [True, False] * is_flag
    )


def _as_declared(value: Any, schema: Schema, root: Schema) -> Any:
    """Undo what only the writing changed: a listed value's case, or quotes round another type."""
    may_be_text = {"type": "string"} in schema.get("anyOf", ())
    schema = _resolved(schema, root)
    if isinstance(value, str) and schema.get("type", "string") != "string" and not may_be_text:
        value = value if isinstance(parsed := literal(value), bool) else parsed
    if "items" in schema and isinstance(value, list):
        return [_as_declared(item, schema["items"], root) for item in value]
    alike = [each for each in _listed(schema) if str(each).lower() == str(value).lower()]
    return alike[0] if len(alike) == 1 and value is not None else value


def _in_words(schema: Schema, root: Schema) -> str:
    if values := _listed(schema):
        return f"one of {', '.join(map(json.dumps, values))}"
    if "items" in schema:
        return f"a list, in which each item is {_in_words(_resolved(schema['items'], root), root)}"
    has_ends = {"minimum", "maximum"} <= schema.keys()
    ends = f" from {schema['minimum']} to {schema['maximum']}" if has_ends else ""
    return f"any {schema.get('type', 'value')}{ends}"


def _drawn(schema: Schema, root: Schema, rng: np.random.Generator) -> Any:
    schema = _resolved(schema, root)
    if values := _listed(schema):
        return values[rng.integers(len(values))]
    low = schema.get("minimum", schema.get("exclusiveMinimum", -1) + 1)
    high = schema.get("maximum", schema.get("exclusiveMaximum", low + 11) - 1)
    match schema.get("type"):
        case "integer":
            return int(rng.integers(low, high + 1))
        case "number":
            return float(rng.uniform(*sorted((low, high))))
        case "object":
            return {k: _drawn(v, root, rng) for k, v in schema.get("properties", {}).items()}
        case "array":
            return list(_drawn_items(schema, root, rng))
    return "x"


def _drawn_items(schema: Schema, root: Schema, rng: np.random.Generator) -> Iterator[Any]:
    """Of listed values, each subset is as likely as any other of an allowed size."""
    items, fewest = _resolved(schema.get("items", {}), root), schema.get("minItems", 0)
    values = _listed(items)
    while len(values) >= max(fewest, 1):
        chosen = [value for value in values if rng.random() < 0.5]
        if len(chosen) >= fewest:
            return iter(chosen[: schema.get("maxItems")])
    return (_drawn(items, root, rng) for _ in range(max(fewest, 1)))


def _plain(value: Any) -> Any:
    return (
        sorted(value) if isinstance(value, set | frozenset) else getattr(value, "value", str(value))
    )
