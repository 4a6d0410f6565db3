"""Finding a table by its header, and reading its rows."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from curiogym.errors import InputError
from curiogym.files.rows import FileRow
from curiogym.files.sheets import Line, Sheet, Worksheet, delimited


@dataclass
class FileTable:
    """What lies under the header at line `start` of a sheet. The header is in lower case."""

    sheet: Sheet
    start: int
    header: list[str]

    @property
    def place(self) -> str:
        return self.sheet.place(self.start)

    @property
    def names(self) -> list[str]:
        """The header, with a name for each column that has none."""
        return [name or f"column {number}" for number, name in enumerate(self.header, 1)]

    def lines(self) -> Iterator[Line]:
        """Each line, as wide as the header. Files that were joined repeat it, which is no row."""
        width = len(self.header)
        for number, cells in self.sheet.lines(self.start, width):
            cells = cells[:width] + [""] * (width - len(cells))
            if cells[0].lower() != self.header[0] or _lower(cells) != self.header:
                yield number, cells

    def rows(self, columns: Collection[str]) -> Iterator[FileRow]:
        """Rows with only the filled cells of `columns`, so that no other takes up memory."""
        self.require_distinct(columns)
        kept = [(index, name) for index, name in enumerate(self.names) if name in columns]
        shared = lru_cache(100_000)(str)  # equal cells become one object
        for number, cells in self.lines():
            filled = {name: shared(cells[index]) for index, name in kept if cells[index]}
            yield FileRow(self.sheet.place(number), filled)

    def require_distinct(self, columns: Collection[str]) -> None:
        for name, count in Counter(self.header).items():
            if name and count > 1 and name in columns:
                raise InputError(f"{self.place}: two columns are named {name!r}")


def find_table(sheets: Sequence[Sheet], columns: Sequence[str]) -> FileTable | None:
    """The table under the first line that names all `columns`, or `None` if no line does."""
    found = []
    for sheet in sheets:
        tables = (FileTable(sheet, number, _lower(cells)) for number, cells in sheet.head)
        if table := next((found for found in tables if set(columns) <= set(found.header)), None):
            found.append(table)
    return sole(found) if found else None


def sole(tables: Sequence[FileTable]) -> FileTable:
    """The first of a file's tables, unless they are on several sheets: which is meant is open."""
    titles = [found.sheet.title for found in tables if isinstance(found.sheet, Worksheet)]
    if len(titles) > 1:
        raise InputError(
            f"{tables[0].sheet.path}: the sheets {titles[0]!r} and {titles[1]!r} both hold such a "
            "table; join them, or save each as a file of its own"
        )
    return min(tables, key=lambda table: table.start)


def parse_table(text: str, path: Path, columns: Sequence[str]) -> list[FileRow] | None:
    """The rows under the first line that names all `columns`, or `None` if no line does.

    Headers are lower-cased and cells stripped. Commas, semicolons or tabs separate the cells.
    """
    table = find_table(delimited(text, path), columns)
    if table is None:
        return None
    table.require_distinct(table.header)
    return [
        FileRow(table.sheet.place(number), dict(zip(table.header, cells, strict=True)))
        for number, cells in table.lines()
    ]


def _lower(cells: list[str]) -> list[str]:
    return [cell.lower() for cell in cells]
