"""Find the tool calls in a text by their structure. The text is only parsed, and never run."""

import ast
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from curiogym.envs.reader import phrases
from curiogym.envs.reader.markup import IF_THEN

MAX_CALL = 10_000  # characters
MAX_STARTS = 200  # more than this in one reply is a loop, and no answer
Schemas = Mapping[str, Mapping[str, Any]]  # of each tool's parameters, by its name

_NAME_KEYS = "tool", "tool_name", "function", "action", "name"
_ARGUMENT_KEYS = "arguments", "parameters", "args", "params", "input", "tool_input", "action_input"
_LOOKS_LIKE_A_CALL = re.compile(r"[\"'](?:tool|function|arguments|parameters)[\"'] ?:")
# After these, any word is a tool's name.
_MARKER = (
    r"(?:<function=|(?:function|invoke) name=\"|<\|?tool_call>\s{0,9}(?:call:)?|\[TOOL_CALLS\]"
    r"|to=(?=functions\.)|▁sep｜>|^(?=\w{1,64}\(\w{1,64}=))(?:functions\.)?+"
)
_TAG = r"<[^<>\n]{1,80}>|\[[A-Z_]{4,20}\]|```\w*|\b(?:commentary|json)(?=\{| ?<| json)"
_OPENING = r"<(?:[^<>/]{0,12}param(?:eter)?(?:=| name=)\"?|arg_key>)"
_PARAMETER = re.compile(
    rf"\s*{_OPENING}(\w+)[^>]*>(?:\s*<arg_value>)?((?:(?!{_OPENING}).)*?)"
    r"</[^<>]{0,12}(?:param|parameter|arg_value)>",
    re.DOTALL,
)
_ELEMENT = r"<(\w+)>([^<>]*)</\w+>"  # a tag that is named after its parameter
_BETWEEN = re.compile(
    rf"(?:(?!{_OPENING}|<[^<>]*=)(?:{_TAG}|[\s\"'`*>]|:\d*|(?i:action input|arguments))){{0,40}}"
)
_BRACKET = re.compile(r"""<\|"\|>.*?<\|"\|>|"(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?|[][(){}]""")
_OBJECT = re.compile(r"\{\s*+(?:\}|[^\s:,]{1,64} ?:)")
_MARKUP = re.compile(
    rf"{_TAG}|print\(|\A +#.*|(?:^\**|(?<=>))(?:final )?(?:answer|action|call):", re.M
)

# The English around a call that is not set apart.
_CLAUSE = re.compile(r"[,:;]|\b(?:so|but|now|let|(?<!think )(?<!sure )(?<!that )i(?: will|'ll))\b")
_DENIED = re.compile(
    rf"\b(?:{phrases.NOT}|cannot|no|avoid|skip|without|since|because|already|earlier"
    r"|previous(?:ly)?|was|ran|did|(?!need|proceed)\w{3,}ed(?= ?$))\b|n't\b"
)
_SUPPOSED = re.compile(
    r"~~|\b(?:(?<!see )(?<!check )(?<!out )if|unless|until|when|once(?! more)|then|later|eventually"
    r"|after(?:wards| that)|next t\w+|could|might|may|would(?! like)|tempt\w+|consider\w*|example"
    r"|such as|(?:after|before)(?=[^,]*§))\b"
)
_RUNS_ON = re.compile(r"(?:(?:not|n't|never) (?:call|run|use)|\b(?:or|and))\W*$")
_GOES_ON = re.compile(r"\W*(?:$|(?:to|so|as|because|since|which|now|next|first|for|yes)\b)")
_TAKEN_BACK = re.compile(r"\W*(?:but|however|actually|no|wait)\b|[^.!\n]*(?:\?|\bbut\b)")


class Written(NamedTuple):
    """A call as it was written. `named` is `None` if its arguments could not be parsed."""

    name: str
    named: dict[str, Any] | None = None
    positional: Sequence[Any] = ()


def find_calls(text: str, tools: Schemas) -> list[Written]:
    """The calls that end a text on lines of their own, or else all that it does not turn down."""
    named = rf"\b({'|'.join(tools)})\b(?=\(|[\W\d]{{0,9}}?[<\[{{`\n])"
    starts = re.compile(rf"{_MARKER}(\w++)(?!\.\w)|{named}|{_OBJECT.pattern}", re.MULTILINE)
    calls, gaps, position, last, tries = list[Written](), list[str](), 0, 0, 0
    while start := starts.search(text, position):
        if (tries := tries + 1) > MAX_STARTS:
            return [Written("")]
        position = start.end() if start.lastindex else start.start()
        rest = text[position : position + MAX_CALL]
        call, length = _call(start[1] or start[2] or "", rest, tools, is_marked=bool(start[1]))
        position = position + (length if call else 1)
        if call:
            calls.append(call)
            gaps.append(re.sub(r"\b\w++\.\Z", "", text[last : start.start()]))  # a namespace
            last = position
    if not calls:
        return []
    gaps = [_MARKUP.sub("\n", gap.lower().replace("’", "'")) for gap in [*gaps, text[last:]]]
    return _set_apart(calls, gaps) or _put_forward(calls, gaps, tools)


def literal(text: str) -> Any:
    """JSON or a Python literal, in which a bare word stands for itself. Else the text itself."""
    with suppress(ValueError, RecursionError):
        return json.loads(text, object_pairs_hook=_unique)
    quoted = re.sub(r'<\|"\|>(.*?)<\|"\|>', lambda found: repr(found[1]), text[:MAX_CALL])
    with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return text if len(text) > MAX_CALL else _value(ast.parse(quoted.strip(), mode="eval").body)
    return text


def _call(name: str, text: str, tools: Schemas, is_marked: bool) -> tuple[Written | None, int]:
    """What follows a tool's name, or an object with no name before it; and its length."""
    if text.startswith("("):
        found = literal("f" + (span := _bracketed(text)))
        call = found._replace(name=name) if isinstance(found, Written) else Written(name)
        return (None if span in ("(s)", "(es)") else call), len(span)
    if name in tools and (element := re.match(rf">((?:\s*{_ELEMENT})++)\s*</{name}>", text)):
        pairs = [(key, value.strip()) for key, value in re.findall(_ELEMENT, element[1])]
        return Written(name, dict(pairs) if len(dict(pairs)) == len(pairs) else None), element.end()
    at = between.end() if (between := _BETWEEN.match(text)) else 0
    if _OBJECT.match(text, at):
        found = literal(span := _bracketed(text[at:]))
        if not isinstance(found, dict):
            names_one = re.search(rf"name\W{{1,9}}(?:{'|'.join(tools)})\b", span)
            is_call = name or names_one or _LOOKS_LIKE_A_CALL.search(span)
            return (Written(name) if is_call else None), at + len(span)
        is_own = name in tools and found.keys() <= tools[name]["properties"].keys()
        inner = None if is_own else _from_object(found, tools)
        return inner or (Written(name, found) if name else None), at + len(span)
    pairs = []
    while parameter := _PARAMETER.match(text, at):
        pairs.append((parameter[1], parameter[2].strip()))
        at = parameter.end()
    if re.match(_OPENING, text[at:].lstrip()) or len(dict(pairs)) < len(pairs):
        return Written(name), len(text)
    if pairs or (is_marked and (at == len(text) or "</" in text[:at])):
        return Written(name, dict(pairs)), at
    return (Written(name) if is_marked else None), at


def _from_object(found: dict[str, Any], tools: Schemas) -> Written | None:
    """An object that names a tool, with the arguments under a key or beside the name."""
    keys = [key for key in _NAME_KEYS if isinstance(found.get(key), str)]
    if not keys:
        return None
    name = found[keys[0]].removeprefix("functions.")
    own = tools[name]["properties"] if name in tools else {}
    rest = {
        k: v for k, v in found.items() if k != keys[0] and (k in own or k not in ("type", "id"))
    }
    for key in (key for key in _ARGUMENT_KEYS if key in rest and key not in own):
        given = literal(rest[key] or "{}") if isinstance(rest[key], str) else rest[key]
        beside = {k: v for k, v in rest.items() if k in own}
        return Written(name, beside | given if isinstance(given, dict) else None)
    return Written(name, rest) if name in tools or keys[0] == "tool" else None


def _set_apart(calls: list[Written], gaps: list[str]) -> list[Written]:
    """The row of calls that ends a text on lines of its own."""
    opens = [not re.search(r"[\w~]", gap.rpartition("\n")[2]) for gap in gaps]
    first = len(calls) - 1
    while first and opens[first - 1] and re.fullmatch(r"\W*+(?:(?:or|and|then)\W*+)?", gaps[first]):
        first -= 1
    is_alone = opens[first] and (not first or "\n" in gaps[first])
    is_last = not re.search(r"[\w?]", gaps[-1])
    is_tied = _RUNS_ON.search(gaps[first][-40:]) or IF_THEN.search(gaps[first][-300:])
    return calls[first:] if is_alone and is_last and not is_tied else []


def _put_forward(calls: list[Written], gaps: list[str], tools: Schemas) -> list[Written]:
    """Judge calls by the words around them. One that is only supposed is still a rival."""
    kept, is_made, lead = [], False, ""
    for call, before, after in zip(calls, gaps, gaps[1:], strict=False):
        lead = re.sub(r"[`*]|(?<=:)\s+$", "", f"{lead} § {before}"[-300:])
        sentence = re.split(r"[.!?]\s|\n", lead)[-1].rstrip(": ")
        rest = re.split(r"[.!;\n]|\band\b", after[:300])[0]
        needs = tools.get(call.name, {}).get("required", ())
        given = [*call.positional, *(call.named or {}).values()]
        is_blank = all(v in (..., [...]) or (v in needs and not call.named) for v in given)
        is_a_name = needs and call.named is not None and is_blank
        if not (is_a_name or _DENIED.search(_CLAUSE.split(sentence)[-1])):
            kept.append(call)
            is_supposed = _SUPPOSED.search(f"{sentence} § {rest}") or not _GOES_ON.match(rest)
            is_undone = _TAKEN_BACK.match(after[:300]) or phrases.RETRACTION.search(after)
            is_made |= call.named is None or not (is_supposed or is_undone)
    return kept if is_made else []


def _bracketed(text: str) -> str:
    """Up to the bracket that closes the first, or else to the end of the paragraph."""
    depth = 0
    for token in _BRACKET.finditer(text):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if not depth:
            return text[: token.end()]
    return text.partition("\n\n")[0]


def _value(node: ast.expr | None) -> Any:
    match node:
        case ast.Name(word):
            return {"true": True, "false": False, "null": None}.get(word, word)
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            return [_value(item) for item in items]
        case ast.Dict(keys, values):
            return _unique(zip(map(_value, keys), map(_value, values), strict=True))
        case ast.Call(ast.Name("f"), positional, named) if not node.col_offset:
            pairs = ((each.arg, _value(each.value)) for each in named)
            return Written("", _unique(pairs), [_value(each) for each in positional])
    return ast.literal_eval(node or "")


def _unique(pairs: Iterable[tuple[Any, Any]]) -> dict[str, Any]:
    listed = [(str(key), value) for key, value in pairs]
    if len(found := dict(listed)) < len(listed):
        raise ValueError("a key is given twice")
    return found
