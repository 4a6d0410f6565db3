"""Files as numbered lines of cells: delimited text, or the sheets of a workbook."""

import csv
import io
import re
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from curiogym.errors import InputError, printable

MEGABYTE = 1_000_000
HEAD_LINES = 50
INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))
Line = tuple[int, list[str]]


class Sheet(ABC):
    """Lines of stripped cells. Empty lines are passed over."""

    path: Path

    @property
    @abstractmethod
    def head(self) -> list[Line]:
        """The first lines, among which a header is looked for."""

    @abstractmethod
    def lines(self, after: int, width: int) -> Iterator[Line]:
        """The lines under a header that has `width` cells."""

    @abstractmethod
    def place(self, number: int) -> str:
        """A line, as a message names it."""

    @property
    def notes(self) -> list[str]:
        """What a reader of the results should know was left unread."""
        return []


@dataclass
class Delimited(Sheet):
    path: Path
    text: str
    delimiter: str

    @cached_property
    def head(self) -> list[Line]:
        # Not strict: a title may hold any quotation marks, and the delimiter may be the wrong one.
        reader = self._reader(0, strict=False)
        head: list[Line] = []
        with suppress(csv.Error):
            head.extend(islice(_filled((reader.line_num, raw) for raw in reader), HEAD_LINES))
        return head

    def lines(self, after: int, width: int) -> Iterator[Line]:
        reader = self._reader(after, strict=True)
        try:
            for number, cells in _filled((after + reader.line_num, raw) for raw in reader):
                if any(cells[width:]):
                    raise InputError(
                        f"{self.place(number)}: more cells than the header has; "
                        f"quote text that holds {self.delimiter!r}"
                    )
                yield number, cells
        except csv.Error as error:
            place = self.place(after + reader.line_num)
            raise InputError(f"{place}: {error}; check its quotation marks") from None

    def place(self, number: int) -> str:
        return f"{self.path}, line {number}"

    def _reader(self, after: int, strict: bool) -> Any:
        lines = (match[0] for match in islice(re.finditer(r".*\n|.+", self.text), after, None))
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=strict)


@dataclass
class Worksheet(Sheet):
    """`book(True)` has the results that were saved for formulas; `book(False)`, the formulas."""

    path: Path
    title: str
    book: Callable[[bool], Any]

    @cached_property
    def head(self) -> list[Line]:
        return list(islice(_filled(self._texts()), HEAD_LINES))

    def lines(self, after: int, width: int) -> Iterator[Line]:
        return _filled((number, raw[:width]) for number, raw in self._texts() if number > after)

    def place(self, number: int) -> str:
        return f"{self.path}, sheet {self.title!r}, row {number}"

    @property
    def notes(self) -> list[str]:
        count = len(self.book(False).worksheets)
        return [f"Of {count} sheets, only {self.title!r} was read."] if count > 1 else []

    def _texts(self) -> Iterator[Line]:
        saved = self._rows(results=True)
        for number, cells in self._rows(results=False):
            if formulas := [index for index, cell in enumerate(cells) if cell.data_type == "f"]:
                cells = next(row for other, row in saved if other == number)
                if any(cells[i].value is None and cells[i].data_type == "n" for i in formulas):
                    raise InputError(
                        f"{self.place(number)}: a formula has no saved result; "
                        "open the file in a spreadsheet program, and save it"
                    )
            yield number, [_text(cell.value) for cell in cells]

    def _rows(self, results: bool) -> Iterator[tuple[int, Any]]:
        with _reading_workbook(self.path):
            sheet = self.book(results)[self.title]
            sheet.reset_dimensions()  # some programs state too small a size, which would cut rows
            yield from enumerate(sheet.iter_rows(), 1)


def read_text(path: Path, megabytes: int) -> str:
    """A UTF-8 file of at most `megabytes`."""
    with _reading(path, megabytes):
        return path.read_text(encoding="utf-8-sig")


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def read_sheets(path: Path, megabytes: int) -> list[Sheet]:
    """Where a table may be: in any sheet of a workbook, or in text split at any delimiter."""
    if path.suffix.lower() in (".xls", ".xlsb", ".xlsm", ".ods", ".numbers", ".sav", ".zip"):
        raise InputError(f"cannot read {path}: save the table as .xlsx or .csv")
    if not is_workbook(path):
        return delimited(read_text(path, megabytes), path)
    from openpyxl import load_workbook  # slow to import, and most runs read no workbook

    with _reading(path, megabytes):
        content = path.read_bytes()

    @cache
    def book(results: bool) -> Any:
        with warnings.catch_warnings(action="ignore"):  # about styles, which we do not read
            return load_workbook(io.BytesIO(content), read_only=True, data_only=results)

    with _reading_workbook(path):
        unzipped = sum(part.file_size for part in ZipFile(io.BytesIO(content)).infolist())
    if unzipped > megabytes * MEGABYTE:
        raise InputError(
            f"{path} is over the limit of {megabytes} MB once unzipped; save it as CSV"
        )
    with _reading_workbook(path):
        return [Worksheet(path, sheet.title, book) for sheet in book(False).worksheets]


def delimited(text: str, path: Path) -> list[Sheet]:
    return [Delimited(path, text, delimiter) for delimiter in ",;\t"]


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _filled(lines: Iterable[Line]) -> Iterator[Line]:
    for number, raw in lines:
        cells = [(cell if cell.isascii() else cell.translate(INVISIBLE)).strip() for cell in raw]
        if any(cells):
            yield number, cells


@contextmanager
def _reading(path: Path, megabytes: int) -> Iterator[None]:
    try:
        if path.stat().st_size > megabytes * MEGABYTE:
            raise InputError(f"{path} is over the limit of {megabytes} MB")
        yield
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it again as UTF-8") from None


@contextmanager
def _reading_workbook(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the library's failures share no base class
        raise InputError(
            f"cannot read {path} as a workbook ({printable(str(error)):.100}); "
            "save it again as .xlsx, with no password"
        ) from None
