"""The report's figures as SVG files, and its tables as CSV and LaTeX."""

import re
from pathlib import Path

import pandas as pd

from curiogym.analysis.exports import csv_text
from curiogym.analysis.report.blocks import Figure, Table
from curiogym.analysis.report.latex import latex
from curiogym.analysis.stats.intervals import Estimate

KINDS = {".svg": "image/svg+xml", ".csv": "text/csv", ".tex": "application/x-tex"}


def files_of(block: Figure | Table) -> dict[Path, bytes]:
    """By their places in a run folder."""
    name = re.sub(r"[^\w-]+", "-", block.name)[:120]
    if isinstance(block, Figure):
        texts = {f"figures/{name}.svg": block.svg}
    else:
        texts = {f"tables/{name}.csv": csv_text(_numeric(block.rows))}
        texts[f"tables/{name}.tex"] = latex(block)
    return {Path(path): text.encode(errors="replace") for path, text in texts.items()}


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
