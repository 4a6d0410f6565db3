"""A measure over a sweep's factors, as a figure and as a table. Nothing in them is averaged."""

from collections.abc import Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from curiogym.analysis.figures.canvas import (
    INK,
    LINE,
    WIDTH,
    Labels,
    TickRoom,
    add_legend,
    lines_in,
    lone_axes,
    new_figure,
    text_width,
    wrapped,
)
from curiogym.analysis.figures.plots import AGENT_COLOURS
from curiogym.analysis.figures.points import Colours, title_of
from curiogym.analysis.formats import heading, number
from curiogym.analysis.load.groups import Group, grouped
from curiogym.analysis.scores.paired import contenders
from curiogym.analysis.scores.pooling import AGENT
from curiogym.analysis.stats.intervals import Estimate
from curiogym.errors import InputError, unknown
from curiogym.sims.config.run_config import MODEL

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MARKERS = "os^vPX*<>h"  # diamonds are people's
MOST_LEVELS, MOST_PANELS = 30, 12
DODGE = 0.3  # of the gap between two levels, so that intervals do not hide one another


class Layout(NamedTuple):
    """Each group has a level of `x` and of `hue`, in a panel for its values of the `rest`."""

    measure: str
    groups: list[Group]
    x: str
    hue: str | None
    rest: list[str]

    def levels(self, factor: str | None) -> list[Any]:
        found = list(dict.fromkeys(level_of(group, factor) for group in self.groups))
        return sorted(found) if _are_numbers(found) else found

    @property
    def panels(self) -> dict[str, list[Group]]:
        return grouped(
            self.groups, lambda g: ", ".join(f"{own} {level_of(g, own)}" for own in self.rest)
        )

    @property
    def fits(self) -> bool:
        sizes = len(self.levels(self.x)), len(self.levels(self.hue)), len(self.panels)
        return all(map(int.__le__, sizes, (MOST_LEVELS, len(MARKERS), MOST_PANELS)))


def level_of(group: Group, factor: str | None) -> Any:
    return group.player if factor == AGENT else group.factors.get(factor or "")


def varied(groups: Sequence[Group]) -> list[str]:
    """The factors that have several levels, with `AGENT` first."""
    factors = dict.fromkeys([AGENT, *(factor for group in groups for factor in group.setting)])
    return [own for own in factors if len({level_of(group, own) for group in groups}) > 1]


def layout_of(measure: str, groups: Sequence[Group], x: str | None, hue: str | None) -> Layout:
    """Of the agents that have both factors. By default `x` has most levels, and `hue` is next."""
    played = [group for group in contenders(groups) if group.kind != "people"]
    known = dict.fromkeys([AGENT, *(factor for group in played for factor in group.factors)])
    for factor in filter(None, (x, hue)):
        if not isinstance(factor, str) or factor not in known:
            raise unknown("factor", factor, known, groups[0].study)
        played = [group for group in played if factor == AGENT or factor in group.factors]
    if not played:
        raise InputError(f"no agent played {groups[0].study} with those factors")
    if x and x == hue:
        raise InputError(f"x and hue must be different factors, and both are {x!r}")
    others = [factor for factor in varied(played) if factor not in (x, hue)]
    if MODEL in (x, hue) and len({group.agent for group in played}) == 1:
        others = [factor for factor in others if factor != AGENT]
    sizes = {own: len({level_of(g, own) for g in played}) for own in others if own != AGENT}
    x = x or max(sizes, key=sizes.__getitem__, default=AGENT)
    hue = hue or next((factor for factor in others if factor != x), None)
    return Layout(measure, played, x, hue, [own for own in others if own not in (x, hue)])


def factor_table(layout: Layout) -> pd.DataFrame:
    """A row for each level of `x` in each panel, and a column of estimates for each `hue`."""
    rows: dict[tuple[Any, ...], dict[str, Estimate]] = {}
    hues = layout.levels(layout.hue)
    names = {hue: _name(layout, hue) for hue in hues}
    for groups in layout.panels.values():
        by_level = grouped(groups, lambda group: level_of(group, layout.x))
        for group in (group for x in layout.levels(layout.x) for group in by_level.get(x, ())):
            key = tuple(str(level_of(group, factor)) for factor in (*layout.rest, layout.x))
            row = rows.setdefault(key, dict.fromkeys(names.values(), Estimate()))
            row[names[level_of(group, layout.hue)]] = group.scores[layout.measure].estimate
    cells = [[*key, *row.values()] for key, row in rows.items()]
    return pd.DataFrame(cells, columns=[*layout.rest, layout.x, *names.values()])


def factor_figure(layout: Layout, colours: Colours) -> "Figure":
    if not layout.fits:
        raise InputError(
            f"a figure takes up to {MOST_LEVELS} levels of x, {len(MARKERS)} of hue, and "
            f"{MOST_PANELS} panels for the other factors; `table` has no limit"
        )
    first, panels = layout.groups[0], layout.panels
    title = title_of(first, layout.measure)
    labels = Labels(title, heading(layout.x), title.partition(": ")[2].capitalize())
    ticks, is_turned = _ticks(layout)
    below = max(map(text_width, ticks)) if is_turned else LINE * max(map(lines_in, ticks))
    if len(panels) == 1:
        figure, axes = lone_axes(labels, 130, TickRoom(38, 6, below))
        grid = [axes]
    else:
        rows = -(-len(panels) // 2)
        figure = new_figure(2 * WIDTH, (160 + below) * rows + 20, "constrained")
        figure.suptitle(wrapped(title, 2 * WIDTH - 100), weight="bold")
        grid = []
        for place, name in enumerate(panels, 1):
            texts = map(wrapped, (name, labels.x, labels.y), (WIDTH - 90, WIDTH - 90, 100))
            named = dict(zip(("title", "xlabel", "ylabel"), texts, strict=True))
            grid.append(figure.add_subplot(rows, 2, place, sharey=next(iter(grid), None), **named))
    entries: dict[str, Any] = {}
    for axes, groups in zip(grid, panels.values(), strict=True):
        axes.set_xticks(range(len(ticks)), ticks, rotation=90 * is_turned)
        entries |= _draw(axes, layout, groups, colours)
    if entries:
        add_legend(figure, list(entries.items()), min(len(panels), 2))
    return figure


def _draw(axes: "Axes", layout: Layout, groups: Sequence[Group], colours: Colours) -> Any:
    """Levels are evenly spaced, and joined only if they are numbers. It gives the legend."""
    levels, hues = layout.levels(layout.x), layout.levels(layout.hue)
    shifts = np.linspace(-DODGE / 2, DODGE / 2, len(hues) + 2)[1:-1]
    entries, by_hue = dict[str, Any](), grouped(groups, lambda group: level_of(group, layout.hue))
    for hue, shift, marker, colour in zip(hues, shifts, MARKERS, cycle(AGENT_COLOURS)):
        own = sorted(by_hue.get(hue, ()), key=lambda g: levels.index(level_of(g, layout.x)))
        if not own:
            continue
        if layout.hue in (AGENT, MODEL, None) and len({colours[group] for group in own}) == 1:
            colour = colours[own[0]]
        xs = [levels.index(level_of(group, layout.x)) + shift for group in own]
        scores = [group.scores[layout.measure].estimate.numbers[:3] for group in own]
        values, lows, highs = np.array(scores, float).T
        axes.vlines(xs, lows, highs, color=colour)
        style = marker + "-" * _are_numbers(levels)
        (line,) = axes.plot(xs, values, style, color=colour, ms=4.5, lw=1, label=_name(layout, hue))
        entries |= {_name(layout, hue): line} if layout.hue else {}
    chances = {group.measures[layout.measure].chance for group in groups}
    if len(chances) == 1 and (chance := chances.pop()) is not None:
        entries[f"chance {number(chance)}"] = axes.axhline(chance, color=INK, ls="--", lw=0.8)
    axes.set_xlim(-0.5, len(levels) - 0.5)
    axes.grid(axis="y")
    return entries


def _ticks(layout: Layout) -> tuple[list[str], bool]:
    """The levels' names, and whether they must be turned to fit."""
    names = list(map(str, layout.levels(layout.x)))
    room = (WIDTH - 90) / len(names) - 4
    is_turned = any(text_width(word) > room for name in names for word in name.split())
    return [wrapped(name, 110 if is_turned else room) for name in names], is_turned


def _name(layout: Layout, hue: Any) -> str:
    if layout.hue is None:
        return layout.measure
    return str(hue) if layout.hue in (AGENT, MODEL) else f"{layout.hue} {hue}"


def _are_numbers(levels: Sequence[Any]) -> bool:
    return all(type(level) in (int, float) for level in levels)
