"""The logit lens as a table and a figure (Wang et al., Figure 4)."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from curiogym.analysis.exports import write_csv
from curiogym.analysis.figures.canvas import Labels, house_style, svg_of
from curiogym.analysis.figures.plots import line_grid


def write_lens(table: pd.DataFrame, points: int, titles: Mapping[str, str], out: Path) -> None:
    """`titles` has each subscale in words."""

    def lines(rows: pd.DataFrame, column: str) -> pd.DataFrame:
        found = rows.pivot_table(index="layer", columns="persona", values=column, sort=False)
        return found.add_prefix("persona: ")

    scale = 1.0, float(points)
    panels = [
        (Labels(titles[subscale], "Layer", "Expected rating"), lines(rows, "rating"), scale)
        for subscale, rows in table.groupby("subscale", sort=False)
    ]
    mass = Labels("Near 0, a rating means little", "Layer", "Probability of any valid answer")
    panels.append((mass, lines(table, "label_mass"), (0, 1)))
    write_csv(table, out / "lens.csv")
    with house_style(from_defaults=True):
        (out / "lens.svg").write_text(svg_of(line_grid(panels), "lens"), "utf-8", "replace")
