"""Telling one version of the user's code from another, so that a run never mixes the two.

In doubt, two versions count as different: the user can say that they are the same.
"""

import dis
import hashlib
import inspect
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, TypedDict

import numpy as np

from curiogym.redaction import Redactor
from curiogym.sims.plan import digest
from curiogym.sims.sources import is_library, sources

_WRAPPED = {
    partial: ("func", "args", "keywords"),
    MethodType: ("__func__", "__self__"),
    staticmethod: ("__func__",),
    classmethod: ("__func__",),
    property: ("fget",),
    cached_property: ("func",),
}
_ADDRESS = re.compile(r"(?:0x|memory:)[\da-f]{6,}|curiogym_user_\w+", re.IGNORECASE)


class Fingerprint(TypedDict):
    """`values` has a digest from before playing and, if playing changed it, one from after."""

    source: str
    values: list[str]


def fingerprint(code: Any) -> Fingerprint:
    """Digests of the source of a function, class or object, and of all that it is bound to."""
    walk = _Walk(code)
    values = hashlib.sha256()
    for text in walk.describe(code):
        values.update(f"{len(text)}:{text}".encode(errors="backslashreplace"))
    source = digest(sources(walk.names_by_file, walk.is_own))
    return {"source": f"{source:012x}", "values": [values.hexdigest()[:12]]}


def differ(old: Any, new: Any) -> bool:
    """Whether code has changed. What it did to its own state while playing is no change."""
    if not (old and new and "source" in old and "source" in new):
        return bool(old != new)
    return bool(old["source"] != new["source"] or set(old["values"]).isdisjoint(new["values"]))


def followed_by(first: Fingerprint, later: Fingerprint) -> Fingerprint:
    """The fingerprint of code that was `first` when a folder met it, and has become `later`."""
    return {**first, "values": list(dict.fromkeys([first["values"][0], later["values"][-1]]))}


class _Walk:
    """Follows globals, closures, defaults and attributes, through all code that is the user's."""

    def __init__(self, start: Any) -> None:
        self.names_by_file: dict[str, set[str]] = defaultdict(set)
        self._redact = Redactor()  # a new key does not make a new policy
        # A policy or study that was installed as a package is the user's all the same.
        is_definition = inspect.isfunction(start) or inspect.isclass(start)
        package = start.__module__.partition(".")[0] if is_definition and start.__module__ else ""
        ours = package == "curiogym" or package in sys.stdlib_module_names
        home = "" if ours else _file_of(sys.modules.get(package))
        self._home = Path(home.removesuffix("__init__.py")) if home else None

    def is_own(self, file: str) -> bool:
        return not is_library(file) or bool(self._home and Path(file).is_relative_to(self._home))

    def describe(self, start: Any) -> Iterator[str]:
        seen: dict[int, Any] = {}
        stack = [(start, False)]
        while stack:
            value, in_library = stack.pop()
            if value is None or type(value) in (str, bytes, bool, int, float):
                yield repr(self._redact(value))
            elif id(value) in seen:
                yield "again"
            else:
                seen[id(value)] = value
                is_own = self._is_own_object(value)
                parts = self._own_parts(value) if is_own else _library_parts(value, in_library)
                parts += _contents(value)
                yield str(len(parts))
                is_plain = isinstance(value, (dict, list, tuple, set, frozenset, *_WRAPPED))
                stack += [(part, not is_own and (in_library or not is_plain)) for part in parts]

    def _is_own_object(self, value: Any) -> bool:
        if isinstance(value, FunctionType):  # a decorator may have changed its `__module__`
            file = value.__globals__.get("__file__")
            return not file or self.is_own(file)
        if isinstance(value, ModuleType):
            return bool(_file_of(value)) and self.is_own(_file_of(value))
        kind = value if isinstance(value, type) else type(value)
        module = kind.__module__
        file = _file_of(sys.modules.get(module))
        if not file:  # a notebook's module has none, and nor has one that is written in C
            return module == "__main__" or any(map(self._is_own_method, vars(kind).values()))
        return self.is_own(file)

    def _is_own_method(self, member: Any) -> bool:
        return inspect.isfunction(member) and self._is_own_object(member)

    def _own_parts(self, value: Any) -> list[Any]:
        if isinstance(value, FunctionType):
            code, scope = value.__code__, value.__globals__
            used = {name: scope[name] for name in _names(code) if name in scope}
            self.names_by_file[code.co_filename] |= {code.co_qualname.partition(".")[0], *used}
            return [code, used, value.__defaults__, value.__kwdefaults__, *_bound(value)]
        if not isinstance(value, type | ModuleType):
            return [type(value), _attributes(value)]
        members = {
            name: member
            for name, member in vars(value).items()
            if not name.startswith("__") or inspect.isfunction(member)
        }
        if isinstance(value, ModuleType):
            return [members]
        file = _file_of(sys.modules.get(value.__module__))
        self.names_by_file[file].add(value.__qualname__.partition(".")[0])
        return [value.__name__, value.__bases__, members]


def _library_parts(value: Any, in_library: bool) -> list[Any]:
    """A library's object shows its own settings, but not the objects that those hold."""
    if isinstance(value, CodeType):  # what is running, even if its file has changed or is absent
        steps = [(step.opname, step.argval) for step in dis.get_instructions(value)]
        return [*steps, *(constant for constant in value.co_consts if isinstance(constant, tuple))]
    if isinstance(value, FunctionType):
        return [value.__qualname__, *([] if in_library else _bound(value))]
    if isinstance(value, type | ModuleType):
        return [value.__name__]
    for kind, names in _WRAPPED.items():
        if isinstance(value, kind):
            return [getattr(value, name) for name in names]
    if callable(getattr(type(value), "state_dict", None)):  # a network: samples of its weights
        return [repr(value.state_dict())]
    if in_library or isinstance(value, dict | list | tuple | set | frozenset | np.ndarray):
        return [type(value).__name__]
    if hasattr(type(value), "to_csv"):  # a table, whose `repr` leaves most rows out
        return [value.to_csv()]
    held = {k: v for k, v in _attributes(value).items() if k[:2] != "__" or k == "__wrapped__"}
    return [_ADDRESS.sub("", repr(value)), held]


def _contents(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return [part for pair in list(value.items()) for part in pair]
    if isinstance(value, np.ndarray):
        return [value.shape, value.tolist() if value.dtype == object else value.tobytes()]
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    return list(value) if isinstance(value, list | tuple) else []


def _attributes(value: Any) -> dict[str, Any]:
    """Those in `__dict__`, and those in slots."""
    state = object.__getstate__(value)
    parts = state if isinstance(state, tuple) else (state,)
    return {str(name): member for part in parts for name, member in (part or {}).items()}


def _bound(function: FunctionType) -> Iterator[Any]:
    yield vars(function)
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # a variable that has no value yet
            yield cell.cell_contents


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _file_of(module: ModuleType | None) -> str:
    return vars(module).get("__file__") or "" if module else ""
