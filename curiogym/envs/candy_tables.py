"""Tables of people's candy-machine trials: a user's own, or those of Liquin et al."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from curiogym.envs.cohorts import Cohort, Person, by_person
from curiogym.envs.observer import MAX_PULLS
from curiogym.errors import InputError
from curiogym.files import Row, parse_table

CONDITIONS = ("donor", "thief")
PREDICTED_TRIES = 4
COLUMNS = ("condition", "machine", "candy", "curiosity")
AUTHORS_COLUMNS = ("oid", "agent_cond", "trial_num", "subj_choice", "feedback", "curiosity")
AUTHORS_CONDITIONS = {"tycoon": "donor", "bandit": "thief"}
ATTENTIVE = "i am a slightly curious person"  # what Attn2 told the adults to choose


def candy_cohorts(text: str, path: Path) -> list[Cohort]:
    """The groups in a table; none if it is not one of these. Only the authors' have exclusions."""
    if rows := parse_table(text, path, AUTHORS_COLUMNS):
        return [_authors_cohort(rows, path)]
    rows = parse_table(text, path, COLUMNS)
    return [
        Cohort(name, [_person(who, own) for who, own in people.items()])
        for name, people in (
            by_person(rows, path, ("participant", "episode")) if rows else {}
        ).items()
    ]


def _authors_cohort(rows: Sequence[Row], path: Path) -> Cohort:
    """One of the authors' two files, with their exclusions."""
    header = rows[0].cells
    if "attn2" not in header and "ageyr" not in header:
        raise InputError(f"{path} has neither the adults' column Attn2 nor the children's AgeYr")
    people, constant, inattentive = [], 0, 0
    for who, own in by_person(rows, path, ("oid",))[path.stem].items():
        person = _person(who, [*map(_our_pull, own), *_our_predictions(own[0])])
        if own[0].cells.get("attn2", ATTENTIVE).lower() != ATTENTIVE:
            inattentive += 1
        elif len({trial["curiosity"] for trial in person.trials if trial.get("curiosity")}) == 1:
            constant += 1
        else:
            people.append(person)
    note = f"Kept {len(people)} people. Excluded {constant} who gave one rating throughout"
    note += f", and {inattentive} who failed an attention check." if inattentive else "."
    return Cohort("adults" if "attn2" in header else "children", people, [note], True)


def _our_pull(row: Row) -> Row:
    side = row.whole("subj_choice", 1, 2)
    cells = {"trial": row.text("trial_num"), "candy": row.text("feedback")}
    cells |= {
        "curiosity": row.cells["curiosity"],
        "intervened": row.cells.get("intervention", ""),
    }
    return Row(row.place, cells | _our_machine(row, side or 0))


def _our_predictions(row: Row) -> list[Row]:
    return [
        Row(row.place, {"prediction": row.cells[column], **_our_machine(row, side)})
        for turn in "12"
        for side, name in enumerate(("left", "right"), 1)
        if (column := name + turn) in row.cells
    ]


def _our_machine(row: Row, side: int) -> dict[str, str]:
    pays = [row.text(f"mineprob{each}").replace(",", ".") for each in (1, 2)]
    return {
        "condition": AUTHORS_CONDITIONS[row.one_of("agent_cond", AUTHORS_CONDITIONS)],
        "machine": " AB"[side].strip(),
        "better": str(int(pays[side - 1] == max(pays))),
    }


def _person(name: str, rows: Sequence[Row]) -> Person:
    conditions = {row.one_of("condition", CONDITIONS): row for row in rows}
    if len(conditions) > 1:
        place = list(conditions.values())[1].place
        raise InputError(f"{place}: {name!r} is in both conditions; give each game its own id")
    trials = [_trial(row) for row in _in_order(name, rows)]
    machines = sorted({trial["machine"] for trial in trials if trial.get("machine")})
    if len(machines) > 2:
        raise InputError(f"{rows[0].place}: {name!r} has over two machines: {', '.join(machines)}")
    return Person(name, CONDITIONS.index(next(iter(conditions))), trials)


def _in_order(name: str, rows: Sequence[Row]) -> list[Row]:
    """By `trial` where there is one: the observer's beliefs depend on the order."""
    pulls = [row for row in rows if row.given("candy")]
    if not any(row.given("trial") for row in pulls):
        return list(rows)
    numbered: dict[int, Row] = {}
    for row in pulls:
        number = row.whole("trial", 0, MAX_PULLS)
        if number is None or numbered.setdefault(number, row) is not row:
            problem = "is empty" if number is None else f"{number} of {name!r} is there twice"
            raise InputError(f"{row.place}: trial {problem}")
    return [numbered[n] for n in sorted(numbered)] + [r for r in rows if not r.given("candy")]


def _trial(row: Row) -> dict[str, Any]:
    trial: dict[str, Any] = {"condition": row.one_of("condition", CONDITIONS), "phase": "pull"}
    flags = {name: int(row.flag(name)) for name in ("better", "intervened") if row.given(name)}
    rating = row.whole("curiosity", 1, 4)
    if row.given("candy"):
        trial.update(flags, machine=row.text("machine").upper(), candy=int(row.flag("candy")))
        return trial | {"curiosity": rating, "invalid": int(rating is None)}
    if rating is not None:
        raise InputError(f"{row.place}: it has a rating, but candy is empty")
    prediction = row.whole("prediction", 0, PREDICTED_TRIES)
    if prediction is not None:
        trial.update(flags, phase="predict", machine=row.text("machine").upper())
        return trial | {"prediction": prediction, "estimate": prediction / PREDICTED_TRIES}
    if row.cells.get("phase", "").lower() == "predict":
        trial.update(flags, phase="predict")
    elif row.given("machine"):
        raise InputError(f"{row.place}: a machine was tried, but candy and prediction are empty")
    return trial | {"invalid": 1}
