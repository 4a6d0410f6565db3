"""Reading the text files and tables that users supply."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from curiogym.errors import InputError, unknown

MEGABYTE = 1_000_000
MISSING = {"", "na", "n/a", "#n/a", "nan", "null"}


class Row(NamedTuple):
    """One row of a table, with the place to name in a message about it."""

    place: str
    cells: dict[str, str]

    def given(self, column: str) -> bool:
        """Whether a cell holds anything but a mark for missing data."""
        return self.cells.get(column, "").lower() not in MISSING

    def text(self, column: str) -> str:
        """A cell that may not be empty, with its white space tidied."""
        if not self.cells.get(column):
            raise InputError(f"{self.place}: {column} is empty")
        return " ".join(self.cells[column].split())

    def key(self, column: str) -> str:
        """A cell that names something, in a form that other spellings of the name share."""
        return unicodedata.normalize("NFKC", self.text(column)).lower().rstrip(".")

    def one_of(self, column: str, valid: Collection[str]) -> str:
        """A cell that holds one of some lower-case words, in any case."""
        if (word := self.key(column)) not in valid:
            raise unknown(column, self.cells[column], valid, self.place)
        return word

    def whole(self, column: str, low: int, high: int) -> int | None:
        """A whole number in a range, or `None` if it is missing."""
        if not self.given(column):
            return None
        match = re.fullmatch(r"\+?([0-9]{1,9})([.,]0{1,2})?", self.cells[column])
        if not match or not low <= int(match[1]) <= high:
            raise InputError(
                f"{self.place}: {column} is {self.cells[column]!r:.80}; "
                f"write a whole number from {low} to {high}, or leave it empty"
            )
        return int(match[1])

    def flag(self, column: str) -> bool:
        """A yes-or-no cell. An empty one is no."""
        value = self.cells.get(column, "")
        if re.fullmatch(r"yes|y|true|t|1([.,]0+)?|r|x", value, re.IGNORECASE):
            return True
        if re.fullmatch(r"no|n|false|f|0([.,]0+)?|", value, re.IGNORECASE):
            return False
        raise InputError(f"{self.place}: {column} is {value!r:.80}; write yes or no")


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
