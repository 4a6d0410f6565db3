"""A study's section of the report, built from the measures that it declared."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from curiogym.analysis.figures.canvas import Labels
from curiogym.analysis.figures.factors import factor_figure, factor_table, layout_of, varied
from curiogym.analysis.figures.plots import heat_map
from curiogym.analysis.figures.points import MAX_ROWS, Colours, measure_figure, title_of
from curiogym.analysis.formats import counted, heading, interval, listed, number, percent
from curiogym.analysis.load.groups import Group
from curiogym.analysis.load.people.published import human_scores
from curiogym.analysis.report.blocks import Figure, Part, ReportSection, Table
from curiogym.analysis.results import Results
from curiogym.analysis.scores.beside_people import in_words, people_on, sides_of
from curiogym.analysis.scores.paired import contenders, unswept_differences
from curiogym.analysis.scores.pooling import AGENT
from curiogym.analysis.stats.intervals import Estimate
from curiogym.envs.core.measure import Measure
from curiogym.envs.core.study import SUBJECT

MAX_TABLE_ROWS = 600
MAX_DESCRIBED, MOST_UNFOLDED = 3, 12


def study_section(groups: Sequence[Group], results: Results, colours: Colours) -> ReportSection:
    study = groups[0].study
    declared = {name: measure for group in groups for name, measure in group.measures.items()}
    measures = dict(sorted(declared.items(), key=lambda pair: not pair[1].primary))
    sources = {human.source: None for measure in measures.values() for human in measure.human}
    text = [*_in_words(groups), *_notes(groups), *(f"Human figures: {s}." for s in sources)]
    figures = [
        _figure(m.name, groups, colours) for m in measures.values() if m.headline or m.primary
    ]
    parts = [Part(text=text, figures=list(filter(None, figures)))]
    parts[:0] = [] if results.is_audit else _over_factors(groups, colours)
    parts += _beside_people(groups, measures)
    meanings = pd.DataFrame({"measure": name, "meaning": m.about} for name, m in measures.items())
    scores = _score_table(groups, list(declared))
    caption = "n counts the trials that a score rests on."
    caption += " summary.csv has the other rows." * (len(scores) > MAX_TABLE_ROWS)
    tables = [
        Table(f"{study}-meanings", "What each measure means", meanings),
        Table(f"{study}-measures", "Every measure", scores.head(MAX_TABLE_ROWS), caption),
    ]
    title = f"All {counted(len(measures), 'measure')}, with the reason for anything missing"
    parts.append(Part(title, tables=tables, folded=True))
    if len(differences := _differences(study, results)):
        caption = "On the tasks and seeds that both have, and not corrected for their number."
        table = Table(f"{study}-differences", "Differences", differences, caption)
        parts.append(Part("Differences between agents and conditions", tables=[table], folded=True))
    parts += _cross_play(groups)
    parts += groups[0].analysis.section([g for g in groups if g.seat == SUBJECT], results.is_audit)
    return ReportSection(study, heading(study), groups[0].study_spec.about, parts)


def _figure(name: str, groups: Sequence[Group], colours: Colours) -> Figure | None:
    having = [group for group in groups if name in group.measures]
    shown = having[:MAX_ROWS]
    if all(group.scores[name].estimate.value is None for group in shown):
        return None
    caption = f"The first {len(shown)} of {len(having):,} rows." * (len(shown) < len(having))
    return Figure(f"{groups[0].study}-{name}", measure_figure(name, shown, colours), caption)


def _over_factors(groups: Sequence[Group], colours: Colours) -> list[Part]:
    """In a sweep, each primary measure over the factors."""
    parts, played = [], [group for group in contenders(groups) if group.kind != "people"]
    for name in dict.fromkeys(group.primary.name for group in played if group.primary):
        having = [group for group in played if group.primary and group.primary.name == name]
        if not {*varied(having)} - {AGENT}:
            continue
        layout = layout_of(name, having, None, None)
        file = f"{groups[0].study}-{name}-over-factors"
        title = f"{title_of(having[0], name)}, by {listed(filter(None, [layout.x, layout.hue]))}"
        rows = factor_table(layout).iloc[:MAX_TABLE_ROWS, :MAX_ROWS]
        figures = [Figure(file, factor_figure(layout, colours))] if layout.fits else []
        parts.append(
            Part(figures=figures, tables=[Table(file, title, rows, "With 95% intervals.")])
        )
    return parts


def _beside_people(groups: Sequence[Group], measures: Mapping[str, Measure]) -> list[Part]:
    """On each measure that has a figure. The scorecard has only the primary one."""
    people = [group for group in groups if group.kind == "people"]
    agents = [group for group in contenders(groups) if group.kind != "people"]
    rows = [
        {"measure": name, "agent": group.label, "score": group.scores[name].estimate}
        | {"it is": in_words(sides)}
        for name, measure in measures.items()
        for group in agents[:MAX_ROWS]
        if (measure.headline or measure.primary) and name in group.measures
        if (sides := sides_of(group, name, people_on(group.measures[name], [group], people)))
    ]
    caption = "By the 95% interval of each difference, not corrected for their number."
    table = Table(f"{groups[0].study}-people", "Beside people", pd.DataFrame(rows), caption)
    return [Part(table.title, tables=[table], folded=len(rows) > MOST_UNFOLDED)] * bool(rows)


def _in_words(groups: Sequence[Group]) -> Iterator[str]:
    """Where few played, what each did."""
    played = contenders(groups)
    for group in played if len(played) <= MAX_DESCRIBED else ():
        values = ((m, group.scores[name].estimate.value) for name, m in group.measures.items())
        if did := [_phrase(m, value) for m, value in values if m.phrase and value is not None]:
            yield f"{group.label} {'rated itself ' * group.study_spec.is_self_report}{listed(did)}."


def _phrase(measure: Measure, value: float) -> str:
    return measure.phrase.replace("{value}", number(value, 1)).replace("{percent}", percent(value))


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
        scores["a heuristic"] = measure.heuristic
        said = [f"{who} scores {number(v)}" for who, v in scores.items() if v is not None]
        name = f"the primary measure, {measure.name}" if measure.primary else measure.name
        yield f"On {name}, {listed(said)}."
    if (primary := group.primary) and (bound := primary.worst_case) and bound.name in group.scores:
        own, worst = (group.scores[measure.name].estimate for measure in (primary, bound))
        if worst.value is not None and (worst.value, worst.n) != (own.value, own.n):
            yield (
                "Skipping hard trials can raise a score. With each trial that has no readable "
                f"answer counted at its worst, the primary measure is {number(worst.value)} "
                f"{interval(worst)}."
            )
    rules = {"shortcut": group.study_spec.shortcuts, "heuristic": group.study_spec.heuristics}
    for kind, named in rules.items() if declared else ():
        for name, does in list(named.items())[:1]:
            yield f"The {kind} is “{name}”. {does}"


def _some(labels: list[str]) -> str:
    more = f" and {len(labels) - 6:,} more" if len(labels) > 6 else ""
    return "; ".join(labels[:6]) + more


def _score_table(groups: Sequence[Group], measures: list[str]) -> pd.DataFrame:
    rows = []
    for name in measures:
        for group in (group for group in groups if name in group.scores):
            estimate, *rates = group.scores[name]
            rows.append(
                [name, group.label, estimate, estimate.n, *map(percent, rates), group.failed]
            )
        for people, estimate in human_scores(name, groups).items():
            rows.append([name, f"people: {people}", estimate, *[None] * 4])
    columns = ["measure", "agent", "value", "n", "invalid", "truncated", "failed episodes"]
    return pd.DataFrame(rows, columns=columns, dtype=object)


def _cross_play(groups: Sequence[Group]) -> list[Part]:
    """Where a seat's agent was swept: every subject against every partner."""
    subjects = [group for group in groups if group.seat == SUBJECT]
    seats = dict.fromkeys(s for g in subjects for s in g.study_spec.partners if s in g.factors)
    return [_matrices([g for g in subjects if seat in g.factors], seat) for seat in seats]


def _matrices(groups: Sequence[Group], seat: str) -> Part:
    part = Part(f"Each subject with each {seat}")
    is_paid = any(group.episodes["reward"].any() for group in groups)
    for name, measure in groups[0].measures.items():
        if not (measure.headline or (measure.per == "episode" and is_paid)):
            continue
        rows: dict[str, dict[str, object]] = {}
        for group in (group for group in groups if name in group.scores):
            row = rows.setdefault(group.label_without(seat), {})
            row[str(group.factors[seat])] = group.scores[name].estimate
        matrix = pd.DataFrame.from_dict(rows, orient="index").iloc[:MAX_ROWS, :MAX_ROWS]
        values = matrix.map(lambda cell: getattr(cell, "value", None)).astype(float)
        file = f"{groups[0].study}-{name}-by-{seat}"
        caption = f"The subject's, with a column for each {seat}."
        if values.notna().any(axis=None):
            labels = Labels(heading(name), heading(seat), "Subject")
            drawing = heat_map(labels, values, 2, float(values.abs().max(axis=None)) or 1)
            part.figures.append(Figure(f"{file}-matrix", drawing, f"{measure.about}. {caption}"))
        named = matrix.rename_axis(f"subject \\ {seat}").reset_index()
        part.tables.append(Table(file, name, named, caption))
    return part
