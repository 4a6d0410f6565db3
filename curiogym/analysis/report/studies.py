"""A study's section of the report, built from the measures that it declared."""

from collections.abc import Mapping, Sequence

import pandas as pd

from curiogym.analysis.formats import counted, interval, number, percent
from curiogym.analysis.groups import Group
from curiogym.analysis.intervals import Estimate
from curiogym.analysis.report.blocks import Figure, Part, Section, Table
from curiogym.analysis.report.figures import (
    AGENT_COLOURS,
    BASELINE_COLOUR,
    PEOPLE_COLOUR,
    Point,
    interval_plot,
)
from curiogym.envs.measure import Measure

Colours = Mapping[Group, str]


def colours_of(groups: Sequence[Group]) -> Colours:
    """One colour for each agent throughout; people and baselines each share one."""
    agents = list(dict.fromkeys(group.agent for group in groups if group.kind == "agent"))
    fixed = {"people": PEOPLE_COLOUR, "baseline": BASELINE_COLOUR}
    return {
        group: fixed.get(group.kind)
        or AGENT_COLOURS[agents.index(group.agent) % len(AGENT_COLOURS)]
        for group in groups
    }


def study_section(groups: Sequence[Group], colours: Colours) -> Section:
    study = groups[0].study
    measures = {name: each for group in groups for name, each in group.measures.items()}
    figures = {name: measure_figure(each, groups, colours) for name, each in measures.items()}
    sources = {human.source: None for each in measures.values() for human in each.human}
    text = _notes(groups) + [f"Human figures: {source}." for source in sources]
    parts = [Part(text=text, figures=[figures[n] for n, each in measures.items() if each.headline])]
    if others := [figures[name] for name, each in measures.items() if not each.headline]:
        parts.append(Part(f"{counted(len(others), 'more measure')}", figures=others, folded=True))
    table = Table(f"{study}-measures", "Every measure", _score_table(groups, list(measures)))
    parts.append(
        Part("As a table, with the reason for anything missing", tables=[table], folded=True)
    )
    title = study.replace("-", " ").capitalize()
    return Section(study, title, groups[0].design["about"], parts)


def measure_figure(measure: Measure, groups: Sequence[Group], colours: Colours) -> Figure:
    """One measure for every group, with people between the agents and the baselines."""
    groups = [group for group in groups if measure.name in group.measures]
    points = [score_point(group, measure.name, colours) for group in groups]
    position = sum(group.kind != "baseline" for group in groups)
    points[position:position] = human_points(measure.name, groups)
    svg = interval_plot(f"{measure.name}: {measure.about}", points, measure.bounds)
    return Figure(f"{groups[0].study}-{measure.name}", measure.name, svg, measure.about)


def score_point(group: Group, measure: str, colours: Colours) -> Point:
    estimate, invalid, truncated = group.scores[measure]
    detail = f"n {estimate.n:,}" + (f" · {percent(invalid)} invalid" if invalid is not None else "")
    label = f"{group.label}, {percent(truncated)} truncated" if truncated else group.label
    return Point(label, estimate, colours[group], detail)


def human_points(measure: str, groups: Sequence[Group]) -> list[Point]:
    """The published human figures, less any whose own trials are among the groups."""
    present = {group.player["name"] for group in groups if group.design.get("published")}
    humans = {human.group: human for group in groups for human in group.measures[measure].human}
    return [
        Point(
            name,
            Estimate(each.value, each.low, each.high),
            PEOPLE_COLOUR,
            f"{each.n} people" if each.n else "",
        )
        for name, each in humans.items()
        if name not in present
    ]


def _notes(groups: Sequence[Group]) -> list[str]:
    """The study's own notes, each with whom it holds for unless that is everyone."""
    holders: dict[str, list[str]] = {}
    for group in groups:
        notes = list(group.design["notes"])
        if group.tasks < group.design["task_count"]:
            notes.append(
                f"Only the first {group.tasks} of {group.design['task_count']} tasks were set."
            )
        if group.missing:
            notes.append(
                "Some episodes have not been played, so scores rest on fewer than planned."
            )
        for note in notes:
            holders.setdefault(note, []).append(group.label)
    notes = [
        note if len(labels) == len(groups) else f"For {'; '.join(labels)}: {note}"
        for note, labels in holders.items()
    ]
    differing = [
        option
        for option in groups[0].design["options"]
        if not all(option in group.factors for group in groups)
        and len({str(group.design["options"].get(option)) for group in groups}) > 1
    ]
    if differing:
        notes.append(f"These groups differ in {', '.join(differing)}: see the method.")
    return notes


def _score_table(groups: Sequence[Group], measures: list[str]) -> pd.DataFrame:
    rows = [
        {
            "measure": name,
            "agent": group.label,
            "value": number(score.estimate.value),
            "95% interval": interval(score.estimate),
            "n": score.estimate.n,
            "invalid": percent(score.invalid_rate),
            "truncated": percent(score.truncated_rate),
            "note": score.estimate.note,
        }
        for name in measures
        for group in groups
        if (score := group.scores.get(name))
    ]
    return pd.DataFrame(rows)
