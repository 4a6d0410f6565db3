"""Questionnaires as survey tools export them: a row for each person, a column for each item."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from curiogym.analysis.studies.questionnaire.scales import Answers, is_answer
from curiogym.envs.core.cohorts import (
    GROUP_COLUMNS,
    by_person,
    check_limit,
    lookalike,
    outside_ids,
    refuse_copy,
)
from curiogym.envs.questionnaire.instrument import LIST_MARK, Item
from curiogym.errors import InputError
from curiogym.files import MISSING, FileRow, FileTable, Sheet, letters, sole, words

HOW_TO_MATCH = "give each item its header's text, or add a column named column that has its header"
# Read only to find a person who is there twice. Of these, only `participant` is kept.
IDENTIFIERS = ("participant", "participantid", "responseid", "respondentid", "recordid", "id")
# V7 is the status in Qualtrics's older layout.
STATUS_COLUMNS = ("status", "responsetype", "distributionchannel", "v7")
NOT_A_RESPONSE = re.compile(r"\b(preview|test|spam)\b")
QUALTRICS_NOT_A_RESPONSE = {"1", "2", "8", "9", "12", "17"}  # the same, in a numeric export
QUALTRICS_COLUMNS = {"responsetype", "responseset", "recordeddate", "externaldatareference"}
QUALTRICS_ID = re.compile(r"R_\w+")
LABEL = re.compile(r"Response$|\{|(\S+\s+){2}\S")  # a tool's mark, its JSON, or a sentence
SUMMARY = re.compile(r"mean|average|avg|median|mode|sum|total|count|stdev|minimum|maximum")


class Header(NamedTuple):
    """Lines `first` to `last` of a sheet's head, and the columns in which they name each item."""

    sheet: Sheet
    first: int
    last: int
    found: dict[Item, list[int]]

    @property
    def breadth(self) -> int:
        """How many columns hold items. A sheet that lists them downwards has one."""
        return len({columns[0] for columns in self.found.values()})

    @property
    def table(self) -> FileTable:
        head = self.sheet.head
        number, cells = head[self.last]
        width = max(len(cells) for _, cells in head[max(self.first - 1, 0) : self.last + 1])
        return FileTable(self.sheet, number, [cell.lower() for cell in _padded(cells, width)])


def wide_answers(sheets: Sequence[Sheet], key: Mapping[Item, str]) -> Answers | None:
    """The answers to the items of `key`, or `None` if no header names any of them."""
    headers = [header for sheet in sheets if (header := _header(sheet, key))]
    if not headers:
        return None
    most = max(header.breadth for header in headers)
    headers = [header for header in headers if header.breadth == most]
    table = sole([header.table for header in headers])
    header = next(header for header in headers if header.sheet is table.sheet)
    columns = _item_columns(header, key)
    names = _other_columns(header, columns)
    answers = Answers(table, list(key))
    if not names.keys() & {*GROUP_COLUMNS} and (name := lookalike(list(names), "group")):
        name = table.header[names[name]] or name
        answers.notes.append(f"The column {name} makes no groups, since it is not named group.")

    once = [name for name in IDENTIFIERS if name in names]
    read = {
        name: names[name] for name in (*once, *outside_ids(names), *GROUP_COLUMNS) if name in names
    }
    rows, given, contents = [], {}, []
    for count, (place, cells) in enumerate(_responses(header, columns, names, answers.notes), 1):
        check_limit("trials", count * len(columns), table.sheet.path)
        check_limit("people", count, table.sheet.path)
        rows.append(
            FileRow(place, {"response": str(count)} | {n: cells[i] for n, i in read.items()})
        )
        contents.append(hash(tuple(cells)))
        given[place] = {
            index: answers.seen(cells[column], place, f"column {column + 1}")
            for index, column in enumerate(columns)
        }
    refuse_copy(rows, contents)
    named = replace(table, header=["response", *read])
    for group, people in by_person(rows, named, ("participant", "response"), once).items():
        answers.groups[group] = {name: given[own[0].place] for name, own in people.items()}
    return answers


def _header(sheet: Sheet, key: Mapping[Item, str]) -> Header | None:
    """The first line, or pair of lines, that names most items. A grid's may be under the rest."""
    best, above = None, dict[Item, list[int]]()
    for index, (_, cells) in enumerate(sheet.head):
        own = _named(cells, key)
        for first, found in ((index, own), (index - 1, above | own)):
            if len(found) > (len(best.found) if best else 0):
                best = Header(sheet, first, index, found)
        if best and len(best.found) == len(key):
            break
        above = own
    return best


def _named(cells: Sequence[str], key: Mapping[Item, str]) -> dict[Item, list[int]]:
    """The columns in which a line names each item."""
    whole, part = defaultdict(list), defaultdict(list)
    has_ids = any(letters(cell) in IDENTIFIERS for cell in cells)
    for column, cell in enumerate(cells):
        # Items that are named 1, 2 and 3 must not make a header of someone's answers.
        if words(cell) and (has_ids or not cell.isdecimal()):
            whole[words(cell)].append(column)
            for statement in _statements(cell):
                part[statement].append(column)
    found = {item: whole[words(key[item])] if key[item] else part[words(item.text)] for item in key}
    return {item: columns for item, columns in found.items() if columns}


def _statements(cell: str) -> set[str]:
    """What a header may hold as an item: "1. Item", "Grid [Item]", "Grid - Item", "Grid.Item"."""
    marked = [cell, *re.findall(r"\[(.*)\]$", cell, re.DOTALL), *cell.split(" - ", 1)[1:]]
    ends = [cell[mark.end() :] for mark in re.finditer(r"[.?:\[\n]| - |-(?=[A-Z])", cell)][-20:]
    sentences = [part for part in (*ends, *marked) if len(part.split()) > 1]
    return {words(part) for part in (*marked, *sentences)} | {
        words(LIST_MARK.sub("", sentence.strip())) for sentence in sentences
    }


def _item_columns(header: Header, key: Mapping[Item, str]) -> list[int]:
    place = header.table.place
    columns: dict[int, Item] = {}
    for item, name in key.items():
        about = f"the item {name or item.text!r:.80}"
        column, *others = header.found.get(item, [-1])
        if column < 0:
            raise InputError(f"{place}: no column has {about}; in `items=`, {HOW_TO_MATCH}")
        if others:
            raise InputError(
                f"{place}: columns {column + 1} and {others[0] + 1} both have {about}; "
                "delete one, or in `items=` add a column named column that has the right header"
            )
        if columns.setdefault(column, item) != item:
            raise InputError(
                f"{place}: column {column + 1} has both {about} and {columns[column].text!r:.80}; "
                "in `items=`, add a column named column that has each one's header"
            )
    return list(columns)


def _other_columns(header: Header, columns: Sequence[int]) -> dict[str, int]:
    """The columns that are not items, under each name that a line of the header gives them."""
    head, width = header.sheet.head, len(header.table.header)
    lines = [_padded(cells, width) for _, cells in head[header.first : header.last + 1]]
    if header.first:
        # The line above has the tool's own names, or else is a title.
        above = _padded(head[header.first - 1][1], width)
        is_full = all(above[column] for column in columns)
        lines.append([a if is_full or not b else "" for a, b in zip(above, lines[0], strict=True)])
    names: dict[str, int] = {}
    for cells in (*lines, *_label_lines(header, columns).values()):
        for column in sorted(set(range(width)) - set(columns)):
            name = letters(cells[column])
            if names.setdefault(name, column) != column and name in ("participant", *GROUP_COLUMNS):
                raise InputError(f"{header.table.place}: two columns are named {name!r}")
    return names


def _responses(
    header: Header, columns: Sequence[int], names: Mapping[str, int], notes: list[str]
) -> Iterator[tuple[str, list[str]]]:
    """The place and cells of each line that holds a person's answers. The rest go in `notes`."""
    table, previews, blank, partial = header.table, 0, 0, 0
    labels = _label_lines(header, columns)
    for number, cells in table.lines():
        place = table.sheet.place(number)
        given = sum(cells[column].lower() not in MISSING for column in columns)
        if number in labels:
            continue
        if _is_preview(cells, names):
            previews += 1
        elif not given:
            blank += 1
        elif SUMMARY.fullmatch(label := words(next(filter(None, cells)))):
            raise InputError(f"{place}: this row, {label!r}, sums up the others; delete it")
        else:
            partial += given < len(columns)
            yield place, cells
    for count, note in (
        (previews, "Rows left out as previews, tests or spam: {:,}."),
        (blank, "Rows left out for having no answer: {:,}."),
        (partial, "People who left items unanswered, which count as invalid: {:,}."),
    ):
        notes += [note.format(count)] if count else []


def _label_lines(header: Header, columns: Sequence[int]) -> dict[int, list[str]]:
    """The lines just under the header that are more of it, with the questions or a tool's ids."""
    top, found = header.table.header, {}
    others = set(range(len(top))) - set(columns)
    for number, line in header.sheet.head[header.last + 1 : header.last + 3]:
        cells = _padded(line, len(top) + 1)
        own = [cells[column] for column in columns]
        spread = [n for n in columns if is_answer(cells[n + 1]) and not any(top[n + 1 : n + 2])]
        if spread and not cells[0]:
            raise InputError(
                f"{header.sheet.place(number)}: from column {spread[0] + 1}, each choice has a "
                "column of its own; export one column for each item"
            )
        repeated = sum(bool(cells[n]) and letters(cells[n]) == letters(top[n]) for n in others)
        is_text = all(not is_answer(cell) and LABEL.match(cell) for cell in own)
        if is_text or repeated > 2 or _named(own, dict.fromkeys(header.found, "")):
            found[number] = cells
    return found


def _is_preview(cells: Sequence[str], names: Mapping[str, int]) -> bool:
    states = [words(cells[names[n]].removesuffix(".0")) for n in STATUS_COLUMNS if n in names]
    # In another tool's export, a status may be a question whose answers are numbers.
    if {*states} & QUALTRICS_NOT_A_RESPONSE and (
        names.keys() & QUALTRICS_COLUMNS or any(map(QUALTRICS_ID.fullmatch, cells))
    ):
        return True
    return any(NOT_A_RESPONSE.search(state) for state in states)


def _padded(cells: list[str], width: int) -> list[str]:
    return cells + [""] * (width - len(cells))
