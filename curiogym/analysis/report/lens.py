"""The logit lens as a table and a figure (Wang et al., Figure 4)."""

from pathlib import Path

import pandas as pd

from curiogym.analysis.exports import write_csv
from curiogym.analysis.report.blocks import Figure
from curiogym.analysis.report.figures import line_plot
from curiogym.analysis.report.files import write_figure


def write_lens(table: pd.DataFrame, points: int, out: Path) -> None:
    def lines(rows: pd.DataFrame, column: str) -> pd.DataFrame:
        return rows.pivot_table(index="layer", columns="persona", values=column, sort=False)

    panels = [
        line_plot(f"{subscale}: expected rating", lines(rows, "rating"), "layer", (1, points))
        for subscale, rows in table.groupby("subscale", sort=False)
    ]
    title = "Mass on the labels: where it is near 0, a rating means little"
    panels.append(line_plot(title, lines(table, "label_mass"), "layer", (0, 1)))
    write_csv(table, out / "lens.csv")
    write_figure(Figure("lens", "Expected rating at each layer", panels), out / "lens.svg")
