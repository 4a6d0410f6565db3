"""Writing derived files, such as a report's, without ever replacing a file of the user's.

A hidden folder beside them lists what each command wrote, with digests. A file is curiogym's
only while it has one of those digests, so one that the user has edited is theirs.
"""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from curiogym.errors import InputError, RunStoppedError

PRIVATE = ".curiogym"
INDEX = f"{PRIVATE}/written.json"
REPORT = "report"
Owned = dict[str, list[str]]  # each file's name, and the digests that it may have


@contextmanager
def writing(out: Path, command: str) -> Iterator[Path]:
    """An empty folder to write in. Its files then replace those that `command` last left in `out`.

    Nothing in `out` changes unless the block ends well and no file of the user's is in the way.
    """
    staging = out / PRIVATE / "partial"
    try:
        staging.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(out / PRIVATE / "lock"):
            shutil.rmtree(staging, ignore_errors=True)  # what a killed process left
            staging.mkdir()
            try:
                yield staging
                _publish(staging, out, command)
            finally:
                shutil.rmtree(staging, ignore_errors=True)
    except OSError as error:
        raise RunStoppedError(f"cannot write to {out}: {error.strerror or error}") from None


def require_replaceable(out: Path, command: str, names: Iterable[str]) -> None:
    """Raise `InputError` now, before anything is paid for, if `writing` these names would."""
    if (owned := _read_index(out).get(command)) is not None:
        _refuse_foreign(out, {name: owned.get(name, []) for name in names})


def written_by(out: Path, command: str) -> list[str]:
    """The files that a command last left in a folder, whether or not they were edited since."""
    return list(_read_index(out).get(command, ()))


def start_index(out: Path) -> None:
    """Mark a new run folder as one in which no file is the report's yet."""
    if not (out / INDEX).exists():
        (out / PRIVATE).mkdir(exist_ok=True)
        _write_index(out, {REPORT: {}})


def _publish(staging: Path, out: Path, command: str) -> None:
    files = sorted(path for path in staging.rglob("*") if path.is_file())
    new = {path.relative_to(staging).as_posix(): [_digest(path)] for path in files}
    index = _read_index(out)
    old = index[command] if command in index else _unindexed(staging, out, command, new)
    either = {name: old.get(name, []) + new.get(name, []) for name in old | new}
    _refuse_foreign(out, {name: either[name] for name in new})

    _write_index(out, index | {command: either})  # so that a kill midway disowns nothing
    for name in new:
        (out / name).parent.mkdir(exist_ok=True)
        (staging / name).replace(out / name)
    for name in old.keys() - new.keys():
        stale = out / name
        if stale.resolve().is_relative_to(out.resolve()) and _digest(stale) in old[name]:
            stale.unlink()
    _write_index(out, index | {command: new})


def _unindexed(staging: Path, out: Path, command: str, new: Owned) -> Owned:
    """In a run folder with no index, the report's files are those that start as the new ones do."""
    if command != REPORT or not (out / "run.json").exists():
        return {}
    return {n: [_digest(out / n)] for n in new if _start(out / n) == _start(staging / n)}


def _refuse_foreign(out: Path, owned: Owned) -> None:
    for name, digests in owned.items():
        if (out / name).exists() and _digest(out / name) not in digests:
            raise InputError(
                f"{out / name} is not as curiogym wrote it, so it will not be replaced; "
                "move or delete it, or choose another place to write"
            )


def _digest(path: Path) -> str:
    if not path.is_file():
        return "no file"
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def _start(path: Path) -> bytes | None:
    with suppress(OSError), path.open("rb") as file:
        return file.read(4)
    return None


def _read_index(out: Path) -> dict[str, Owned]:
    try:
        return dict(json.loads((out / INDEX).read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (ValueError, TypeError):
        raise InputError(f"{out / INDEX} is damaged; delete it, and run again") from None


def _write_index(out: Path, index: dict[str, Owned]) -> None:
    partial = (out / INDEX).with_suffix(".partial")
    partial.write_text(json.dumps(index))
    partial.replace(out / INDEX)
