"""The run folder's own files: run.json, episodes.jsonl and errors.jsonl."""

import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from curiogym.errors import InputError, RunStoppedError
from curiogym.sims.store.manifest import MANIFEST, Manifest, read_manifest
from curiogym.sims.store.outputs import start_index
from curiogym.sims.store.records import Episode, decode
from curiogym.sims.store.resuming import Change, merge, require_resumable

EPISODES, ERRORS, UNFINISHED = "episodes.jsonl", "errors.jsonl", "unfinished.json"
RECORD = (MANIFEST, EPISODES, ERRORS, UNFINISHED)
# In a folder that `train` wrote:
TRAINING, ROLLOUTS = "training.json", "rollouts.jsonl"
CURVE, LOSS_CURVE, LEARNING_CURVE = "reward_curve.csv", "loss_curve.csv", "learning_curve.csv"
TRANSFER = "transfer.json"  # in one that `transfer` wrote
SECONDS_BETWEEN_SYNCS = 1.0


def read_lines(path: Path) -> Iterator[tuple[int, Episode]]:
    """Each record of a JSONL file, with its offset. A last line that was torn is passed over."""
    if not path.exists():
        return
    with path.open("rb", buffering=2**20) as file:  # lines are longer than the usual buffer
        offset = 0
        for number, line in enumerate(file, 1):
            try:
                record = decode(line)
            except (ValueError, LookupError):
                if line.strip() and line.endswith(b"\n"):
                    raise InputError(
                        f"{path}, line {number} is damaged; delete that line, and run again"
                    ) from None
            else:
                yield offset, record
            offset += len(line)


def read_record(folder: Path, offset: int) -> Episode:
    """The episode at an offset that `read_lines` gave."""
    with (folder / EPISODES).open("rb") as file:
        file.seek(offset)
        return decode(file.readline())


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which replaces `path` only once it is whole. Hold its folder first."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        yield partial
        partial.replace(path)
    except OSError as error:
        raise RunStoppedError(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        with suppress(OSError):
            partial.unlink()


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold a folder, which is made if need be, against every other process."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / ".lock", timeout=0).acquire()
    except Timeout:
        raise InputError(f"another run is writing to {folder}") from None
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}") from None
    with lock:
        yield


def stop_if_any_failed(failed: int, folder: Path) -> None:
    if failed:
        raise RunStoppedError(
            f"{failed} episode{'s' * (failed > 1)} failed, as {folder / ERRORS} explains"
        )


class Log:
    """A JSONL file that is only appended to, a whole line at a time."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._mend_last_line()
        self._file = path.open("ab", buffering=0)
        self._synced = time.monotonic()

    def append(self, line: bytes) -> int:
        """It gives the line's offset."""
        size = self._file.seek(0, os.SEEK_END)
        try:
            rest = memoryview(line + b"\n")
            while rest:
                rest = rest[self._file.write(rest) :]
            if time.monotonic() - self._synced > SECONDS_BETWEEN_SYNCS:
                os.fsync(self._file.fileno())
                self._synced = time.monotonic()
        except OSError as error:
            with suppress(OSError):
                self._file.truncate(size)
            raise RunStoppedError(f"cannot write {self._path}: {error.strerror}") from None
        return size

    def close(self) -> None:
        with self._file, suppress(OSError):
            os.fsync(self._file.fileno())

    def _mend_last_line(self) -> None:
        """A killed run may leave a line with no end: finish it if it is whole, or else drop it."""
        with self._path.open("a+b") as file:
            size = file.tell()
            file.seek(0)
            last = b""
            for last in file:  # noqa: B007
                pass
            if last and not last.endswith(b"\n"):
                try:
                    json.loads(last)
                    file.write(b"\n")
                except ValueError:
                    file.truncate(size - len(last))


class RunFolder:
    """A run folder, open for adding episodes. Only one process at a time can hold it."""

    episodes: Log
    errors: Log

    def __init__(self, path: Path, manifest: Manifest, same_policy: bool = False) -> None:
        self.same_policy = same_policy
        self.path = path
        self.manifest = manifest
        self.done: set[str] = set()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            try:
                stack.enter_context(locked(self.path))
                self.done, self.manifest = inspect_folder(
                    self.path, self.manifest, self.same_policy
                )
                if (self.path / MANIFEST).exists():
                    self._earlier_manifest = (self.path / MANIFEST).read_bytes()
                else:
                    start_index(self.path)
                self.write_manifest()
                self.episodes = Log(self.path / EPISODES)
                stack.callback(self.episodes.close)
                self.errors = Log(self.path / ERRORS)
                stack.callback(self.errors.close)
            except OSError as error:
                raise InputError(f"cannot write to {self.path}: {error.strerror}") from None
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *error: object) -> None:
        self._stack.close()

    def restore_manifest(self) -> None:
        """Leave no trace of a run that was refused."""
        with replacing(self.path / MANIFEST) as partial:
            partial.write_bytes(self._earlier_manifest)

    def override(self, changes: Sequence[Change]) -> None:
        """Record some changes if `--same-policy` overrides them, and otherwise refuse them."""
        if changes:
            self.manifest.vouched += require_resumable(changes, self.same_policy)
            self.write_manifest()

    def write_manifest(self) -> None:
        with replacing(self.path / MANIFEST) as partial:
            self.manifest.write(partial)


def inspect_folder(path: Path, manifest: Manifest, same_policy: bool) -> tuple[set[str], Manifest]:
    """The ids of a folder's episodes, and its manifest once this one is added. Writes nothing."""
    if not (path / MANIFEST).exists():
        for name in (*RECORD, "summary.csv", "report.html", "trials"):
            if (path / name).exists():
                raise InputError(f"{path} has {name} but no {MANIFEST}; choose another folder")
        return set(), manifest
    old = read_manifest(path)
    done, played = set(), set()
    for _, episode in read_lines(path / EPISODES):
        done.add(episode["id"])
        played.add((episode["study_variant"], episode["agent_variant"]))
    return done, merge(old, manifest, played, same_policy)
