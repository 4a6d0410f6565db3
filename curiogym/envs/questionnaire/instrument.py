"""The items of a Likert instrument: our own form, or one read from the user's file."""

import hashlib
import re
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from curiogym.errors import InputError
from curiogym.files import (
    FileRow,
    FileTable,
    Sheet,
    find_table,
    is_workbook,
    read_sheets,
    read_text,
    words,
)

SUBSCALES = {
    "JE": "Joyous exploration",
    "DS": "Deprivation sensitivity",
    "ST": "Stress tolerance",
    "TS": "Thrill seeking",
    "OSC": "Overt social curiosity",
    "CSC": "Covert social curiosity",
}
PUBLISHED_KEY = [subscale for subscale in SUBSCALES for _ in range(4)]
# Fingerprints of the published items in order. They let us recognise text that we may not ship.
PUBLISHED_FINGERPRINTS = """
    dfe1dc5f 75a19beb 01714a8f 8dbda78d 292aa919 415120ae b11312e8 ccd20666
    cebe6065 129fac2e 9e16000a f52e53bd 4709870e 87eba6bf d4723bfb cc8192d2
    d6492e8e 616c8d28 88ed9a56 7f557a5f 3a704b7b 341c8fee fcf5fbd7 877e1a1f
""".split()  # noqa: SIM905
MAX_MEGABYTES = 1
COLUMNS = ("item", "subscale", "reversed")
LIST_MARK = re.compile(r"^(?:\(?(?:Q|Item )?(\d+)\s*[.):\-–]?\s*|[-*•–]\s*)", re.IGNORECASE)


class Item(NamedTuple):
    text: str
    subscale: str
    reversed: bool


def own_form() -> list[Item]:
    """Our model-written form, with the structure of the 5DCR."""
    return read_items(Path(str(files(__package__) / "items.csv")))


def own_twins() -> list[Item]:
    """For each item of our form, one that says the opposite and is keyed the other way."""
    return read_items(Path(str(files(__package__) / "twins.csv")))


def read_items(path: Path) -> list[Item]:
    """The items of a table, or of the published 5DCR pasted one item a line."""
    return list(read_key(path))


def read_key(path: Path) -> dict[Item, str]:
    """The items, each with the `column` that the table gives for it in a survey's export."""
    sheets = read_sheets(path, MAX_MEGABYTES)
    table = find_table(sheets, COLUMNS[:2])
    key = _tabled(table) if table else [(item, "") for item in _pasted(sheets, path)]
    seen = set()
    for item, _ in key:
        if (text := item.text.lower().rstrip(".")) in seen:
            raise InputError(f"{path}: this item is there twice: {item.text!r}")
        seen.add(text)
    return dict(key)


def published_subscale(text: str) -> str | None:
    """The subscale of a published item, whatever its case and punctuation. `None` for any other."""
    return dict(zip(PUBLISHED_FINGERPRINTS, PUBLISHED_KEY, strict=True)).get(_fingerprint(text))


def subscale_spellings() -> dict[str, str]:
    """The name of each subscale that we know, under its name and its title in lower case."""
    return {text.lower(): name for name, title in SUBSCALES.items() for text in (name, title)}


def item_of(row: FileRow, spellings: dict[str, str]) -> Item:
    """The item in a row. A subscale that is new joins `spellings`."""
    subscale = spellings.setdefault(row.key("subscale"), row.text("subscale"))
    return Item(row.text("item"), subscale, row.flag("reversed"))


def _fingerprint(text: str) -> str:
    return hashlib.sha256(re.sub(r"[\d ]", "", words(text)).encode()).hexdigest()[:8]


def _tabled(table: FileTable) -> list[tuple[Item, str]]:
    path, rows = table.sheet.path, list(table.rows([*COLUMNS, "column"]))
    if not rows:
        raise InputError(f"{path} has a header and no items")
    if "reversed" not in table.header:
        raise InputError(f"{path} has no column 'reversed'; add it, with yes or no for each item")
    spellings = subscale_spellings()
    key = [(item_of(row, spellings), row.cells.get("column", "")) for row in rows]
    # Where others say no, an empty cell may be a ditto or part of a merged yes.
    says_no = any(row.given("reversed") and not row.flag("reversed") for row in rows)
    if says_no and (empty := next((row for row in rows if not row.given("reversed")), None)):
        raise InputError(f"{empty.place}: reversed is empty; write yes or no, as other rows do")
    return key


def _pasted(sheets: Sequence[Sheet], path: Path) -> list[Item]:
    """Only the published wording earns the published key."""
    if is_workbook(path):
        sheet = max(sheets, key=lambda each: len(each.head))
        lines = [(sheet.place(number), " ".join(cells)) for number, cells in sheet.head]
    else:
        numbered = enumerate(read_text(path, MAX_MEGABYTES).splitlines(), 1)
        lines = [(f"{path}, line {n}", line) for n, line in numbered if line.strip(" ,;\t\xa0")]
    table = f"a table with the columns {', '.join(COLUMNS)}"
    header = re.findall(r"\w+", lines[0][1].lower()) if lines else []
    if len(header) < 6 and {*header} & {*COLUMNS[1:]}:
        missing = next((column for column in COLUMNS if column not in header), None)
        if missing:
            raise InputError(f"{path} has no column {missing!r}; it needs {', '.join(COLUMNS)}")
    if len(lines) != len(PUBLISHED_KEY):
        raise InputError(
            f"{path} is neither {table}, nor the 24 published items one a line "
            f"(it has {len(lines)} lines)"
        )
    items: dict[str, Item] = {}
    for place, line in lines:
        statement = LIST_MARK.sub("", " ".join(line.split())).strip(' ",;')
        subscale = published_subscale(statement)
        if subscale is None:
            raise InputError(
                f"{place}: {statement!r:.80} is not an item of the published 5DCR; "
                f"other items need {table}"
            )
        if _fingerprint(statement) in items:
            raise InputError(f"{place}: this item is there twice: {statement!r}")
        items[_fingerprint(statement)] = Item(statement, subscale, subscale == "ST")
    return list(items.values())
