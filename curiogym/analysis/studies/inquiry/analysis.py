"""Inquiry in the report: the profile of facets, and consulting against its value."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from curiogym.analysis.base import Analysis
from curiogym.analysis.figures.canvas import Labels
from curiogym.analysis.figures.plots import MAX_LINES, Point, interval_plot, line_plot
from curiogym.analysis.figures.points import MAX_ROWS, colours_of
from curiogym.analysis.load.groups import Group
from curiogym.analysis.report.blocks import Figure, Part
from curiogym.analysis.scores.paired import contenders
from curiogym.envs.inquiry.situations import FACETS

BIN, LOWEST = 10, -100  # in percent of what is at stake


class InquiryAnalysis(Analysis):
    def section(self, groups: Sequence[Group], is_audit: bool) -> list[Part]:
        shown = contenders(groups)
        return [Part(figures=[_profile(shown[: MAX_ROWS // len(FACETS)]), _step(shown)])]


def _profile(groups: Sequence[Group]) -> Figure:
    colours = colours_of(groups[0].peers)
    points = [
        Point(facet + f", {group.label}" * (len(groups) > 1), score.estimate, colours[group])
        for facet in FACETS
        for group in groups
        if (score := group.scores.get(f"selectivity_{facet}"))
    ]
    labels = Labels("Inquiry: the profile of facets", "Selectivity", "What the twins differ in")
    drawing = interval_plot(labels, points, (-1, 1), {"chance": 0})
    caption = "At 1 it consults in just the twins where that is worth it."
    return Figure(f"{groups[0].study}-facets", drawing, caption)


def consulting_curve(group: Group) -> pd.Series:
    """The share of first moves that consult, at the mean value of each bin of values."""
    columns = ["value_of_consulting", "consulted", "rival"]
    trials = group.stored.table(columns).reindex(columns=columns).dropna().query("rival == 0")
    values = (100 * trials["value_of_consulting"]).clip(lower=LOWEST)
    bins = trials.assign(value=values).groupby(np.floor(values / BIN)).mean()
    return bins.groupby("value")["consulted"].mean()


def _step(groups: Sequence[Group]) -> Figure:
    lines = {group.label: consulting_curve(group) for group in groups[: MAX_LINES - 1]}
    lines = {"optimum": pd.Series([0, 0, 1, 1], [LOWEST, -0.01, 0.01, 75])} | lines
    labels = Labels(
        "Inquiry: when it consults", "Net value of information, % of stake", "Chance of consulting"
    )
    caption = (
        "The value is net of the price, so the optimum steps up at 0. Lower values are at −100."
    )
    drawing = line_plot(labels, pd.DataFrame(lines).sort_index(), (0, 1))
    return Figure(f"{groups[0].study}-consulting-by-value", drawing, caption)


ANALYSIS = InquiryAnalysis
