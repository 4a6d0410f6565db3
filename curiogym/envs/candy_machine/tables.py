"""Tables of people's candy-machine trials: a user's own, or those of Liquin et al."""

from collections.abc import Sequence
from typing import Any

from curiogym.envs.candy_machine.order import check_order, in_order, order_column, order_notes
from curiogym.envs.core.cohorts import GROUP_COLUMNS, Cohort, Person, by_person, read_rows
from curiogym.envs.observer import MAX_PULLS
from curiogym.errors import InputError
from curiogym.files import FileRow, FileTable, Sheet, find_table, words

CONDITIONS = ("donor", "thief")
PREDICTED_TRIES = 4
COLUMNS = ("condition", "machine", "candy", "curiosity")
IDENTIFIERS = ("participant", "episode")
OPTIONAL = ("better", "intervened", "prediction")
AUTHORS_COLUMNS = ("oid", "agent_cond", "trial_num", "subj_choice", "feedback", "curiosity")
AUTHORS_CONDITIONS = {"tycoon": "donor", "bandit": "thief"}
ATTENTIVE = "i am a slightly curious person"  # what Attn2 told the adults to choose


def candy_cohorts(sheets: Sequence[Sheet]) -> list[Cohort]:
    """The groups in a table; none if it is not one of these. Only the authors' have exclusions."""
    if table := find_table(sheets, AUTHORS_COLUMNS):
        return [_authors_cohort(table)]
    table = find_table(sheets, COLUMNS)
    return _users_cohorts(table) if table else []


def _users_cohorts(table: FileTable) -> list[Cohort]:
    read = {*COLUMNS, *IDENTIFIERS, *GROUP_COLUMNS, *OPTIONAL, "phase"}
    others = [name for name in table.names if name not in read]  # any may hold the order
    rows = read_rows(table, table.names, OPTIONAL)
    order = order_column(rows, table.header)
    groups = {
        name: {who: _game(who, own, order) for who, own in people.items()}
        for name, people in by_person(rows, table, IDENTIFIERS).items()
    }
    cohorts = [
        Cohort(
            name,
            [_person(who, own) for who, own in people.items()],
            table.sheet.notes + order_notes(list(people.values()), order),
        )
        for name, people in groups.items()
    ]
    _refuse_ticks(rows, "better")
    everyone = [own for people in groups.values() for own in people.values()]
    check_order(everyone, order, [name for name in others if name != order])
    return cohorts


def _refuse_ticks(rows: Sequence[FileRow], column: str) -> None:
    """A column that marks only its yeses: an empty cell is unknown, so its rate would be 100%."""
    marks = {row.flag(column) for row in rows if row.given(column)}
    empty = next((row for row in rows if row.given("candy") and not row.given(column)), None)
    if marks == {True} and empty:
        raise InputError(f"{empty.place}: {column} is empty, and no row says no; write yes or no")


def _authors_cohort(table: FileTable) -> Cohort:
    """One of the authors' two files, with their exclusions."""
    header, path = table.header, table.sheet.path
    if "attn2" not in header and "ageyr" not in header:
        raise InputError(f"{path} has neither the adults' column Attn2 nor the children's AgeYr")
    groups = by_person(read_rows(table, header), table, ("oid",))
    if len(groups) > 1:
        raise InputError(f"{path} has the authors' columns, so it cannot be split into groups")
    people, constant, inattentive = [], 0, 0
    for who, own in next(iter(groups.values())).items():
        pulls = _game(who, [_our_pull(row) for row in own], "trial")
        person = _person(who, [*pulls, *_our_predictions(own[0], header)])
        if "attn2" in header and words(own[0].cells.get("attn2", "")) != ATTENTIVE:
            inattentive += 1
        elif len({trial["curiosity"] for trial in person.trials if trial.get("curiosity")}) == 1:
            constant += 1
        else:
            people.append(person)
    note = f"Kept {len(people)} people. Excluded {constant} who gave one rating throughout"
    note += f", and {inattentive} who failed an attention check." if inattentive else "."
    notes = [*table.sheet.notes, note]
    return Cohort("adults" if "attn2" in header else "children", people, notes, True)


def _our_pull(row: FileRow) -> FileRow:
    side = row.whole("subj_choice", 1, 2)
    cells = {"trial": row.text("trial_num"), "candy": row.text("feedback")}
    cells |= {
        "curiosity": row.cells.get("curiosity", ""),
        "intervened": row.cells.get("intervention", ""),
    }
    return FileRow(row.place, cells | _our_machine(row, side or 0))


def _our_predictions(row: FileRow, header: Sequence[str]) -> list[FileRow]:
    return [
        FileRow(row.place, {"prediction": row.cells.get(column, ""), **_our_machine(row, side)})
        for turn in "12"
        for side, name in enumerate(("left", "right"), 1)
        if (column := name + turn) in header
    ]


def _our_machine(row: FileRow, side: int) -> dict[str, str]:
    pays = [row.text(f"mineprob{number}").replace(",", ".") for number in (1, 2)]
    return {
        "condition": AUTHORS_CONDITIONS[row.one_of("agent_cond", AUTHORS_CONDITIONS)],
        "machine": " AB"[side].strip(),
        "better": str(int(pays[side - 1] == max(pays))),
    }


def _game(name: str, rows: Sequence[FileRow], order: str | None) -> list[FileRow]:
    """A person's rows, which must be those of one game, in order."""
    conditions = {row.one_of("condition", CONDITIONS): row for row in rows}
    if len(conditions) > 1:
        place = list(conditions.values())[1].place
        raise InputError(f"{place}: {name!r} is in both conditions; give each game its own id")
    return in_order(name, rows, order)


def _person(name: str, rows: Sequence[FileRow]) -> Person:
    trials = [_trial(row) for row in rows]
    if sum("candy" in trial for trial in trials) > MAX_PULLS:
        raise InputError(f"{rows[0].place}: {name!r} has over the limit of {MAX_PULLS:,} trials")
    machines = sorted({trial["machine"] for trial in trials if trial.get("machine")})
    if len(machines) > 2:
        raise InputError(f"{rows[0].place}: {name!r} has over two machines: {', '.join(machines)}")
    return Person(name, CONDITIONS.index(trials[0]["condition"]), trials)


def _machine(row: FileRow) -> str:
    name = row.key("machine").upper()
    if not row.given("machine"):
        raise InputError(f"{row.place}: machine is {name!r}; write which one was tried")
    return name


def _trial(row: FileRow) -> dict[str, Any]:
    trial: dict[str, Any] = {"condition": row.one_of("condition", CONDITIONS), "phase": "pull"}
    flags = {name: int(row.flag(name)) for name in ("better", "intervened") if row.given(name)}
    rating = row.whole("curiosity", 1, 4)
    if row.given("candy"):
        trial.update(flags, machine=_machine(row), candy=int(row.flag("candy")))
        return trial | {"curiosity": rating, "invalid": int(rating is None)}
    if rating is not None:
        raise InputError(f"{row.place}: it has a rating, but candy is empty")
    prediction = row.whole("prediction", 0, PREDICTED_TRIES)
    if prediction is not None:
        trial.update(flags, phase="predict", machine=_machine(row))
        return trial | {"prediction": prediction, "estimate": prediction / PREDICTED_TRIES}
    if row.cells.get("phase", "").lower() == "predict":
        trial.update(flags, phase="predict")
    elif row.given("machine"):
        raise InputError(f"{row.place}: a machine was tried, but candy and prediction are empty")
    return trial | {"invalid": 1}
