"""Tables of people's blicket games: one with each person's answer, and one with their tests."""

import re
from collections.abc import Sequence
from typing import Any

from curiogym.envs.blicket.observer import (
    RULES,
    Evidence,
    Hypothesis,
    Objects,
    hypotheses_of,
    truth_columns,
)
from curiogym.envs.blicket.study import Blicket
from curiogym.envs.core.cohorts import Cohort, Person, by_person, read_rows
from curiogym.errors import InputError
from curiogym.files import FileRow, FileTable

ANSWER_COLUMNS = ("person", "true_rule", "chosen_rule", "true_blicket_objects", "chosen_objects")
TEST_COLUMNS = ("person", "test_index", "objects_on_machine", "machine_lit")
TEST_COUNT = "num_tests_before_qa"
SPELLINGS = {"conjunctive": "all", "disjunctive": "any", "all": "all", "any": "any"}


def blicket_cohorts(tables: Sequence[FileTable], study: Blicket) -> list[Cohort]:
    answers, tests = (_sole(tables, columns) for columns in (ANSWER_COLUMNS, TEST_COLUMNS))
    tested = by_person(read_rows(tests, TEST_COLUMNS), tests, ["person"])
    groups = by_person(read_rows(answers, ANSWER_COLUMNS, [TEST_COUNT]), answers, ["person"])
    if len(tested) > len(groups):
        raise InputError(f"{tests.place}: it has groups that {answers.sheet.path} lacks; add them")
    tests_of: dict[str, list[FileRow]] = {}
    for row in (row for people in groups.values() for own in people.values() for row in own):
        if row.key("person") in tests_of:
            raise InputError(f"{row.place}: {row.text('person')!r} is there twice")
        tests_of[row.key("person")] = []
    for row, *rest in (own for people in tested.values() for own in people.values()):
        if row.key("person") not in tests_of:
            raise InputError(
                f"{row.place}: {row.text('person')!r} has no row in {answers.sheet.path}"
            )
        tests_of[row.key("person")] += [row, *rest]
    first = int(all(_index(row) for own in tests_of.values() for row in own))  # 0, or else 1
    notes = [*answers.sheet.notes, *tests.sheet.notes]
    return [
        Cohort(
            group,
            [
                _person(n, row, tests_of[row.key("person")], first, study)
                for n, (row,) in people.items()
            ],
            notes,
        )
        for group, people in groups.items()
    ]


def _sole(tables: Sequence[FileTable], columns: Sequence[str]) -> FileTable:
    found = [table for table in tables if set(columns) <= set(table.header)]
    if len(found) != 1:
        raise InputError(
            f"blicket needs one table with {', '.join(columns)}, and was given {len(found)}: "
            "import the table of answers and the table of tests together"
        )
    return found[0]


def _person(
    name: str, row: FileRow, tests: Sequence[FileRow], first: int, study: Blicket
) -> Person:
    truth = Hypothesis(
        _objects(row, "true_blicket_objects", study.objects), _rule(row, "true_rule")
    )
    if truth not in hypotheses_of(study.objects):
        raise InputError(f"{row.place}: the rule needs a blicket, and “all” needs two")
    by_number = {_index(test): test for test in tests}
    if None in by_number or len(by_number) < len(tests):
        raise InputError(f"{tests[0].place}: give each test of {name!r} a test_index of its own")
    if (count := row.whole(TEST_COUNT, 0, 10_000)) is None:
        for number in (n for n in range(first, first + (len(tests) or 1)) if n not in by_number):
            raise InputError(
                f"{row.place}: the tests lack test {number} of {name!r}; add it, or if none is "
                f"missing, give each person's number of tests in a column named {TEST_COUNT}"
            )
    elif count != len(tests):
        raise InputError(
            f"{row.place}: {TEST_COUNT} is not {len(tests)}, the number of their tests"
        )
    evidence, trials = Evidence(study.objects), list[dict[str, Any]]()
    for _, test in sorted(by_number.items()):
        tested = _objects(test, "objects_on_machine", study.objects)
        if not test.given("machine_lit") or test.flag("machine_lit") != truth.lights(tested):
            raise InputError(
                f"{test.place}: machine_lit is not what this person's machine would do"
            )
        trials.append(evidence.test(tested, truth.lights(tested)))
    if row.given("chosen_objects") and row.given("chosen_rule"):
        given = Hypothesis(
            _objects(row, "chosen_objects", study.objects), _rule(row, "chosen_rule")
        )
        trials.append(study.last_columns(evidence, given, truth))
    else:
        trials.append(study.last_columns(evidence, None, truth) | {"invalid": 1})
    return Person(name, RULES.index(truth.rule), [trial | truth_columns(truth) for trial in trials])


def _index(test: FileRow) -> int | None:
    return test.whole("test_index", 0, 10_000)


def _rule(row: FileRow, column: str) -> str:
    return SPELLINGS[row.one_of(column, SPELLINGS)]


def _objects(row: FileRow, column: str, objects: int) -> Objects:
    text, one = row.text(column), f"[0-{objects - 1}]"
    if not re.fullmatch(rf"\[ ?({one}( ?[,;] ?{one})*)? ?\]", text):
        raise InputError(
            f"{row.place}: {column} is {text!r:.80}; "
            f"list objects from 0 to {objects - 1}, as in [0, 2]"
        )
    return frozenset(map(int, re.findall(one, text)))
