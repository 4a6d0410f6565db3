"""The rows of a plot: each group's score in its own colour, and people's beside them."""

from collections.abc import Mapping, Sequence

from curiogym.analysis.formats import percent
from curiogym.analysis.groups import Group
from curiogym.analysis.report.figures import AGENT_COLOURS, BASELINE_COLOUR, PEOPLE_COLOUR, Point
from curiogym.analysis.stats.intervals import Estimate

Colours = Mapping[Group, str]
MAX_ROWS = 30


def colours_of(groups: Sequence[Group]) -> Colours:
    """One colour for each agent throughout; people and baselines each share one."""
    agents = list(dict.fromkeys(group.agent for group in groups if group.kind == "agent"))
    fixed = {"people": PEOPLE_COLOUR, "baseline": BASELINE_COLOUR}
    return {
        group: fixed.get(group.kind)
        or AGENT_COLOURS[agents.index(group.agent) % len(AGENT_COLOURS)]
        for group in groups
    }


def measure_points(
    measure: str, groups: Sequence[Group], colours: Colours, limit: int = MAX_ROWS
) -> list[Point]:
    """One measure for every group, with people between the agents and the baselines."""
    groups = [group for group in groups if measure in group.measures]
    shown = groups[:limit]
    points = [_score_point(group, measure, colours) for group in shown]
    position = sum(group.kind != "baseline" for group in shown)
    points[position:position] = [
        Point(name, estimate, PEOPLE_COLOUR, f"{estimate.n} people" if estimate.n else "")
        for name, estimate in human_scores(measure, groups).items()
    ]
    if len(groups) > limit:
        rest = Estimate(note="summary.csv has them all")
        points.append(Point(f"and {len(groups) - limit:,} more", rest, BASELINE_COLOUR))
    return points


def human_scores(measure: str, groups: Sequence[Group]) -> dict[str, Estimate]:
    """The published human figures, less any whose own trials are among the groups."""
    return {
        human.group: Estimate(human.value, human.low, human.high, human.n or 0)
        for group in groups
        if measure in group.measures
        for human in group.measures[measure].human
        if human.group not in published_among(groups)
    }


def published_among(groups: Sequence[Group]) -> set[str]:
    return {group.agent_spec.name for group in groups if group.study_spec.published}


def _score_point(group: Group, measure: str, colours: Colours) -> Point:
    estimate, invalid, truncated = group.scores[measure]
    detail = f"n {estimate.n:,}" + (f" · {percent(invalid)} invalid" if invalid is not None else "")
    label = f"{group.label}, {percent(truncated)} truncated" if truncated else group.label
    label = f"{label}, {group.failed:,} failed" if group.failed else label
    return Point(label, estimate, colours[group], detail)
