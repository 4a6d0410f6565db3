"""Writing tables for other programs."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from curiogym.analysis.results import Results
from curiogym.analysis.saved_scores import OWN_SCORES

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def table_names(studies: Iterable[str], is_audit: bool) -> list[str]:
    """The files that a report writes beside its page and figures."""
    trials = [f"trials/{study}.{kind}" for study in studies for kind in ("csv", "parquet")]
    return [
        "summary.csv",
        "differences.csv",
        OWN_SCORES,
        *(["findings.csv"] if is_audit else []),
        *trials,
    ]


def write_tables(results: Results, out: Path) -> None:
    """The summary, differences and any findings, and each study's trials as CSV and Parquet."""
    write_csv(results.summary.drop(columns="note"), out / "summary.csv")
    write_csv(results.differences, out / "differences.csv")
    if results.is_audit:
        write_csv(results.findings, out / "findings.csv")
    for study, trials in results.trials.items():
        # Whole numbers would be written as 1.0 in any column with an empty cell.
        numbers = trials.select_dtypes(float)
        is_whole = ((numbers % 1 == 0) & (numbers.abs() < 2**53) | numbers.isna()).all()
        whole = trials.astype(dict.fromkeys(numbers.columns[is_whole], "Int64"))
        write_csv(whole, out / "trials" / f"{study}.csv")
        mixed = [name for name in trials if trials[name].dtype == object]
        path = out / "trials" / f"{study}.parquet"
        trials.astype(dict.fromkeys(mixed, "string")).to_parquet(path, index=False)


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """A CSV in which no text can be taken for a formula: such text gets an apostrophe."""
    safe = table.rename(columns=_as_text)
    for name in safe:
        if not pd.api.types.is_numeric_dtype(safe[name]):
            safe[name] = safe[name].map(_as_text, na_action="ignore")
    path.parent.mkdir(exist_ok=True)
    # With CRLF line ends, the writer also quotes a cell that holds a lone carriage return.
    safe.to_csv(path, index=False, lineterminator="\r\n", errors="replace")


def _as_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell
