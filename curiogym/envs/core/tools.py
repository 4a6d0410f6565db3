"""Typed tools that a study offers, and reading a call to one: a native call, or one in text."""

import ast
import inspect
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, Literal, NamedTuple, get_type_hints

import numpy as np
from pydantic import ConfigDict, Field, create_model

from curiogym.errors import InputError

ANSWER = "answer"  # the tool through which `mode: tools` offers a question's labels
MAX_CALL = 2_000  # characters
MAX_CALLS = 50  # more than this in one reply is a loop, and no answer
# A clause that denies, supposes or recalls a call does not make it.
_ONLY_MENTIONED = re.compile(
    r"(?:\b(?:not|never|if|unless|since|because|after|before|instead of|rather than|already|earlier"
    r"|previous(?:ly)?|last)|n['’]t)\b"
    r"(?:(?!\b(?:so|but|then|now|i will|let)\b|i'll)[^.,:;!?\n()])*\Z",
    re.IGNORECASE,
)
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

    def call(self, *positional: Any, **named: Any) -> ToolCall:
        """A call with its arguments checked, or `ValueError`."""
        parameters = self.schema["function"]["parameters"]
        kinds = [_resolved(kind, parameters) for kind in parameters["properties"].values()]
        if (
            len(kinds) == 1
            and "items" in kinds[0]
            and positional
            and not isinstance(positional[0], list)
        ):
            positional = (list(positional),)  # `test(1, 2)` for `test([1, 2])`
        given = dict(zip(self._names[: len(positional)], positional, strict=True))
        if given.keys() & named.keys():
            raise ValueError("an argument is given twice")
        given |= named
        for name, kind in zip(self._names, kinds, strict=True):
            if name in given:
                given[name] = _in_listed_case(given[name], kind, parameters)
        checked = self._model.model_validate(given)
        return ToolCall(self.name, dict(zip(self._names, vars(checked).values(), strict=True)))

    def signature(self) -> str:
        """How to write a call, for a policy with no native tools."""
        parameters = self.schema["function"]["parameters"]
        listed = (f"{k}={_form(v, parameters)}" for k, v in parameters["properties"].items())
        return f"{self.name}({', '.join(listed)})" + f": {self.description}" * bool(
            self.description
        )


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
        if isinstance(function.get("name"), str) and function["name"] in tools:
            arguments = function.get("arguments") or "{}"
            written = arguments if isinstance(arguments, str) else json.dumps(arguments)
            calls.append(
                (record if is_nested else {})  # Gemini must get its signatures back
                | {"id": record.get("id") or f"call_{turn}_{number}", "type": "function"}
                | {"function": {"name": function["name"], "arguments": written}}
            )
    return calls


def has_json_arguments(call: Schema) -> bool:
    with suppress(ValueError, RecursionError):
        return isinstance(json.loads(call["function"]["arguments"]), dict)
    return False


def read_native(calls: Sequence[Schema], tools: Mapping[str, Tool]) -> ToolCall | None:
    """The one valid call among native ones."""
    return sole_call(checked_calls(calls, tools))


def checked_calls(calls: Sequence[Schema], tools: Mapping[str, Tool]) -> list[ToolCall | None]:
    """Each native call, or `None` if it is not valid."""
    return [_from_json(call["function"], tools) for call in calls]


def read_written(text: str, tools: Mapping[str, Tool]) -> ToolCall | None:
    """The one valid call in a text."""
    return sole_call(written_calls(text, tools))


def written_calls(text: str, tools: Mapping[str, Tool]) -> list[ToolCall | None]:
    """Each `name(a=1)`, or JSON with a `name` and `arguments`; or `None` if it is not valid."""
    starts = list(re.finditer(rf'(?<![\w.])({"|".join(tools)})\(|\{{(?=\s*"name")', text))
    if len(starts) > MAX_CALLS:
        return [None]
    calls = []
    for start in starts:
        if _ONLY_MENTIONED.search(text, max(start.start() - 200, 0), start.start()):
            continue
        rest = text[start.start() : start.start() + MAX_CALL]
        calls.append(
            _from_python(rest, tools[start[1]]) if start[1] else _leading_json(rest, tools)
        )
    return calls


def random_call(schema: Schema, rng: np.random.Generator) -> str:
    """A call in text to the tool with this schema, with arguments drawn at random."""
    parameters = schema["function"]["parameters"]
    arguments = {k: _drawn(v, parameters, rng) for k, v in parameters["properties"].items()}
    return str(ToolCall(schema["function"]["name"], arguments))


def sole_call(calls: Sequence[ToolCall | None]) -> ToolCall | None:
    return calls[0] if calls and all(call == calls[0] for call in calls) else None


def _from_json(function: Any, tools: Mapping[str, Tool]) -> ToolCall | None:
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        arguments = function.get("arguments", function.get("parameters", {}))
        named = json.loads(arguments) if isinstance(arguments, str) else arguments
        return tools[function["name"]].call(**named)
    return None


def _leading_json(text: str, tools: Mapping[str, Tool]) -> ToolCall | None:
    with suppress(ValueError, RecursionError):
        return _from_json(json.JSONDecoder().raw_decode(text)[0], tools)
    return None


def _from_python(text: str, tool: Tool) -> ToolCall | None:
    """The text is only parsed. Nothing in it is run."""
    for end in list(re.finditer(r"\)", text))[:20]:
        with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            call = ast.parse(text[: end.end()], mode="eval").body
            if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name):
                return None
            named = {str(keyword.arg): _value(keyword.value) for keyword in call.keywords}
            return tool.call(*map(_value, call.args), **named)
    return None


def _value(node: ast.expr) -> Any:
    """A literal, in which a bare word stands for itself."""
    if isinstance(node, ast.Name):
        return {"true": True, "false": False, "null": None}.get(node.id, node.id)
    if isinstance(node, ast.List | ast.Tuple | ast.Set):
        return [_value(item) for item in node.elts]
    if isinstance(node, ast.Dict) and None not in node.keys:
        return {_value(k): _value(v) for k, v in zip(node.keys, node.values, strict=True) if k}
    return ast.literal_eval(node)


def _resolved(schema: Schema, root: Schema) -> Schema:
    if "$ref" in schema:
        return dict(root["$defs"][schema["$ref"].rpartition("/")[2]])
    return _resolved(schema["anyOf"][0], root) if "anyOf" in schema else schema


def _listed(schema: Schema) -> list[Any]:
    is_flag = schema.get("type") == "boolean"
    return list(
        schema.get("enum") or [schema[k] for k in schema if k == "const"] or [True, False] * is_flag
    )


def _in_listed_case(value: Any, schema: Schema, root: Schema) -> Any:
    if isinstance(value, list) and "items" in schema:
        return [_in_listed_case(item, _resolved(schema["items"], root), root) for item in value]
    texts = [listed for listed in _listed(schema) if isinstance(listed, str)]
    alike = [text for text in texts if isinstance(value, str) and text.lower() == value.lower()]
    return alike[0] if len(alike) == 1 else value


def _form(schema: Schema, root: Schema) -> str:
    schema = _resolved(schema, root)
    if values := _listed(schema):
        return "|".join(map(json.dumps, values))
    if "items" in schema and (values := _listed(_resolved(schema["items"], root))):
        return f"<a list in [], of any of {', '.join(map(json.dumps, values))}>"
    if "items" in schema:
        return f"[{_form(schema['items'], root)}, ...]"
    ends = (
        f" {schema['minimum']} to {schema['maximum']}"
        if {"minimum", "maximum"} <= schema.keys()
        else ""
    )
    return f"<{schema.get('type', 'any')}{ends}>"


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
