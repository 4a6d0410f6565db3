"""The report's plots."""

import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from curiogym.analysis.formats import interval, number
from curiogym.analysis.intervals import Bounds, Estimate
from curiogym.analysis.report.svg import FAINT, GRID, INK, Axis, Canvas

AGENT_COLOURS = ("#1f63c6", "#0b8a6b", "#8b3fb8", "#c22f62", "#0e7f9e", "#6b7a00")
PEOPLE_COLOUR, BASELINE_COLOUR = "#c95f00", "#87909d"
WIDTH = 360


class Point(NamedTuple):
    """One row of a plot. `detail` is small print, such as its n and invalid rate."""

    label: str
    estimate: Estimate
    colour: str
    detail: str = ""


def interval_plot(title: str, points: Sequence[Point], bounds: Bounds = None) -> Markup:
    """A row for each point: its dot and interval, or else why it has none."""
    canvas = Canvas(title, WIDTH)
    ends = [
        end
        for _, estimate, *_ in points
        for end in (estimate.value, estimate.low, estimate.high)
        if end is not None
    ]
    within = bounds and bounds[0] < bounds[1] and all(bounds[0] <= x <= bounds[1] for x in ends)
    axis = Axis(*bounds, 8, 244) if bounds and within else Axis.around(ends, 8, 244)
    y = 0.0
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
