"""Writing tables for other programs."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pyarrow

from curiogym.analysis.results import Results
from curiogym.analysis.scores.saved_scores import OWN_SCORES

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def table_names(studies: Iterable[str], is_audit: bool) -> list[str]:
    """The files that a report writes beside its page and figures."""
    trials = [f"trials/{study}.{kind}" for study in studies for kind in ("csv", "parquet")]
    return [
        "headline.csv",
        "scorecard.csv",
        "summary.csv",
        "differences.csv",
        OWN_SCORES,
        *(["findings.csv"] if is_audit else []),
        *trials,
    ]


def write_tables(results: Results, out: Path) -> None:
    """The scores, differences and any findings, and each study's trials as CSV and Parquet."""
    (out / "trials").mkdir()
    for study in results.by_study:
        _write_trials(results, study, out / "trials")
    pyarrow.default_memory_pool().release_unused()  # or scoring would come on top of it
    write_csv(results.headline, out / "headline.csv")
    write_csv(results.scorecard, out / "scorecard.csv")
    write_csv(results.summary.drop(columns="note"), out / "summary.csv")
    write_csv(results.differences, out / "differences.csv")
    if results.is_audit:
        write_csv(results.findings, out / "findings.csv")


def _write_trials(results: Results, study: str, folder: Path) -> None:
    """A first pass finds each column's type, so that the second can write a batch at a time."""
    from pyarrow import csv, parquet

    names, samples, fractional = dict[str, None](), {}, set[str]()
    for batch in results.trial_batches(study):
        names |= dict.fromkeys(batch)
        # Only one row for each set of types, since a row keeps its whole batch in memory.
        sample = batch.dropna(axis=1, how="all").head(1)
        samples[tuple(sample.dtypes.items())] = sample
        numbers = batch.select_dtypes(float)
        is_whole = ((numbers % 1 == 0) & (numbers.abs() < 2**53) | numbers.isna()).all()
        fractional.update(numbers.columns[~is_whole])
    kinds = pd.concat(samples.values()).reindex(columns=list(names)).dtypes
    stored = {name: "string" if kind == "object" else kind for name, kind in kinds.items()}
    # A large whole number would get an exponent, in any column with an empty cell.
    whole = {n: "Int64" for n, kind in kinds.items() if kind.kind == "f" and n not in fractional}
    with ExitStack() as stack:
        file, writer = stack.enter_context((folder / f"{study}.csv").open("wb")), None
        for batch in results.trial_batches(study):
            batch = batch.reindex(columns=list(names))
            shown = _with_no_formula(batch).astype(stored | whole).rename(columns=_as_text)
            # Arrow writes these many times as fast as pandas does.
            csv.write_csv(_arrow(shown), file, csv.WriteOptions(include_header=not writer))
            table, path = _arrow(batch.astype(stored)), folder / f"{study}.parquet"
            writer = writer or stack.enter_context(parquet.ParquetWriter(path, table.schema))
            writer.write_table(table)


def _arrow(table: pd.DataFrame) -> pyarrow.Table:
    return pyarrow.Table.from_pandas(table, preserve_index=False, nthreads=1)


def write_csv(table: pd.DataFrame, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(csv_text(table).encode(errors="replace"))


def csv_text(table: pd.DataFrame) -> str:
    safe = _with_no_formula(table).rename(columns=_as_text)
    # With CRLF line ends, the writer also quotes a cell that holds a lone carriage return.
    return str(safe.to_csv(index=False, lineterminator="\r\n"))


def _with_no_formula(table: pd.DataFrame) -> pd.DataFrame:
    """Text that a spreadsheet could take for a formula gets an apostrophe."""
    safe = table.copy(deep=False)
    for name, column in table.items():
        if not pd.api.types.is_numeric_dtype(column):
            safe[name] = pd.Series([*map(_as_text, column.to_numpy(object))], table.index, object)
    return safe


def _as_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell
