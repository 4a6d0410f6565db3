"""The items of a Likert instrument: our own form, or one read from the user's file."""

import hashlib
import re
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from curiogym.errors import InputError
from curiogym.files import Row, parse_table, read_text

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
COLUMNS = ("item", "subscale", "reversed")
LIST_MARK = re.compile(r"^(?:\(?(?:Q|Item )?(\d+)\s*[.):\-–]?\s*|[-*•–]\s*)", re.IGNORECASE)


class Item(NamedTuple):
    text: str
    subscale: str
    reversed: bool


def own_form() -> list[Item]:
    """Our model-written form, with the structure of the 5DCR."""
    return read_items(Path(str(files("curiogym.envs") / "data" / "items.csv")))


def read_items(path: Path) -> list[Item]:
    """The items of a table, or of the published 5DCR pasted one item a line."""
    text = read_text(path, megabytes=1)
    rows = parse_table(text, path, COLUMNS[:2])
    items = _pasted(text, path) if rows is None else _tabled(rows, path)
    texts = [item.text for item in items]
    if twice := [each for each in texts if texts.count(each) > 1]:
        raise InputError(f"{path}: this item is there twice: {twice[0]!r}")
    return items


def published_subscale(text: str) -> str | None:
    """The subscale of a published item, whatever its case and punctuation. `None` for any other."""
    letters = re.sub("[^a-z]", "", text.lower())
    fingerprint = hashlib.sha256(letters.encode()).hexdigest()[:8]
    return dict(zip(PUBLISHED_FINGERPRINTS, PUBLISHED_KEY, strict=True)).get(fingerprint)


def subscale_spellings() -> dict[str, str]:
    """The name of each subscale that we know, under its name and its title in lower case."""
    return {each.lower(): name for name, title in SUBSCALES.items() for each in (name, title)}


def item_of(row: Row, spellings: dict[str, str]) -> Item:
    """The item in a row. A subscale that is new joins `spellings`."""
    subscale = spellings.setdefault(row.key("subscale"), row.text("subscale"))
    return Item(row.text("item"), subscale, row.flag("reversed"))


def _tabled(rows: list[Row], path: Path) -> list[Item]:
    if not rows:
        raise InputError(f"{path} has a header and no items")
    if "reversed" not in rows[0].cells:
        raise InputError(f"{path} has no column 'reversed'; add it, with yes or no for each item")
    spellings = subscale_spellings()
    return [item_of(row, spellings) for row in rows]


def _pasted(text: str, path: Path) -> list[Item]:
    lines = [(n, " ".join(line.split())) for n, line in enumerate(text.splitlines(), 1)]
    lines = [(number, line) for number, line in lines if line]
    if len(lines) != len(PUBLISHED_KEY):
        header = re.split("[,;\t]", lines[0][1].lower()) if lines else []
        if any(column in header for column in COLUMNS):
            missing = next(column for column in COLUMNS if column not in header)
            raise InputError(f"{path} has no column {missing!r}; it needs {', '.join(COLUMNS)}")
        raise InputError(
            f"{path} is neither a table with the columns {', '.join(COLUMNS)}, "
            f"nor the 24 published items one a line (it has {len(lines)} lines)"
        )
    items = []
    for (number, line), subscale in zip(lines, PUBLISHED_KEY, strict=True):
        statement = LIST_MARK.sub("", line).strip('"')
        if published_subscale(statement) not in (None, subscale):
            raise InputError(
                f"{path}, line {number}: this item is not one of {subscale}; paste the items in "
                f"the published order ({', '.join(SUBSCALES)}), or use a table"
            )
        items.append(Item(statement, subscale, subscale == "ST"))
    return items
