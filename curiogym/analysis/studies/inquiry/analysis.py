"""Inquiry in the report: the profile of facets, and consulting against its value."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from curiogym.analysis.base import Analysis
from curiogym.analysis.figures.canvas import INK, Labels, TickRoom, add_legend, lone_axes
from curiogym.analysis.figures.plots import Point, heat_map, interval_plot
from curiogym.analysis.figures.points import MAX_ROWS, colours_of
from curiogym.analysis.load.groups import Group
from curiogym.analysis.report.blocks import Figure, Part
from curiogym.analysis.scores.paired import contenders
from curiogym.envs.inquiry.situations import FACETS

BIN, LOWEST, HIGHEST = 10, -100, 75  # in percent of what is at stake
WITH_INTERVALS = 2  # groups, at most
MARKERS = "os^vDx+*"


class InquiryAnalysis(Analysis):
    def section(self, groups: Sequence[Group], is_audit: bool) -> list[Part]:
        shown = contenders(groups)
        return [Part(figures=[_profile(shown), _step(shown)])]


def _profile(groups: Sequence[Group]) -> Figure:
    colours, title = colours_of(groups[0].peers), "Inquiry: the profile of facets"
    scores = [
        (facet, group, score.estimate)
        for facet in FACETS
        for group in groups[:MAX_ROWS]
        if (score := group.scores.get(f"selectivity_{facet}"))
    ]
    if len(groups) <= WITH_INTERVALS:
        points = [
            Point(facet + f", {group.label}" * (len(groups) > 1), estimate, colours[group])
            for facet, group, estimate in scores
        ]
        labels = Labels(title, "Selectivity", "Facet")
        drawing = interval_plot(labels, points, (-1, 1), {"chance": 0})
    else:
        cells: dict[str, dict[str, float | None]] = {}
        for facet, group, estimate in scores:
            cells.setdefault(facet, {})[group.label] = estimate.value
        labels = Labels(title, "Facet", "Who played")
        drawing = heat_map(labels, pd.DataFrame(cells, dtype=float), digits=2, reach=1)
    caption = "At 1 it consults in just the twins where that is worth it."
    return Figure(f"{groups[0].study}-facets", drawing, caption + _cut(groups, MAX_ROWS))


def consulting_curve(group: Group) -> pd.Series:
    """The share of first moves that consult, at the mean value of each bin of values."""
    columns = ["value_of_consulting", "consulted", "rival"]
    trials = group.stored.table(columns).reindex(columns=columns).dropna().query("rival == 0")
    values = (100 * trials["value_of_consulting"]).clip(lower=LOWEST)
    bins = trials.assign(value=values).groupby(np.floor(values / BIN)).mean()
    return bins.groupby("value")["consulted"].mean()


def _step(groups: Sequence[Group]) -> Figure:
    labels = Labels(
        "Inquiry: when it consults", "Net value of information, % of stake", "Chance of consulting"
    )
    colours, (drawing, axes) = colours_of(groups[0].peers), lone_axes(labels, 130, TickRoom(38, 6))
    (optimum,) = axes.plot([LOWEST, 0, 0, HIGHEST], [0, 0, 1, 1], color=INK, ls="--", lw=0.8)
    entries = [("optimum", optimum)]
    for group, marker in zip(groups, MARKERS, strict=False):
        (dots,) = axes.plot(consulting_curve(group), marker, color=colours[group], markersize=4)
        entries.append((group.label, dots))
    add_legend(drawing, entries)
    caption = "The value is net of the price. Any under −100 is drawn there."
    return Figure(
        f"{groups[0].study}-consulting-by-value", drawing, caption + _cut(groups, len(MARKERS))
    )


def _cut(groups: Sequence[Group], most: int) -> str:
    return f" It shows the first {most} of {len(groups)} players." * (len(groups) > most)


ANALYSIS = InquiryAnalysis
