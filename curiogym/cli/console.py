"""Lines and tables for the terminal, in which a user's or a model's text is never markup."""

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from curiogym.errors import printable


def print_lines(*lines: Text) -> None:
    for line in lines:
        terminal().print(line, soft_wrap=True)


def as_text(words: object) -> Text:
    return Text(printable(str(words)))


def terminal() -> Console:
    console = Console(highlight=False)
    return console if console.is_terminal else Console(highlight=False, width=160)


def new_table(*headers: str) -> Table:
    columns = [Column(Text(header), overflow="fold") for header in headers]
    return Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)


def add_row(table: Table, *cells: object) -> None:
    table.add_row(*map(as_text, cells))
