"""The cells of a row, read as the values that people mean by them."""

import re
import unicodedata
from collections.abc import Collection
from typing import NamedTuple

from curiogym.errors import InputError, unknown

MISSING = {"", "na", "n/a", "#n/a", "nan", "null"}


def words(text: str) -> str:
    """Text without its case and punctuation, as in `q1 2` for `Q1_2`."""
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))


def letters(text: str) -> str:
    """A name with no spaces either, as in `recordid` for `Record ID` and `record_id`."""
    return words(text).replace(" ", "")


class FileRow(NamedTuple):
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
        name = unicodedata.normalize("NFKC", self.text(column)).lower().rstrip(".")
        number = re.fullmatch(r"([0-9]+)[.,]0{1,2}", name)
        return number[1] if number else name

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
