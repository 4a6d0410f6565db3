"""A table as LaTeX that fits an A4 page, and needs no package but booktabs.

Cells wrap. A table that is still too wide or too long goes on in further ones, which repeat its
header and its leading columns of names. Where those do not tell its rows apart, they are numbered.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from curiogym.analysis.formats import cell_text
from curiogym.analysis.report.blocks import Table
from curiogym.analysis.stats.intervals import Estimate

# In points, for the article class at 10 pt, whose text is the narrowest of the usual ones.
LINE_WIDTH, GAP, LONGEST_WORD = 343.0, 6.0, 62.0
LINES_A_PAGE, MOST_CHARACTERS, MOST_NAMES = 54, 240, 3
SYMBOLS = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "…": r"\dots{}",
    "−": "$-$",
    "–": "--",
    "—": "---",
    "×": r"$\times$",
    "±": r"$\pm$",
    "·": r"$\cdot$",
    "χ": r"$\chi$",
    "²": "$^2$",
    "“": "``",
    "”": "''",
    "‘": "`",
    "’": "'",
    "ß": r"\ss{}",
    "ø": r"\o{}",
    "Ø": r"\O{}",
    "æ": r"\ae{}",
    "Æ": r"\AE{}",
    "ł": r"\l{}",
}
ACCENTS = set("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327")
WIDTHS = {" ,.:;'![]()ilfjt": 3.4, "mw%&@#−×±<>": 7.2, "MW—…": 10.0}
Words = list[str]


def latex(table: Table) -> str:
    """One `table` environment, or several."""
    header = [_words(name) for name in table.rows.columns] or [[]]
    rows = [[_words(cell) for cell in row] for row in table.rows.itertuples(index=False)]
    notes = [[_note(cell) for cell in row] for row in table.rows.itertuples(index=False)]
    for row, own in zip(rows, notes, strict=True):
        for words, note in zip(row, own, strict=True):
            words += [f" ({table.notes[note]})"] if note else []
    slabs, floats = list(_slabs([header, *rows], _name_columns(table))), list[str]()
    names = {tuple("".join(row[at]) for at in slabs[0].keys() & slabs[-1]) for row in rows}
    if len(slabs) > 1 and len(names) < len(rows):
        numbered = table.rows.copy()
        numbered.insert(0, "row", [str(n + 1) for n in range(len(rows))], allow_duplicates=True)
        return latex(replace(table, rows=numbered))
    for widths in slabs:
        shown = [{row[at]: None for at in widths if row[at]} for row in notes]
        heights = [max(_lines(row[at], widths[at]) for at in widths) for row in [header, *rows]]
        about = f"{table.title}. {table.caption}"
        room = LINES_A_PAGE - heights[0] - 1.3 * _lines(_words(about, 2_000), 0.8 * LINE_WIDTH)
        for page in _pages(heights[1:], shown, room):
            used = {note: table.notes[note] for number in page for note in shown[number]}
            caption = f"{table.title}, continued." if floats else about
            floats.append(_float([header, *(rows[n] for n in page)], widths, caption, used))
    # LaTeX can hold only so many floats back.
    return ("\\clearpage\n" if len(floats) > 4 else "").join(floats)


def _float(
    rows: Sequence[Sequence[Words]], widths: dict[int, float], caption: str, notes: dict[str, str]
) -> str:
    def line(row: Sequence[Words]) -> str:
        cells = (rf"\raggedright{{}}{_written(row[at])}" for at in widths)
        return " & ".join(cells) + r" \tabularnewline"

    columns = "".join(f"p{{{width / LINE_WIDTH:.3f}\\linewidth}}" for width in widths.values())
    footnotes = [f"({mark}) {_written(_words(note))}." for note, mark in notes.items()]
    lines = [
        rf"\begin{{table}}[htbp]\centering\footnotesize\setlength{{\tabcolsep}}{{{GAP / 2:g}pt}}",
        rf"\caption{{{_written(_words(caption, 2_000))}}}",
        rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}",
        *(r"\toprule", line(rows[0]), r"\midrule", *map(line, rows[1:]), r"\bottomrule"),
        r"\end{tabular}",
        *([r"\par\smallskip\raggedright", *footnotes] if footnotes else []),
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _name_columns(table: Table) -> int:
    """How many leading columns say what a row is about."""
    named = [all(isinstance(cell, str) for cell in cells) for _, cells in table.rows.items()]
    return max([*named[:MOST_NAMES], False].index(False), 1)


def _slabs(rows: Sequence[Sequence[Words]], names: int) -> Iterator[dict[int, float]]:
    """Sets of columns that fit side by side, each with its width."""
    columns = list(zip(*rows, strict=True))
    whole = [max(_width("".join(cell)) for cell in column) + 2 for column in columns]
    least = [max((_width(w) for cell in own for w in cell), default=0) + 2 for own in columns]
    # So that no cell takes many lines.
    least = [max(word, min(cell / 10, 120)) for word, cell in zip(least, whole, strict=True)]
    while names > 1 and sum(least[:names]) > 0.6 * LINE_WIDTH:
        names -= 1
    slabs = [list(range(names))]
    for at in range(names, len(columns)):
        if sum(least[other] + GAP for other in slabs[-1]) + least[at] > LINE_WIDTH:
            slabs.append(list(range(names)))
        slabs[-1].append(at)
    for slab in slabs:
        spare = LINE_WIDTH + GAP - sum(least[at] + GAP for at in slab)
        share = min(spare / (sum(whole[at] - least[at] for at in slab) or 1), 1)
        yield {at: least[at] + share * (whole[at] - least[at]) for at in slab}


def _pages(
    heights: Sequence[int], notes: Sequence[dict[str, None]], room: float
) -> Iterator[list[int]]:
    """The rows of each page, which also has their notes."""
    page, seen, used = list[int](), set[str](), 0
    for number, (height, own) in enumerate(zip(heights, notes, strict=True)):
        sizes = {note: _lines(_words(note), 0.9 * LINE_WIDTH) for note in own}
        if page and used + height + sum(sizes[note] for note in own.keys() - seen) > room:
            yield page
            page, seen, used = [], set(), 0
        used += height + sum(sizes[note] for note in own.keys() - seen)
        page.append(number)
        seen.update(own)
    yield page


def _note(cell: object) -> str:
    return cell.note if isinstance(cell, Estimate) else ""


def _words(cell: object, limit: int = MOST_CHARACTERS) -> Words:
    """The pieces between which a line may break. Each has the space before it."""
    text = " ".join(unicodedata.normalize("NFC", cell_text(cell)).split())
    text = "".join(map(_settable, text[:limit] + "…" * (len(text) > limit)))
    if isinstance(cell, Estimate):
        return re.split(r"(?= \[)", text.replace(", ", ",\xa0"))
    words = []
    for word in re.split(r"(?= )|(?<=[-_/:])(?=\S)|(?<=[a-z]\.)(?=[a-z])", text):
        size = len(word) if _width(word) <= LONGEST_WORD else 6
        words += [word[at : at + size] for at in range(0, len(word), size or 1)]
    return words


@cache
def _settable(character: str) -> str:
    """pdfLaTeX stops at a character that its fonts lack, so that is given by its number."""
    base, *marks = list(unicodedata.normalize("NFD", character))
    is_latin = base.isascii() and base.isprintable() and len(marks) < 2 and set(marks) <= ACCENTS
    is_known = character in SYMBOLS or (is_latin and (not marks or character < "\u0180"))
    return character if is_known else f"[U+{ord(character):04X}]"


def _written(words: Words) -> str:
    escaped = (word.translate(str.maketrans(SYMBOLS | {"\xa0": "~"})) for word in words)
    return "".join(
        w if w[:1] == " " or not n else rf"\allowbreak{{}}{w}" for n, w in enumerate(escaped)
    )


def _lines(words: Words, width: float) -> int:
    lines, used = 1, 0.0
    for size in map(_width, words):
        lines, used = (lines + 1, size) if used and used + size > width else (lines, used + size)
    return lines


def _width(text: str) -> float:
    return sum(map(_advance, text))


@cache
def _advance(character: str) -> float:
    """At least its width in Computer Modern at 8 pt."""
    usual = (
        7.0 if character.isupper() or character in "+=ÆæØ" else 4.3 if character.isdigit() else 4.75
    )
    return next((width for kind, width in WIDTHS.items() if character in kind), usual)
