"""The tables that the command line prints."""

import math
from pathlib import Path
from typing import Any

import pandas as pd
from rich.text import Text

from curiogym.analysis import formats
from curiogym.analysis.formats import cell_text, counted, money, number, percent
from curiogym.analysis.report.audit import audit_findings
from curiogym.analysis.report.opening import findings
from curiogym.analysis.report.transfer import TITLES, transfer_findings, transfer_matrices
from curiogym.analysis.results import Results
from curiogym.cli.console import add_row, as_text, new_table, print_lines, terminal
from curiogym.cli.scorecard import headline_lines, scorecard_lines
from curiogym.errors import printable
from curiogym.sims.cost.estimate import ASSUMPTION
from curiogym.training.traces import Traces

DETECTABLE = (
    "Four such runs in five would show that difference between two agents, if both are as noisy as "
    "random play. It holds for a sweep's first condition, and counts no repeats where tasks are "
    "sampled. For a figure from your own agent, run a pilot and then `curiogym power DIR`."
)


def print_results(results: Results, out: Path) -> None:
    """The headline, the scorecard, what the run shows, and where the rest is."""
    if results.is_audit:
        _print_findings(results)
    noted = [group for group in results.groups if group.study_spec.partners or group.is_imported]
    notes = dict.fromkeys(note for group in noted for note in group.study_spec.notes)
    scores = () if results.is_audit else scorecard_lines(results.card)
    remarks = map(as_text, (*findings(results), *notes))
    print_lines(*headline_lines(results.headlines), *scores, *remarks)
    tokens, cost = results.spent
    spent = f"{tokens:,} tokens" + ("." if cost is None else f", costing {money(cost)}.")
    unfinished = f"Unfinished: {counted(results.missing, 'planned episode')} still to play."
    _print_ending(results, out, *[unfinished] * bool(results.missing), *[spent] * bool(tokens))


def _print_findings(results: Results) -> None:
    print_lines(*(Text(printable(said), "bold") for said in audit_findings(results)))
    table = new_table("study", "finding", "agent", "measure", "adjusted p", "detail")
    for *names, _, p, detail in results.findings.itertuples(index=False):
        add_row(table, *names, formats.p_value(p), detail)
    if table.rows:
        terminal().print(table)


def print_reused(results: Results, folder: Path | None) -> None:
    if folder:
        _print_path(f"Saved {counted(results.reused, 'call')} by reusing", folder)


def print_lens(layers: pd.DataFrame, out: Path) -> None:
    last = layers[layers["layer"] == layers["layer"].max()]
    table = new_table("last layer", *last["subscale"].unique(), "label mass")
    for persona, rows in last.groupby("persona", sort=False):
        add_row(table, persona, *map(number, rows["rating"]), percent(rows["label_mass"].mean()))
    terminal().print(table)
    _print_path("Every layer", out / "lens.svg")


def print_traces(traces: Traces) -> None:
    table = new_table("kind", "dropped", "why")
    for kind, faults in traces.dropped.items():
        add_row(
            table, kind, faults.total(), ", ".join(f"{n} {fault}" for fault, n in faults.items())
        )
    kept = f"{traces.kept:,} of {traces.problems:,} problems have a good trace of every kind."
    terminal().print(table, kept)
    for path in traces.files:
        _print_path("Written", path)


def print_estimate(estimate: pd.DataFrame) -> None:
    table = new_table("study", "agent", "episodes", "calls", "tokens in", "tokens out", "cost")
    amounts = estimate.loc[:, :"cost"]
    total = amounts.drop(columns=["study", "agent"]).sum(min_count=1)
    rows: list[Any] = [*amounts.itertuples(index=False), ("total", "", *total)]
    for study, agent, *counts, cost in rows:
        add_row(table, study, agent, *(f"{count:,.0f}" for count in counts), money(cost))
    terminal().print(table, ASSUMPTION)
    covered = estimate["covered"].iloc[0]
    if "detectable" in estimate:
        within = ["within the budget"] if covered < 1 else []
        table = new_table("study", "primary measure", "detectable difference", *within, "note")
        for row in estimate.drop_duplicates("study").itertuples():
            gaps = [row.detectable, *[row.detectable_in_budget] * len(within)]
            add_row(table, row.study, cell_text(row.measure), *map(_gap, gaps), row.note)
        terminal().print(table, DETECTABLE)
    if covered < 1:
        share = f"it pays for {percent(covered)} of the episodes"
        terminal().print(f"The budget does not cover this: {share}.")
    else:
        terminal().print("The budget covers this." if covered == 1 else "No budget is set.")


def print_power(needs: pd.DataFrame) -> None:
    columns = ("the pilot can detect", "to detect", "tasks", "repeats", "note")
    table = new_table("study", "measure", "agent", "against", *columns)
    for *names, detectable, wanted, tasks, repeats, note in needs.itertuples(index=False):
        add_row(
            table, *names, _gap(detectable), _gap(wanted), *map(cell_text, (tasks, repeats)), note
        )
    terminal().print(table)
    print_lines(as_text(needs.attrs["recommendation"]))


def print_training_plan(plan: pd.DataFrame) -> None:
    table = new_table("stage", "steps", "episodes or chats", "memory, GB", "note")
    for stage, *amounts, note in plan.itertuples(index=False):
        add_row(
            table, stage, *("–" if pd.isna(amount) else f"{amount:,}" for amount in amounts), note
        )
    terminal().print(
        table,
        "Memory is for each process's weights, gradients and optimiser. Activations come on top. "
        "Where data is not at hand, a count is the most that the config allows, or unknown.",
    )


def print_transfer(results: Results, out: Path) -> None:
    console = terminal()
    for kind, matrix in transfer_matrices(results).items():
        table = new_table(TITLES[kind], *matrix["trained on"])
        for study, cells in matrix.drop(columns="trained on").items():
            add_row(table, study, *map(formats.with_interval, cells))
        console.print(table)
    for sentence in transfer_findings(results):
        console.print(as_text(sentence))
    _print_ending(results, out)


def _gap(difference: float) -> str:
    return "none" if difference == math.inf else number(difference)


def _print_ending(results: Results, out: Path, *remarks: str) -> None:
    for line in (*results.cautions, *remarks):
        terminal().print(as_text(line))
    _print_path("Report", out / "report.html")


def _print_path(what: str, path: Path) -> None:
    print_lines(Text(f"{what}: {printable(str(path))}"))
