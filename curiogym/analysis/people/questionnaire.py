"""Tables of people's answers to a questionnaire, a row for each answer."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import Field

from curiogym.envs.cohorts import Cohort, Person, by_person
from curiogym.envs.instrument import Item, item_of, subscale_spellings
from curiogym.envs.questionnaire import Questionnaire
from curiogym.envs.study import Study
from curiogym.errors import InputError, validated
from curiogym.files import Row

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


def cohorts(rows: Sequence[Row], path: Path, points: int) -> list[tuple[Study, Cohort]]:
    """The groups in a table whose answers run from 1 to `points`."""
    if "reversed" not in rows[0].cells:
        raise InputError(f"{path} has no column 'reversed'; add it, with yes or no for each row")
    spellings = subscale_spellings()
    form: dict[str, Item] = {}
    for row in rows:
        item = item_of(row, spellings)
        if not row.given("item"):
            raise InputError(f"{row.place}: item is {item.text!r}, which names no item")
        if form.setdefault(row.key("item"), item)[1:] != item[1:]:
            raise InputError(f"{row.place}: item {item.text!r} was keyed differently further up")
    # Numbered items keep their order however the rows are sorted.
    numbered = all(text.isdecimal() for text in form)
    keys = sorted(form, key=int) if numbered else sorted(form)
    options: dict[str, Any] = {"context": "shared", "answered": [form[key] for key in keys]}
    if points != 7:
        options["anchors"] = [str(point + 1) for point in range(points)]
    study = validated(_Answered, options, "import")

    def person(name: str, own: list[Row]) -> Person:
        trials: dict[int, dict[str, Any]] = {}
        for row in own:
            item = item_of(row, spellings)
            index = keys.index(row.key("item"))
            if index in trials:
                raise InputError(f"{row.place}: {name!r} answers item {item.text!r} twice")
            answer = row.whole("answer", 1, points)
            trials[index] = {
                "item": index,
                "subscale": item.subscale,
                "reversed": int(item.reversed),
                "answer": answer,
                "score": points + 1 - answer if answer and item.reversed else answer,
                "invalid": int(answer is None),
            }
        return Person(name, 0, [trials[index] for index in sorted(trials)])

    return [
        (study, Cohort(group, [person(name, own) for name, own in people.items()]))
        for group, people in by_person(rows, path, ("participant", "repeat", "episode")).items()
    ]
