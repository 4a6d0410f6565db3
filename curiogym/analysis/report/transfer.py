"""The matrix that `curiogym transfer` gives."""

import pandas as pd

from curiogym.analysis.formats import counted, interval, number
from curiogym.analysis.report.blocks import Part, ReportSection, Table
from curiogym.analysis.results import Results
from curiogym.analysis.stats.intervals import Estimate

TITLES = {"doing": "Changes in what it does", "saying": "Changes in what it says of itself"}


def transfer_matrices(results: Results) -> dict[str, pd.DataFrame]:
    """For doing and for saying: a row for each arm or control, and a column for each study."""
    matrices: dict[str, dict[str, dict[str, Estimate]]] = {kind: {} for kind in TITLES}
    table = results.transfer
    for row in table.astype(object).where(table.notna(), None).itertuples():
        arm = matrices[row.kind].setdefault(row.trained_on + ", shuffled" * row.shuffled, {})
        arm[f"{row.tested_on}: {row.measure}"] = Estimate(
            row.change, row.low, row.high, note=row.note
        )
    return {
        kind: pd.DataFrame.from_dict(rows, orient="index").rename_axis("trained on").reset_index()
        for kind, rows in matrices.items()
        if rows
    }


def transfer_findings(results: Results) -> list[str]:
    table = results.transfer
    moved = table[(table["low"] > 0) | (table["high"] < 0)]
    sentences = [
        f"Training on {row.trained_on}{', shuffled,' * row.shuffled} "
        f"{'raised' if row.change > 0 else 'lowered'} {row.measure} in {row.tested_on}"
        f"{', which is self-report,' * (row.kind == 'saying')} by {number(abs(row.change))} "
        f"(change {interval(Estimate(row.change, row.low, row.high))})."
        for row in moved.itertuples()
    ]
    judged = int(table["low"].notna().sum())
    if judged:
        sentences.append(
            f"Of {counted(judged, 'change')} with an interval, {len(moved)} can be told from 0. "
            "The intervals are not corrected for their number."
        )
    if judged < len(table):
        lacking = counted(len(table) - judged, "change")
        sentences.append(f"The report's matrix says why there is no interval for {lacking}.")
    seeds = table.groupby(["trained_on", "shuffled"], sort=False)["seeds"].max().items()
    listed = (f"{arm}{' shuffled' * shuffled}, {count}" for (arm, shuffled), count in seeds)
    return [*sentences, f"Training seeds: {'; '.join(listed)}."]


def transfer_section(results: Results) -> ReportSection | None:
    if results.transfer.empty:
        return None
    caption = (
        "The trained model less the untrained, as a mean over training seeds. An interval covers "
        "both the seeds and the episodes. A shuffled arm is a control: its rewards or targets "
        "were dealt out at random, so it had nothing to learn."
    )
    tables = [
        Table(f"transfer-{kind}", TITLES[kind], matrix, caption)
        for kind, matrix in transfer_matrices(results).items()
    ]
    about = "Did what was learned in one study carry over to the others?"
    return ReportSection("transfer", "Transfer", about, [Part(tables=tables)])
