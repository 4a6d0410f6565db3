"""A study's section of the report, built from the measures that it declared."""

from collections.abc import Iterator, Sequence

import pandas as pd

from curiogym.analysis.formats import counted, interval, number, percent
from curiogym.analysis.groups import Group
from curiogym.analysis.paired import unswept_differences
from curiogym.analysis.report.blocks import Figure, Part, Section, Table
from curiogym.analysis.report.cross_play import cross_play_parts
from curiogym.analysis.report.figures import interval_plot
from curiogym.analysis.report.points import Colours, measure_points
from curiogym.analysis.results import Results
from curiogym.analysis.stats.intervals import Estimate
from curiogym.envs.core.measure import Measure
from curiogym.envs.core.study import SUBJECT

MAX_TABLE_ROWS = 2_000


def study_section(groups: Sequence[Group], results: Results, colours: Colours) -> Section:
    study = groups[0].study
    measures = {name: measure for group in groups for name, measure in group.measures.items()}
    figures = {name: _figure(measure, groups, colours) for name, measure in measures.items()}
    sources = {human.source: None for measure in measures.values() for human in measure.human}
    text = _notes(groups) + [f"Human figures: {source}." for source in sources]
    parts = [
        Part(text=text, figures=[figures[n] for n, measure in measures.items() if measure.headline])
    ]
    if others := [figures[name] for name, measure in measures.items() if not measure.headline]:
        parts.append(Part(f"{counted(len(others), 'more measure')}", figures=others, folded=True))
    scores = _score_table(groups, list(measures))
    caption = "summary.csv has the rest." if len(scores) > MAX_TABLE_ROWS else ""
    table = Table(f"{study}-measures", "Every measure", scores.head(MAX_TABLE_ROWS), caption)
    parts.append(
        Part("As a table, with the reason for anything missing", tables=[table], folded=True)
    )
    if len(differences := _differences(study, results)):
        caption = "On the tasks and seeds that both have, and not corrected for their number."
        table = Table(f"{study}-differences", "Differences", differences, caption)
        parts.append(Part("Differences between agents and conditions", tables=[table], folded=True))
    parts += cross_play_parts(groups)
    parts += groups[0].analysis.section([g for g in groups if g.seat == SUBJECT], results.is_audit)
    title = study.replace("-", " ").capitalize()
    return Section(study, title, groups[0].study_spec.about, parts)


def _figure(measure: Measure, groups: Sequence[Group], colours: Colours) -> Figure:
    points = measure_points(measure.name, groups, colours)
    plot = interval_plot(f"{measure.name}: {measure.about}", points, measure.range)
    return Figure(f"{groups[0].study}-{measure.name}", measure.name, [plot], measure.about)


def _differences(study: str, results: Results) -> pd.DataFrame:
    own = results.differences[results.differences["study"] == study].head(MAX_TABLE_ROWS)
    return pd.DataFrame(
        {"measure": row.measure, "agent": row.agent, "minus": row.minus}
        | {"difference": Estimate(row.value, row.low, row.high, note=row.note)}
        for row in own.astype(object).where(own.notna(), None).itertuples()
    )


def _notes(groups: Sequence[Group]) -> list[str]:
    """The study's own notes, each with whom it holds for unless that is everyone."""
    holders: dict[str, list[str]] = {}
    for group in groups:
        notes = [*_yardsticks(group), *group.study_spec.notes]
        if group.cell.tasks < group.study_spec.task_count:
            tasks = f"{group.cell.tasks} of {group.study_spec.task_count} tasks"
            notes.append(f"Only the first {tasks} were set.")
        if group.failed:
            notes.append(f"{counted(group.failed, 'episode')} failed, and no score has them.")
        if group.missing > group.failed:
            notes.append(
                "Some episodes have not been played, so scores rest on fewer than planned."
            )
        for note in notes:
            holders.setdefault(note, []).append(group.label)
    notes = [
        note if len(labels) == len(groups) else f"For {_some(labels)}: {note}"
        for note, labels in holders.items()
    ]
    if differing := unswept_differences(groups):
        notes.append(f"These groups differ in {', '.join(differing)}: see the method.")
    return notes


def _yardsticks(group: Group) -> Iterator[str]:
    """What chance and the strongest shortcut score, on the primary measure first."""
    declared = [m for m in group.measures.values() if m.primary or (m.headline and m.shortcut)]
    for measure in sorted(declared, key=lambda measure: not measure.primary):
        scores = {"chance": measure.chance, "a shortcut": measure.shortcut}
        said = [f"{who} scores {number(v)}" for who, v in scores.items() if v is not None]
        name = f"the primary measure, {measure.name}" if measure.primary else measure.name
        yield f"On {name}, {' and '.join(said)}."
    for name, (worst, invalid, truncated) in group.scores.items():
        if group.measures[name].at_worst and (invalid or truncated) and worst.value is not None:
            yield (
                "Skipping hard trials can raise a score. With each unreadable or cut-off trial "
                f"counted at its worst, the primary measure is {number(worst.value)} "
                f"{interval(worst)}."
            )
    if declared and (shortcuts := group.study_spec.shortcuts):
        name, does = next(iter(shortcuts.items()))
        yield f"The shortcut is “{name}”. {does}"


def _some(labels: list[str]) -> str:
    more = f" and {len(labels) - 6:,} more" if len(labels) > 6 else ""
    return "; ".join(labels[:6]) + more


def _score_table(groups: Sequence[Group], measures: list[str]) -> pd.DataFrame:
    rows = [
        {
            "measure": name,
            "agent": group.label,
            "value": score.estimate,
            "n": score.estimate.n,
            "invalid": percent(score.invalid_rate),
            "truncated": percent(score.truncated_rate),
            "failed episodes": group.failed,
        }
        for name in measures
        for group in groups
        if (score := group.scores.get(name))
    ]
    return pd.DataFrame(rows)
