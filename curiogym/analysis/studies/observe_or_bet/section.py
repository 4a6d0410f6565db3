"""Observe-or-bet in the report: when each player looks, and what each seat of a team got."""

from collections.abc import Sequence

import pandas as pd

from curiogym.analysis.figures.canvas import INK, Labels
from curiogym.analysis.figures.plots import MAX_LINES, PEOPLE_COLOUR, line_plot
from curiogym.analysis.figures.points import MAX_ROWS, colours_of
from curiogym.analysis.load.groups import Group, grouped
from curiogym.analysis.load.people.published import published_name
from curiogym.analysis.report.blocks import Figure, Part, Table
from curiogym.analysis.scores.paired import contenders
from curiogym.envs import observe_or_bet
from curiogym.envs.core.published import published_groups
from curiogym.envs.observe_or_bet.optimum import optimum
from curiogym.envs.observe_or_bet.rules import BIAS, TURNS

MAX_PANELS = 6


def look_curve(group: Group) -> pd.Series:
    """The share of looks in each turn, from 1, of the games in which the colour was not told."""
    columns = ["trial", "told", "looked"]
    trials = group.stored.table(columns).reindex(columns=columns)
    untold = trials[trials["told"] == 0]
    return untold["looked"].groupby(untold["trial"] + 1).mean()


def looking_part(groups: Sequence[Group]) -> Part:
    figures: list[Figure] = []
    colours = {group.label: own for group, own in colours_of(groups[0].peers).items()}
    colours["optimum"] = INK
    for rules, own in list(grouped(contenders(groups), _rules).items())[:MAX_PANELS]:
        turns = range(1, rules[0] + 1)
        lines = {"optimum": pd.Series(optimum(*rules).look_chances, turns)}
        if rules == (TURNS, BIAS, 1):
            name, people = next(iter(published_groups(observe_or_bet.__name__).items()))
            lines[published_name(name, groups)] = pd.Series(people["look_curve"], turns)
            colours[published_name(name, groups)] = PEOPLE_COLOUR
        lines |= {group.label: look_curve(group) for group in own[: MAX_LINES - len(lines)]}
        title = "When it looks: {} turns, bias {:g}, {} at the table".format(*rules)
        labels = Labels(title, "Turn", "Chance of looking")
        drawing = line_plot(labels, pd.DataFrame(lines), (0, 1), colours)
        name = f"{groups[0].study}-looks-by-turn{f'-{len(figures) + 1}' * bool(figures)}"
        caption = (
            "In the games in which the usual colour was not told. The optimum is the best play."
        )
        figures.append(Figure(name, drawing, caption))
    return Part(figures=figures)


def team_parts(groups: Sequence[Group]) -> list[Part]:
    rows = [
        {
            "table of": group.label,
            "seat": seated.seat,
            "agent": seated.agent_spec.name,
            "points": seated.scores["points"].estimate,
            "share of the looks": seated.scores["look_share"].estimate,
            "team's optimum for each": optimum(*_rules(group)).points,
        }
        for group in groups[:MAX_ROWS]
        for seated in group.peers
        if seated.cell is group.cell and "look_share" in seated.scores
    ]
    caption = (
        "A look helps everyone, and costs only the looker. There are no human figures for this."
    )
    table = Table(f"{groups[0].study}-seats", "Each seat", pd.DataFrame(rows), caption)
    return [Part("Looking as a public good", tables=[table])] if rows else []


def _rules(group: Group) -> tuple[int, float, int]:
    options = group.study_spec.options
    return options["turns"], options["bias"], options["players"]
