"""The rows of a file, or of a data set on the Hugging Face hub."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from curiogym.envs.reasoning.odd_rows import OddRowError
from curiogym.errors import InputError, printable, require_extra
from curiogym.files import MEGABYTE, parse_table, read_text

MAX_MEGABYTES = 500
MAX_ROWS = 1_000_000
SUFFIXES = (".jsonl", ".json", ".parquet", ".csv", ".tsv")
HUB_NAME = re.compile(r"[\w.-]+/[\w.-]+")
DEFAULT_CONFIGS = {"openai/gsm8k": "main"}  # it has two, and names no default
NOT_JSON = "not valid JSON ({}); a .jsonl file has one object a line, and a .json file one list"
TOO_BIG = "a value is too long or too nested"
SEMICOLON_HEADER = re.compile(r'(?im);[ "]*answer[ "]*(?:;|$)|^[ "]*answer[ "]*;')
HEADERS = (("question", "answer"), ("problem", "answer"), ("problem", "solution"))
# Each with the place to name in a message about it. A row that cannot be parsed is its error.
Rows = Iterator[tuple[str, Any]]


def is_file(source: str) -> bool:
    return source.lower().endswith(SUFFIXES) or Path(source).is_file()


def is_on_hub(source: object) -> bool:
    is_name = isinstance(source, str) and HUB_NAME.fullmatch(source.partition(":")[0])
    return bool(is_name) and not is_file(str(source)) and not Path(str(source)).is_dir()


def stamp(source: str) -> tuple[object, ...]:
    """Changes when a file does, so that a cache never serves an old version."""
    path = Path(source)
    if not path.exists():
        return ()
    return path.resolve(), path.stat().st_mtime_ns, path.stat().st_size


def has_semicolons(source: str) -> bool:
    """Whether this is a table with semicolons between its columns."""
    is_table = source.lower().endswith((".csv", ".tsv"))
    return is_table and bool(
        SEMICOLON_HEADER.search(read_text(Path(source), MAX_MEGABYTES), 0, 5000)
    )


def read_rows(source: str, hub_split: str) -> Rows:
    """All the rows of a file, or those of one split of a data set."""
    rows = _file_rows(Path(source)) if is_file(source) else _hub_rows(source, hub_split)
    for count, row in enumerate(rows, 1):
        if count > MAX_ROWS:
            raise InputError(f"{source} is over the limit of {MAX_ROWS:,} rows")
        yield row


def _file_rows(path: Path) -> Rows:
    match path.suffix.lower():
        case ".jsonl":
            # Not `splitlines`, which also breaks at characters that a JSON string may hold.
            for number, line in enumerate(read_text(path, MAX_MEGABYTES).split("\n"), 1):
                if line.strip():
                    yield f"{path}, line {number}", _json_line(line)
        case ".json":
            rows = _json(read_text(path, MAX_MEGABYTES), path)
            if not isinstance(rows, list):
                raise InputError(f"{path} must hold a list with one object for each problem")
            yield from ((f"{path}, row {number}", row) for number, row in enumerate(rows, 1))
        case ".parquet":
            yield from _parquet_rows(path)
        case ".csv" | ".tsv":
            yield from _table_rows(path)
        case _:
            raise InputError(f"{path}: the name must end in one of {', '.join(SUFFIXES)}")


def _json(text: str, path: Path) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: {NOT_JSON.format(error.msg)}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path}: {TOO_BIG}") from None


def _json_line(line: str) -> Any:
    try:
        return json.loads(line)
    except json.JSONDecodeError as error:
        return OddRowError("invalid JSON", NOT_JSON.format(error.msg))
    except (RecursionError, ValueError):
        return OddRowError("invalid JSON", TOO_BIG)


def _table_rows(path: Path) -> Rows:
    text = read_text(path, MAX_MEGABYTES)
    for header in HEADERS:
        if (rows := parse_table(text, path, header)) is not None:
            return iter(rows)
    raise InputError(f"{path} needs a header line with the columns question and answer")


def _parquet_rows(path: Path) -> Rows:
    from pyarrow import ArrowException, parquet  # type: ignore[import-untyped,unused-ignore]

    try:
        if path.stat().st_size > MAX_MEGABYTES * MEGABYTE:
            raise InputError(f"{path} is over the limit of {MAX_MEGABYTES} MB")
        with parquet.ParquetFile(path) as table:
            rows = (row for batch in table.iter_batches(1000) for row in batch.to_pylist())
            yield from ((f"{path}, row {number}", row) for number, row in enumerate(rows, 1))
    except (OSError, ArrowException) as error:
        raise InputError(f"cannot read {path} as Parquet: {printable(str(error)):.200}") from None


def _hub_rows(source: str, split: str) -> Rows:
    name, _, config = (source, "", "") if Path(source).is_dir() else source.partition(":")
    if not Path(name).is_dir() and not HUB_NAME.fullmatch(name):
        raise InputError(f"{source!r} is not a file, a folder or a hub name such as openai/gsm8k")
    require_extra("train", f"the data set {source}", "datasets")
    import datasets  # type: ignore[import-untyped,import-not-found,unused-ignore]

    try:
        splits = datasets.load_dataset(name, config or DEFAULT_CONFIGS.get(name))
    except Exception as error:  # the library's failures share no base class
        raise InputError(f"cannot load {source}: {printable(str(error)):.300}") from None
    if split not in splits:
        advice = "; set holdout to test on a share of train" if "train" in splits else ""
        raise InputError(f"{source} has no {split} split, only {', '.join(splits)}{advice}")
    for number, row in enumerate(splits[split], 1):
        yield f"{source}, {split} row {number}", row
