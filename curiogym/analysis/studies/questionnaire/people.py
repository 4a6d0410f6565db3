"""People's answers to a questionnaire, and the tables that have a row for each answer."""

from collections.abc import Mapping
from functools import cache, cached_property
from typing import Any

from pydantic import Field

from curiogym.analysis.studies.questionnaire.scales import DEFAULT_POINTS, Answers, read_scale
from curiogym.envs.core.cohorts import (
    IDENTIFIERS,
    Cohort,
    Person,
    by_person,
    check_limit,
    read_rows,
)
from curiogym.envs.core.study import Study
from curiogym.envs.questionnaire.instrument import Item, item_of, subscale_spellings
from curiogym.envs.questionnaire.study import Questionnaire
from curiogym.errors import InputError, validated
from curiogym.files import FileRow, FileTable, words

COLUMNS = ("item", "subscale", "answer")


class _Answered(Questionnaire):
    """Self-report, as people answered it."""

    name = Questionnaire.name

    answered: list[Item] = Field(exclude=True)

    @cached_property
    def form(self) -> list[Item]:
        return self.answered

    def notes(self) -> list[str]:
        return [f"The form answered was imported with the answers, and has {len(self.form)} items."]


def cohorts(answers: Answers, points: int | None) -> list[tuple[Study, Cohort]]:
    """The groups that gave some answers, scored on the scale that they were given on."""
    scale = read_scale(answers, points)
    options: dict[str, Any] = {"context": "shared", "answered": answers.form}
    if scale.points != DEFAULT_POINTS:
        options["anchors"] = [str(point + 1) for point in range(scale.points)]
    study = validated(_Answered, options, "import")

    @cache  # people share their equal trials, which are never changed
    def trial(index: int, cell: str) -> dict[str, Any]:
        item, answer = answers.form[index], scale.numbers.get(cell)
        return {
            "item": index,
            "subscale": item.subscale,
            "reversed": int(item.reversed),
            "answer": answer,
            "score": scale.points + 1 - answer if answer and item.reversed else answer,
            "invalid": int(answer is None),
        }

    def person(name: str, cells: dict[int, str]) -> Person:
        return Person(name, 0, [trial(*answered) for answered in sorted(cells.items())])

    notes = [*answers.table.sheet.notes, *answers.notes, scale.note]
    return [
        (study, Cohort(group, [person(*entry) for entry in people.items()], notes))
        for group, people in answers.groups.items()
    ]


def long_answers(table: FileTable, key: Mapping[Item, str]) -> Answers:
    """The answers in a table with a row for each. Without `key`, its rows hold their own."""
    for column in () if key else ("subscale", "reversed"):
        if column not in table.header:
            raise InputError(
                f"{table.sheet.path} has no column {column!r}; add it, or give the key in `items=`"
            )
    rows = read_rows(table, [*COLUMNS, "reversed", *IDENTIFIERS])
    form, indices = _given_form(rows, key) if key else _own_form(rows)
    answers = Answers(table, form)
    for group, people in by_person(rows, table, IDENTIFIERS).items():
        for name, own in people.items():
            cells = answers.groups.setdefault(group, {}).setdefault(name, {})
            for row in own:
                index = indices[row.key("item")]
                if index in cells:
                    raise InputError(
                        f"{row.place}: {name!r} answers item {row.text('item')!r} twice"
                    )
                cells[index] = answers.seen(row.cells.get("answer", ""), row.place, "answer")
    return answers


def _own_form(rows: list[FileRow]) -> tuple[list[Item], dict[str, int]]:
    spellings = subscale_spellings()
    form: dict[str, Item] = {}
    for row in rows:
        item = item_of(row, spellings)
        if not row.given("item"):
            raise InputError(f"{row.place}: item is {item.text!r}, which names no item")
        if form.setdefault(row.key("item"), item)[1:] != item[1:]:
            raise InputError(f"{row.place}: item {item.text!r} was keyed differently further up")
        check_limit("items", len(form), row.place)
    # Numbered items keep their order however the rows are sorted.
    numbered = all(text.isdecimal() for text in form)
    names = sorted(form, key=int) if numbered else sorted(form)
    return [form[name] for name in names], {name: index for index, name in enumerate(names)}


def _given_form(rows: list[FileRow], key: Mapping[Item, str]) -> tuple[list[Item], dict[str, int]]:
    form, spellings = list(key), subscale_spellings()
    spellings |= {item.subscale.lower(): item.subscale for item in form}
    named = {words(item.text): index for index, item in enumerate(form)}
    named |= {words(key[item]): index for index, item in enumerate(form) if key[item]}
    indices: dict[str, int] = {}
    for row in rows:
        index = named.get(words(row.key("item")))
        if index is None:
            raise InputError(f"{row.place}: item {row.text('item')!r:.80} is not among `items=`")
        item = form[indices.setdefault(row.key("item"), index)]
        if (row.given("subscale") and spellings.get(row.key("subscale")) != item.subscale) or (
            row.given("reversed") and row.flag("reversed") != item.reversed
        ):
            raise InputError(
                f"{row.place}: item {item.text!r:.80} is keyed differently in `items=`"
            )
    return form, indices
