"""Telling one version of a user's policy or study from another, so that a run does not mix them."""

import functools
import hashlib
import inspect
import sys
from collections.abc import Iterator
from types import CodeType
from typing import Any

# Bytecode ignores comments and layout, but differs between versions of Python.
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"


def fingerprint(code: Any) -> dict[str, str]:
    """A digest of a function or class; for an object, also of the plain values it was made with.

    It does not follow calls, or look at global variables.
    """
    return {PYTHON: hashlib.sha256(repr(list(_parts(code))).encode()).hexdigest()[:12]}


def differ(old: dict[str, str] | None, new: dict[str, str] | None) -> bool:
    return bool(old and new and old.keys() == new.keys() and old != new)


def _parts(code: Any) -> Iterator[object]:
    if isinstance(code, CodeType):
        yield code.co_code, code.co_names
        for constant in code.co_consts:
            yield from _parts(constant) if isinstance(constant, CodeType) else _plain([constant])
    elif isinstance(code, functools.partial):
        yield from _plain([*code.args, *code.keywords.values()])
        yield from _parts(code.func)
    elif inspect.ismethod(code):
        yield from _parts(code.__self__)
    elif inspect.isfunction(code):
        yield from _plain(code.__defaults__ or ())
        yield from _parts(inspect.unwrap(code).__code__)
    elif inspect.isclass(code):
        for method in vars(code).values():
            if inspect.isfunction(method) and not method.__module__.startswith(
                ("curiogym.", "pydantic")
            ):
                yield from _parts(method)
    else:
        # Only what its constructor takes: any other attribute may be state, such as a counter.
        made_with = getattr(getattr(type(code).__init__, "__code__", None), "co_varnames", ())
        yield from _plain([getattr(code, "__dict__", {}).get(name) for name in made_with])
        yield from _parts(type(code))


def _plain(values: Any) -> list[object]:
    return [each for each in values if isinstance(each, str | int | float)]
