"""All that the user's function, class or object is bound to."""

import dis
import inspect
import re
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Iterator, Set
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from curiogym.imports import INSTALLED
from curiogym.redaction import Redactor

_NOT_THE_USERS = (Path(sysconfig.get_path("stdlib")).resolve(), Path(__file__).resolve().parents[1])
_WRAPPED = {
    partial: ("func", "args", "keywords"),
    MethodType: ("__func__", "__self__"),
    staticmethod: ("__func__",),
    classmethod: ("__func__",),
    property: ("fget",),
    cached_property: ("func",),
}
_ADDRESS = re.compile(r"(?:0x|memory:)[\da-f]{6,}|curiogym_user_\w+", re.IGNORECASE)


def uses_any(packages: Set[str], code: Any) -> bool:
    """Whether it holds something from one of these packages, or its code imports one."""
    return any(
        name.partition(".")[0] in packages
        for value, _ in Walk(code).described()
        for name in _modules_behind(value)
    )


class Walk:
    """Follows globals, closures, defaults and attributes, through all code that is the user's."""

    def __init__(self, start: Any) -> None:
        self._start = start
        self.names_by_file: dict[str, set[str]] = defaultdict(set)
        self._redact = Redactor()  # a new key does not make a new policy
        # A policy or study that was installed as a package is the user's all the same.
        is_definition = inspect.isfunction(start) or inspect.isclass(start)
        package = start.__module__.partition(".")[0] if is_definition and start.__module__ else ""
        ours = package == "curiogym" or package in sys.stdlib_module_names
        home = "" if ours else _file_of(sys.modules.get(package))
        self._home = Path(home.removesuffix("__init__.py")) if home else None

    def is_own(self, file: str) -> bool:
        return not _is_library(file) or bool(self._home and Path(file).is_relative_to(self._home))

    def described(self) -> Iterator[tuple[Any, str]]:
        """Each value met. Taken together, the texts change when any of the values does."""
        seen: dict[int, Any] = {}
        stack = [(self._start, False)]
        while stack:
            value, in_library = stack.pop()
            if value is None or type(value) in (str, bytes, bool, int, float):
                yield value, repr(self._redact(value))
            elif id(value) in seen:
                yield value, "again"
            else:
                seen[id(value)] = value
                is_own = self._is_own_object(value)
                parts = self._own_parts(value) if is_own else _library_parts(value, in_library)
                parts += _contents(value)
                yield value, str(len(parts))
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


def _modules_behind(value: Any) -> list[str]:
    if isinstance(value, CodeType):
        return [step.argval for step in dis.get_instructions(value) if step.opname == "IMPORT_NAME"]
    if isinstance(value, ModuleType):
        return [value.__name__]
    if isinstance(value, FunctionType):
        return [str(value.__module__)]
    kind = value if isinstance(value, type) else type(value)
    return [str(base.__module__) for base in kind.__mro__]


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


@lru_cache(maxsize=4096)
def _is_library(file: str) -> bool:
    """Whether a file is Python's, curiogym's or an installed package's."""
    path = Path(file).resolve()
    return bool(INSTALLED & set(path.parts)) or any(map(path.is_relative_to, _NOT_THE_USERS))
