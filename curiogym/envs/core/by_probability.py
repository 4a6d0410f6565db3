"""A trial's expected value under a reply's label probabilities, which has no sampling noise."""

from collections.abc import Mapping, Sequence

from curiogym.envs.core.measure import Measure
from curiogym.envs.core.script import Answers, Row, ScriptRun
from curiogym.envs.core.study import SUBJECT, Study


def expected_columns(
    study: Study, task: int, seed: int, history: Sequence[Answers], chances: Mapping[str, float]
) -> Row:
    """For the trial that the next answer ends. The script is played again with each label."""
    measures = [measure for measure in study.measures() if measure.by_probability]
    total = sum(chances.values())
    if not measures or not total > 0:
        return {}
    rows = {
        label: _trial_after(study, task, seed, [*history, {SUBJECT: label}]) for label in chances
    }
    return {
        measure.expected_column: sum(chances[x] * _value(measure, rows[x]) for x in rows) / total
        for measure in measures
        if _is_defined(measure, list(rows.values()))
    }


def _trial_after(study: Study, task: int, seed: int, history: Sequence[Answers]) -> Row:
    run = ScriptRun(study, task, seed)
    for answers in history:
        run.answer(answers)
    return next((row for row in run.round.trials if row.get("seat", SUBJECT) == SUBJECT), {})


def _is_defined(measure: Measure, rows: Sequence[Row]) -> bool:
    """Every label must give the trial a value, and none may decide whether it counts."""
    fixed = set(measure.columns) - {measure.column}
    return all(
        measure.column in row and all(row.get(name) == rows[0].get(name) for name in fixed)
        for row in rows
    )


def _value(measure: Measure, row: Row) -> float:
    value = row[measure.column]
    return float(value if measure.equals is None else value == measure.equals)
