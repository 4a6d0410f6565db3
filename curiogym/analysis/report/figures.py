"""The report's plots."""

import textwrap
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from curiogym.analysis.formats import interval, number
from curiogym.analysis.report.svg import FAINT, GRID, INK, Axis, Canvas, Drawing
from curiogym.analysis.stats.intervals import Estimate
from curiogym.envs.core.measure import Bounds

AGENT_COLOURS = ("#1f63c6", "#0b8a6b", "#8b3fb8", "#c22f62", "#0e7f9e", "#6b7a00")
PEOPLE_COLOUR, BASELINE_COLOUR = "#c95f00", "#87909d"
WIDTH = 360
MAX_LINES = len(AGENT_COLOURS)


class Point(NamedTuple):
    """One row of a plot. `detail` is small print, such as its n and invalid rate."""

    label: str
    estimate: Estimate
    colour: str
    detail: str = ""


def interval_plot(
    title: str, points: Sequence[Point], bounds: Bounds = None, about: str | None = None
) -> Drawing:
    """A row for each point: its dot and interval, or why it has none. `about` adds a heading."""
    canvas = Canvas(title, WIDTH)
    ends = [
        end
        for _, estimate, *_ in points
        for end in (estimate.value, estimate.low, estimate.high)
        if end is not None
    ]
    low, high = bounds or (0, None)
    axis = Axis.around(ends, 8, 244)
    if high is not None and low < high and all(low <= end <= high for end in ends):
        axis = Axis(low, high, 8, 244)
    y = 0.0 if about is None else _heading(canvas, title, about)
    for label, estimate, colour, detail in points:
        ink = FAINT if colour == BASELINE_COLOUR else INK
        canvas.text(
            WIDTH - 84, y + 13, number(estimate.value), ink, text_anchor="end", font_weight=600
        )
        canvas.text(WIDTH, y + 13, interval(estimate), FAINT, text_anchor="end", font_size=11)
        for line in textwrap.wrap(label, 36, max_lines=4, placeholder="…") or [""]:
            y += 13
            canvas.text(0, y, line, ink)
        y += 10
        canvas.text(WIDTH, y + 3, detail, FAINT, text_anchor="end", font_size=9.5)
        if estimate.value is None:
            for line in textwrap.wrap(estimate.note, 52):
                canvas.text(0, y + 3, line, FAINT, font_size=9.5, font_style="italic")
                y += 11
            y -= 3
            continue
        canvas.line(axis.start, y, axis.end, y, GRID, 1)
        for x, tick in axis.ticks():
            reach = 6 if tick == "0" and axis.low < 0 else 2.5
            canvas.line(x, y - reach, x, y + reach, FAINT if reach > 3 else GRID, 1)
        if estimate.low is not None and estimate.high is not None:
            canvas.line(axis(estimate.low), y, axis(estimate.high), y, colour, 2.5)
        canvas.marker(axis(estimate.value), y, colour, diamond=colour == PEOPLE_COLOUR)
        y += 8
    for x, tick in axis.ticks() if ends else ():
        canvas.text(x, y + 10, tick, FAINT, text_anchor="middle", font_size=10)
    return canvas.finish(y + 14)


def note_panel(title: str, note: str) -> Drawing:
    canvas = Canvas(title, WIDTH)
    return canvas.finish(_heading(canvas, title, note))


def heat_map(table: pd.DataFrame, digits: int, reach: float) -> Drawing:
    """A grid of numbers, shaded fully at `reach` either side of 0; or, at 0, lowest darkest."""
    canvas = Canvas("; ".join(map(str, table.columns)), WIDTH)
    left, is_long = 112, any(len(str(column)) > 5 for column in table.columns)
    size, y = (WIDTH - left) / max(len(table.columns), 1), 88.0 if is_long else 16.0
    for at, column in enumerate(table.columns):
        x = left + (at + 0.5) * size
        turned = {"transform": f"rotate(-90 {x:.1f} {y - 4})", "dy": 3}
        style = turned if is_long else {"text_anchor": "middle"}
        canvas.text(x, y - 4, str(column)[:18], font_size=10, **style)
    largest = table.max(axis=None)
    for label, row in table.iterrows():
        lines = textwrap.wrap(str(label), 20, max_lines=5, placeholder="…")
        height = max(24, 11 * len(lines) + 4)
        for at, line in enumerate(lines):
            canvas.text(0, y + height / 2 + 11 * (at - len(lines) / 2) + 9, line, font_size=10)
        for at, value in enumerate(row):
            depth = min(abs(value) / reach, 1) if reach else 1 - (value - 1) / largest
            box = {"x": left + at * size, "y": y, "width": size - 1, "height": height - 1}
            if value == value:
                colour = PEOPLE_COLOUR if value < 0 else AGENT_COLOURS[0]
                canvas.add(
                    "rect", None, fill=colour, fill_opacity=f"{0.05 + 0.5 * depth:.2f}", **box
                )
            x, middle = left + (at + 0.5) * size, y + height / 2 + 3
            canvas.text(x, middle, number(value, digits), text_anchor="middle", font_size=10)
        y += height
    return canvas.finish(y + 2)


def line_plot(
    title: str, lines: pd.DataFrame, x_label: str, bounds: tuple[float, float] | None = None
) -> Drawing:
    """A line for each column, over the index. An index of names is spaced evenly."""
    names = None if pd.api.types.is_numeric_dtype(lines.index) else list(lines.index)
    lines = lines.reset_index(drop=True) if names else lines
    canvas = Canvas(title or x_label, WIDTH)
    top = _heading(canvas, title, "") + 6 if title else 8
    bottom = top + 150
    across = Axis.around(lines.index, 30, WIDTH - 10)
    up = Axis(*bounds, bottom, top) if bounds else Axis.around(lines.stack().dropna(), bottom, top)
    for y, tick in up.ticks():
        canvas.line(across.start, y, across.end, y, GRID, 1)
        canvas.text(across.start - 5, y + 3, tick, FAINT, text_anchor="end", font_size=10)
    for x, tick in zip(map(across, lines.index), names, strict=True) if names else across.ticks():
        canvas.text(x, bottom + 13, tick, FAINT, text_anchor="middle", font_size=10)
    canvas.text(across.end, bottom + 27, x_label, FAINT, text_anchor="end", font_size=10)
    for at, (name, values) in enumerate(lines.items()):
        colour = AGENT_COLOURS[at % len(AGENT_COLOURS)]
        points = " ".join(f"{across(x):.1f},{up(y):.1f}" for x, y in values.dropna().items())
        canvas.add("polyline", points=points, fill="none", stroke=colour, stroke_width=1.6)
        canvas.marker(34, bottom + 25 + 13 * at, colour)
        canvas.text(43, bottom + 29 + 13 * at, textwrap.shorten(str(name), 48), font_size=10.5)
    return canvas.finish(bottom + 24 + 13 * len(lines.columns))


def _heading(canvas: Canvas, title: str, about: str) -> float:
    """Draw a panel's heading, and give the height that it takes."""
    y = 12.0
    canvas.text(0, y, title, font_weight=700, font_size=12.5 if len(title) < 48 else 10.5)
    for line in textwrap.wrap(about, 68):
        y += 13
        canvas.text(0, y, line, FAINT, font_size=10)
    return y + 8
