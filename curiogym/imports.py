"""Loading the user's own code, named as FILE_OR_MODULE:NAME."""

import hashlib
import importlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from curiogym.errors import InputError, unknown


def load_object(target: str) -> Any:
    """The object that `target` names. Its module runs once, however often it is named."""
    source, _, name = target.rpartition(":")
    if not source or not name:
        raise InputError(f"{target!r} is not FILE_OR_MODULE:NAME, such as my_agent.py:policy")
    if source.endswith(".py") and not Path(source).is_file():
        raise InputError(f"there is no file {source}")
    try:
        module = _load_file(Path(source).resolve()) if source.endswith(".py") else _load(source)
    except Exception as error:
        raise InputError(f"cannot import {source}: {type(error).__name__}: {error}") from error
    if not hasattr(module, name):
        own = [each for each in vars(module) if not each.startswith("_")]
        raise unknown("name", name, own, source)
    return getattr(module, name)


def _load(name: str) -> ModuleType:
    _make_importable(Path.cwd())
    return importlib.import_module(name)


def _load_file(path: Path) -> ModuleType:
    # Named after its whole path, so that a file called random.py shadows nothing.
    name = f"curiogym_user_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    if name not in sys.modules:
        _make_importable(path.parent)
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec is not None and spec.loader is not None
        sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _make_importable(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
