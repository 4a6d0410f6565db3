"""The kinds of plot: scores with their intervals, a grid of numbers, and lines."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, cycle
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from curiogym.analysis.figures.canvas import (
    FAINT,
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
from curiogym.analysis.formats import number, value_of
from curiogym.analysis.stats.intervals import Estimate
from curiogym.envs.core.measure import Bounds

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

AGENT_COLOURS = ("#1f63c6", "#0b8a6b", "#8b3fb8", "#c22f62", "#0e7f9e", "#6b7a00")
PEOPLE_COLOUR, BASELINE_COLOUR = "#c95f00", "#7a8492"
MAX_LINES = len(AGENT_COLOURS)
NAME_WIDTH = 104  # points


class Point(NamedTuple):
    """One row of a plot."""

    label: str
    estimate: Estimate
    colour: str


def interval_plot(
    labels: Labels,
    points: Sequence[Point],
    bounds: Bounds = None,
    levels: Mapping[str, float] | None = None,
) -> "Figure":
    """A row for each point, with its dot and interval. Each of the `levels` is an upright line."""
    from matplotlib.transforms import offset_copy

    names = [wrapped(point.label, NAME_WIDTH, 5) for point in points]
    heights = [LINE * lines_in(name) + 5 for name in names]
    rows = [end - height / 2 for end, height in zip(accumulate(heights), heights, strict=True)]
    values = [value_of(point.estimate) for point in points]
    margins = TickRoom(max(map(text_width, names)), max(map(text_width, values)) + 2)
    figure, axes = lone_axes(labels, sum(heights), margins)
    axes.set_yticks(rows, names)
    axes.set_ylim(sum(heights), 0)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    beside = offset_copy(axes.get_yaxis_transform(), figure, margins.right + 8, units="points")
    for y, value, (label, estimate, colour) in zip(rows, values, points, strict=True):
        axes.text(1, y, value, transform=beside, ha="right", va="center", color=FAINT)
        if estimate.low is not None and estimate.high is not None:
            axes.plot([estimate.low, estimate.high], [y, y], color=colour, solid_capstyle="butt")
        if estimate.value is not None:
            marker = "D" if colour == PEOPLE_COLOUR else "o"
            axes.plot(estimate.value, y, marker, color=colour, markersize=4.5, label=label)
    lines = [
        (f"{name} {number(level)}", axes.axvline(level, color=INK, ls=style, lw=0.8, zorder=1))
        for (name, level), style in zip((levels or {}).items(), cycle(("--", ":")))
    ]
    if lines:
        add_legend(figure, lines, len(lines))
    if bounds:
        axes.update_datalim([(end, 0) for end in bounds if end is not None])
        axes.autoscale_view(scaley=False)
    axes.locator_params(axis="x", nbins=3 if max(map(abs, axes.get_xlim())) > 20 else 4)
    return figure


def heat_map(labels: Labels, table: pd.DataFrame, digits: int, reach: float) -> "Figure":
    """A grid of numbers, shaded fully at `reach` either side of 0; or, at 0, lowest darkest."""
    from matplotlib.colors import LinearSegmentedColormap

    values = table.to_numpy(float)
    texts = [[number(value, digits) for value in row] for row in values]
    rows, columns = ([wrapped(name, NAME_WIDTH, 5) for name in own] for own in table.axes)
    cell = max(text_width(text) for row in texts for text in row) + 7
    is_turned = max(map(text_width, columns)) > max(cell, 28)
    cell = max(cell, LINE * max(map(lines_in, columns)) + 3 if is_turned else 31)
    height = len(rows) * (LINE * max(map(lines_in, rows)) + 7)
    below = max(map(text_width, columns)) if is_turned else LINE * max(map(lines_in, columns))
    margins = TickRoom(max(map(text_width, rows)), -8, below)
    width = max(WIDTH, margins.left + 44 + cell * len(columns))
    figure, axes = lone_axes(labels, height, margins, width)
    depth = values / reach if reach else 1 - (values - 1) / np.nanmax(values)
    shades = LinearSegmentedColormap.from_list("", ["#e6b080", "#ffffff", "#8fb1e3"])
    edges = [np.arange(size + 1) - 0.5 for size in values.shape[::-1]]
    axes.pcolormesh(*edges, depth, cmap=shades, vmin=-1, vmax=1, edgecolor="white", linewidth=1)
    for y, row in enumerate(texts):
        for x, text in enumerate(row):
            axes.text(x, y, text, ha="center", va="center", in_layout=False)
    axes.set_xticks(range(len(columns)), columns, rotation=90 * is_turned)
    axes.set_yticks(range(len(rows)), rows)
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return figure


def line_plot(
    labels: Labels,
    lines: pd.DataFrame,
    bounds: tuple[float, float] | None = None,
    colours: Mapping[str, str] | None = None,
    bands: Mapping[str, pd.DataFrame] | None = None,
) -> "Figure":
    """A line for each column, over the index. An index of names is spaced evenly.

    A column may have one of the `colours`, and one of the `bands`, with its `low` and `high`.
    """
    figure, axes = lone_axes(labels, 130, TickRoom(38, 6))
    entries = _draw_lines(axes, lines, bounds, colours or {})
    is_numeric = pd.api.types.is_numeric_dtype(lines.index)
    for name, line in entries:
        if (band := (bands or {}).get(name)) is not None:
            xs = band.index if is_numeric else lines.index.get_indexer(band.index)
            ends = band[["low", "high"]].to_numpy(float).T
            axes.fill_between(xs, *ends, color=line.get_color(), alpha=0.15, lw=0)
    if len(entries) > 1:
        add_legend(figure, entries)
    return figure


def line_grid(panels: Sequence[tuple[Labels, pd.DataFrame, tuple[float, float]]]) -> "Figure":
    """Line plots two abreast. They have the same columns, and so share a legend."""
    rows = -(-len(panels) // 2)
    figure = new_figure(2 * WIDTH, 150 * rows, "constrained")
    for place, (labels, lines, bounds) in enumerate(panels, 1):
        title, x, y = map(wrapped, labels, (WIDTH - 80, WIDTH - 80, 100))
        axes = figure.add_subplot(rows, 2, place, title=title, xlabel=x, ylabel=y)
        entries = _draw_lines(axes, lines, bounds, {})
    add_legend(figure, entries, 3)
    return figure


def _draw_lines(
    axes: "Axes",
    lines: pd.DataFrame,
    bounds: tuple[float, float] | None,
    colours: Mapping[str, str],
) -> list[tuple[str, Any]]:
    if pd.api.types.is_numeric_dtype(lines.index):
        axes.locator_params(axis="x", integer=True, nbins=6)
    else:
        axes.set_xticks(range(len(lines)), [wrapped(name, 60) for name in lines.index])
        lines = lines.reset_index(drop=True)
    entries, styles = [], cycle(("-", "--", "-.", ":"))  # a printed page may have no colour
    for (name, column), colour, style in zip(lines.items(), cycle(AGENT_COLOURS), styles):
        known, colour = column.dropna(), colours.get(name, colour)
        marker = "o" if len(known) == 1 else ""
        entries.append((str(name), axes.plot(known, color=colour, ls=style, marker=marker)[0]))
    if bounds:
        axes.update_datalim([(0, end) for end in bounds], updatex=False)
        axes.autoscale_view(scalex=False)
    axes.grid(axis="y")
    return entries
