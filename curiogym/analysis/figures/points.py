"""The figure of one measure: each group's score in its own colour, and people's beside them."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from curiogym.analysis.figures.canvas import Labels
from curiogym.analysis.figures.plots import (
    AGENT_COLOURS,
    BASELINE_COLOUR,
    PEOPLE_COLOUR,
    Point,
    interval_plot,
)
from curiogym.analysis.formats import heading
from curiogym.analysis.load.groups import Group
from curiogym.analysis.load.people.published import human_scores
from curiogym.analysis.scores.verdicts import fault_texts, faults

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Colours = Mapping[Group, str]
MAX_ROWS = 30


def colours_of(groups: Sequence[Group]) -> Colours:
    """One colour for each agent throughout; people and baselines each share one."""
    agents = list(dict.fromkeys(group.player for group in groups if group.kind == "agent"))
    fixed = {"people": PEOPLE_COLOUR, "baseline": BASELINE_COLOUR}
    return {
        group: fixed.get(group.kind)
        or AGENT_COLOURS[agents.index(group.player) % len(AGENT_COLOURS)]
        for group in groups
    }


def title_of(group: Group, name: str) -> str:
    return f"{heading(group.study)}: {group.measures[name].title or name.replace('_', ' ')}"


def measure_figure(name: str, groups: Sequence[Group], colours: Colours) -> "Figure":
    """A row for each of the groups, which all have this measure. People precede the baselines."""
    agents = list(dict.fromkeys(group.player for group in groups))
    groups = sorted(groups, key=lambda group: agents.index(group.player))
    measures = [group.measures[name] for group in groups]
    points = [
        Point(
            ", ".join([group.label, *fault_texts(faults([group], measure)).values()]),
            group.scores[name].estimate,
            colours[group],
        )
        for group, measure in zip(groups, measures, strict=True)
    ]
    position = sum(group.kind != "baseline" for group in groups)
    points[position:position] = [
        Point(who, estimate, PEOPLE_COLOUR) for who, estimate in human_scores(name, groups).items()
    ]
    declared = {level: {getattr(m, level) for m in measures} for level in ("chance", "shortcut")}
    levels = {k: own.pop() for k, own in declared.items() if len(own) == 1 and None not in own}
    labels = Labels(title_of(groups[0], name), measures[0].about or heading(name), "Who played")
    return interval_plot(labels, points, measures[0].range, levels)
