"""Reading the text files and tables that users supply."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from curiogym.errors import InputError

MEGABYTE = 1_000_000


class Row(NamedTuple):
    """One row of a table, with the place to name in a message about it."""

    place: str
    cells: dict[str, str]

    def flag(self, column: str) -> bool:
        """A yes-or-no cell. An empty one is no."""
        value = self.cells.get(column, "")
        if value.lower() in ("yes", "y", "true", "1", "1.0", "r", "x"):
            return True
        if value.lower() in ("no", "n", "false", "0", "0.0", ""):
            return False
        raise InputError(f"{self.place}: {column} is {value!r}; write yes or no")


def read_text(path: Path, megabytes: int) -> str:
    """A UTF-8 file of at most `megabytes`."""
    try:
        if path.stat().st_size > megabytes * MEGABYTE:
            raise InputError(f"{path} is over the limit of {megabytes} MB")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it again as UTF-8") from None


def parse_table(text: str, path: Path, columns: Sequence[str]) -> list[Row] | None:
    """The rows under the first line that names all `columns`, or `None` if no line does.

    Headers are lower-cased and cells stripped. Commas, semicolons or tabs separate the cells.
    """
    lines = io.StringIO(text).readlines()
    for start, line in enumerate(lines[:20]):
        for delimiter in ",;\t":
            cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True))
            header = [cell.strip().lower() for cell in cells]
            if set(columns) <= set(header):
                return _rows(lines, start + 1, header, delimiter, path)
    return None


def _rows(lines: list[str], start: int, header: list[str], delimiter: str, path: Path) -> list[Row]:
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise InputError(f"{path}, line {start}: two columns are named {twice[0]!r}")
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    rows = []
    try:
        for raw in reader:
            place = f"{path}, line {start + reader.line_num}"
            cells = [cell.strip() for cell in raw]
            if any(cells[len(header) :]):
                raise InputError(
                    f"{place}: more cells than the header has; quote text that holds {delimiter!r}"
                )
            if any(cells) and [cell.lower() for cell in cells] != header:
                cells += [""] * (len(header) - len(cells))
                rows.append(Row(place, dict(zip(header, cells, strict=False))))
    except csv.Error as error:
        raise InputError(
            f"{path}, line {start + reader.line_num}: {error}; check its quotation marks"
        ) from None
    return rows
