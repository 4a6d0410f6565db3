"""The report's figures as SVG files, and its tables as CSV and LaTeX."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from curiogym.analysis.exports import write_csv
from curiogym.analysis.formats import cell_text
from curiogym.analysis.report.blocks import Figure, Section, Table
from curiogym.analysis.report.svg import side_by_side
from curiogym.analysis.stats.intervals import Estimate

LATEX = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "\n": " ",
        "\r": " ",
        "−": "$-$",
        "–": "--",
        "χ": r"$\chi$",
        "²": "$^2$",
        "×": r"$\times$",
        "“": "``",
        "”": "''",
    }
)


def write_files(sections: Iterable[Section], out: Path) -> None:
    for part in (part for section in sections for part in section.parts):
        for figure in part.figures:
            write_figure(figure, out / "figures" / f"{_file_name(figure.name)}.svg")
        for table in part.tables:
            write_csv(_numeric(table.rows), out / "tables" / f"{_file_name(table.name)}.csv")
            write_text(latex(table), out / "tables" / f"{_file_name(table.name)}.tex")


def write_figure(figure: Figure, path: Path) -> None:
    write_text(side_by_side(figure.title, figure.panels), path)


def write_text(text: str, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8", errors="replace")


def latex(table: Table) -> str:
    """A `table` environment. It needs the package booktabs."""
    notes = table.notes

    def text(cell: Any) -> str:
        mark = isinstance(cell, Estimate) and cell.note and f"$^{{{notes.index(cell.note) + 1}}}$"
        return cell_text(cell).translate(LATEX) + (mark or "")

    def row(cells: Iterable[Any]) -> str:
        # The braces keep a leading [ or * from being read as an argument of the line break.
        return "{}" + " & ".join(map(text, cells)) + r" \\"

    caption = [f"{table.title}.", table.caption]
    footnotes = [f"$^{{{number}}}${text(note)}." for number, note in enumerate(notes, 1)]
    lines = [
        r"\begin{table}\centering",
        rf"\begin{{tabular}}{{{'l' * max(len(table.rows.columns), 1)}}}",
        *(r"\toprule", row(table.rows.columns), r"\midrule"),
        *map(row, table.rows.itertuples(index=False)),
        *(r"\bottomrule", r"\end{tabular}"),
        rf"\caption{{{' '.join([*map(text, filter(None, caption)), *footnotes])}}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _numeric(rows: pd.DataFrame) -> pd.DataFrame:
    """Each column of estimates becomes columns of numbers, at full precision."""
    columns = {}
    for name, cells in rows.items():
        if not any(isinstance(cell, Estimate) for cell in cells):
            columns[name] = list(cells)
            continue
        estimates = [cell if isinstance(cell, Estimate) else Estimate() for cell in cells]
        columns[name] = [estimate.value for estimate in estimates]
        for part in ("low", "high", "note"):
            if any(getattr(estimate, part) not in (None, "") for estimate in estimates):
                columns[f"{name} {part}"] = [getattr(estimate, part) for estimate in estimates]
    return pd.DataFrame(columns)


def _file_name(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", name)[:120]
