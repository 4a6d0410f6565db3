"""Loading the user's own code, named as FILE_OR_MODULE:NAME."""

import hashlib
import importlib
import importlib.util
import sys
import tempfile
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from curiogym.errors import InputError, unknown

MAX_PACKED_MEGABYTES = 50
INSTALLED = {"site-packages", "dist-packages"}

# By the name that the user gave: the modules loaded here, and those sent from another machine.
_named: dict[str, ModuleType] = {}
_unpacked: dict[str, ModuleType] = {}
_scratch: list[tempfile.TemporaryDirectory[str]] = []


class PackedModule(NamedTuple):
    source: str
    name: str
    path: str
    files: dict[str, bytes]


UserCode = list[PackedModule]


def load_object(target: str) -> Any:
    """The object that `target` names. Its module runs once, however often it is named."""
    source, _, name = target.rpartition(":")
    if not source or not name:
        raise InputError(f"{target!r} is not FILE_OR_MODULE:NAME, such as my_agent.py:policy")
    module = _named[source] = _unpacked.get(source) or _import(source)
    if not hasattr(module, name):
        own = [attribute for attribute in vars(module) if not attribute.startswith("_")]
        raise unknown("name", name, own, source)
    return getattr(module, name)


def pack_user_code(run: bytes) -> UserCode:
    """The user's own modules that a pickled run names, each with the Python files beside it.

    Ray's `runtime_env` takes local files only in `ray.init`, which the user may have called.
    """
    imported = [
        Path(f)
        for m in list(sys.modules.values())
        if (f := getattr(m, "__dict__", {}).get("__file__"))
    ]
    code = []
    for source, module in _named.items():
        path = Path(module.__file__ or "")
        if source.encode() not in run and module.__name__.encode() not in run:
            continue
        if (
            INSTALLED & set(path.parts)
            or module.__name__.startswith("curiogym.")
            or not path.is_file()
        ):
            continue
        root = path.parents[module.__name__.count(".") + (path.name == "__init__.py")]
        own = [
            file
            for file in {*path.parent.glob("*.py"), *imported}
            if file.suffix == ".py" and file.is_relative_to(root) and file.is_file()
            if not (INSTALLED & set(file.parts) or file.is_relative_to(Path(__file__).parent))
            if not file.is_relative_to(sys.base_prefix)
        ]
        if sum(file.stat().st_size for file in own) > MAX_PACKED_MEGABYTES * 1e6:
            raise InputError(f"the code in {root} is over the limit of {MAX_PACKED_MEGABYTES} MB")
        files = {file.relative_to(root).as_posix(): file.read_bytes() for file in {path, *own}}
        code.append(PackedModule(source, module.__name__, path.relative_to(root).as_posix(), files))
    return code


def unpack_user_code(code: UserCode) -> None:
    """Make each packed module load here under the name that it had."""
    for source, name, path, files in code:
        _scratch.append(tempfile.TemporaryDirectory(prefix="curiogym-"))
        root = Path(_scratch[-1].name)
        for file, contents in files.items():
            (root / file).parent.mkdir(parents=True, exist_ok=True)
            (root / file).write_bytes(contents)
        _make_importable(root)
        is_file = source.endswith(".py")
        _unpacked[source] = (
            _load_file(root / path, name) if is_file else importlib.import_module(name)
        )


def _import(source: str) -> ModuleType:
    if source.endswith(".py") and not Path(source).is_file():
        raise InputError(f"there is no file {source}")
    try:
        if not source.endswith(".py"):
            _make_importable(Path.cwd())
            return importlib.import_module(source)
        # Named after its whole path, so that a file called random.py shadows nothing.
        path = Path(source).resolve()
        return _load_file(path, f"curiogym_user_{hashlib.sha256(bytes(path)).hexdigest()[:12]}")
    except Exception as error:
        raise InputError(f"cannot import {source}: {type(error).__name__}: {error}") from error


def _load_file(path: Path, name: str) -> ModuleType:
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
