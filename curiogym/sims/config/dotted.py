"""Dotted paths into nested options, such as `extra_body.top_k`."""

from collections.abc import Iterator, Mapping
from typing import Any

from curiogym.errors import InputError


def head(path: str) -> str:
    """The option that a path leads into."""
    return path.partition(".")[0]


def with_value(node: Any, path: str, value: Any, whole_path: str = "") -> dict[str, Any]:
    """A copy of some options, with a value at a path."""
    if not isinstance(node, Mapping):
        raise InputError(f"cannot set {whole_path or path}: {node!r} has no options inside it")
    key, rest = _split(node, path)
    if rest:
        value = with_value(node.get(key) or {}, rest, value, whole_path or path)
    return {**node, key: value}


def value_at(node: Mapping[str, Any], path: str) -> Any:
    key, rest = _split(node, path)
    return value_at(node.get(key) or {}, rest) if rest else node.get(key)


def without(node: Mapping[str, Any], *paths: str) -> dict[str, Any]:
    rest = dict(node)
    for key, inner in (_split(node, path) for path in paths):
        if inner and isinstance(rest.get(key), Mapping):
            rest[key] = without(rest[key], inner)
        else:
            rest.pop(key, None)
    return rest


def flattened(node: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Each value that is no mapping, with its path."""
    for key, value in node.items():
        if isinstance(value, Mapping) and value:
            yield from ((f"{key}.{path}", inner) for path, inner in flattened(value))
        else:
            yield key, value


def _split(node: Mapping[str, Any], path: str) -> tuple[str, str]:
    # A name may hold dots itself, as hf:org/model-1.7B does, so existing keys are tried first.
    known = [key for key in node if isinstance(key, str) and f"{path}.".startswith(f"{key}.")]
    key = max(known, key=len, default=head(path))
    return key, path[len(key) + 1 :]
