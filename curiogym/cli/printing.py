"""The tables that the command line prints."""

from pathlib import Path
from typing import Any

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from curiogym.agents.base import PERSONAS
from curiogym.agents.baselines import BASELINES
from curiogym.agents.registry import KINDS, agent_class
from curiogym.analysis.formats import counted, interval, money, number, p_value, percent
from curiogym.analysis.report.transfer import TITLES, transfer_findings, transfer_matrices
from curiogym.analysis.results import Results
from curiogym.envs.core.registry import study_class, study_targets
from curiogym.envs.core.study import Study
from curiogym.errors import printable
from curiogym.sims.estimate import ASSUMPTION
from curiogym.training.traces import Traces


def print_catalogue() -> None:
    studies = _table("study", "what it asks", "own options")
    for name in study_targets():
        kind = study_class(name)
        own = [option for option in kind.model_fields if option not in Study.model_fields]
        _add(studies, name, kind.about(), ", ".join(own))
    agents = _table("agent", "what it is", "options")
    for name, about in BASELINES.items():
        _add(agents, name, about, "")
    for name, (_, target, about) in KINDS.items():
        fields = agent_class(f"{name}:{target}").model_fields
        options = [option for option in fields if option not in ("model", "loaded")]
        _add(agents, f"{name}:{target}", about, ", ".join(options))
    console = _console()
    console.print(studies, f"Every study also takes: {', '.join(Study.model_fields)}.\n")
    console.print(agents, f"Personas: {', '.join(PERSONAS)}.")


def print_results(results: Results, out: Path) -> None:
    """The headline measures of each study, and where the rest is."""
    console = _console()
    for study, groups in results.by_study.items():
        columns = ("agent", "value", "95% interval", "n", "invalid", "truncated", "failed")
        table = _table(study, *columns)
        names = {
            name: None for g in groups for name, measure in g.measures.items() if measure.headline
        }
        for name in names:
            for row, group in enumerate(group for group in groups if name in group.scores):
                estimate, invalid, truncated = group.scores[name]
                score = (number(estimate.value), interval(estimate), estimate.n)
                _add(
                    table,
                    "" if row else name,
                    group.label,
                    *score,
                    percent(invalid),
                    percent(truncated),
                    group.failed,
                )
        console.print(table)
        noted = [group for group in groups if group.study_spec.partners or group.is_imported]
        for note in dict.fromkeys(note for group in noted for note in group.study_spec.notes):
            console.print(Text(printable(note) + "\n"))
    _print_cautions(results)
    tokens, cost = results.spent
    if tokens:
        console.print(f"{tokens:,} tokens" + ("." if cost is None else f", costing {money(cost)}."))
    _print_path("Report", out / "report.html")


def print_findings(results: Results, out: Path) -> None:
    table = _table("study", "finding", "agent", "measure", "adjusted p", "detail")
    for row in results.findings.itertuples():
        _add(
            table,
            row.study,
            row.finding,
            row.agent,
            row.measure,
            p_value(row.p_adjusted),
            row.detail,
        )
    _console().print(table if table.rows else "Nothing was found.")
    _print_cautions(results)
    _print_path("Report", out / "report.html")


def print_reused(results: Results, folder: Path | None) -> None:
    if folder:
        _print_path(f"Saved {counted(results.reused, 'call')} by reusing", folder)


def print_lens(layers: pd.DataFrame, out: Path) -> None:
    last = layers[layers["layer"] == layers["layer"].max()]
    table = _table("last layer", *last["subscale"].unique(), "label mass")
    for persona, rows in last.groupby("persona", sort=False):
        _add(table, persona, *map(number, rows["rating"]), percent(rows["label_mass"].mean()))
    _console().print(table)
    _print_path("Every layer", out / "lens.svg")


def print_traces(traces: Traces) -> None:
    table = _table("kind", "dropped", "why")
    for kind, faults in traces.dropped.items():
        _add(table, kind, faults.total(), ", ".join(f"{n} {fault}" for fault, n in faults.items()))
    kept = f"{traces.kept:,} of {traces.problems:,} problems have a good trace of every kind."
    _console().print(table, kept)
    for path in traces.files:
        _print_path("Written", path)


def print_estimate(estimate: pd.DataFrame) -> None:
    table = _table("study", "agent", "episodes", "calls", "tokens in", "tokens out", "cost")
    total = estimate.drop(columns=["study", "agent"]).sum(min_count=1)
    rows: list[Any] = [*estimate.itertuples(index=False), ("total", "", *total)]
    for study, agent, *counts, cost in rows:
        _add(table, study, agent, *(f"{count:,.0f}" for count in counts), money(cost))
    _console().print(table, ASSUMPTION)


def print_training_plan(plan: pd.DataFrame) -> None:
    table = _table("stage", "steps", "episodes or chats", "memory, GB", "note")
    for stage, *amounts, note in plan.itertuples(index=False):
        _add(table, stage, *("–" if pd.isna(amount) else f"{amount:,}" for amount in amounts), note)
    _console().print(
        table,
        "Memory is for each process's weights, gradients and optimiser. Activations come on top. "
        "Where data is not at hand, a count is the most that the config allows, or unknown.",
    )


def print_transfer(results: Results, out: Path) -> None:
    console = _console()
    for kind, matrix in transfer_matrices(results).items():
        table = _table(TITLES[kind], *matrix["trained on"])
        for study, cells in matrix.drop(columns="trained on").items():
            _add(table, study, *(f"{number(cell.value)} {interval(cell)}" for cell in cells))
        console.print(table)
    for sentence in transfer_findings(results):
        console.print(Text(printable(sentence)))
    _print_cautions(results)
    _print_path("Report", out / "report.html")


def _print_cautions(results: Results) -> None:
    for caution in results.cautions:
        _console().print(Text(printable(caution)))


def _print_path(what: str, path: Path) -> None:
    _console().print(Text(f"{what}: {printable(str(path))}"), soft_wrap=True)


def _console() -> Console:
    console = Console(highlight=False)
    return console if console.is_terminal else Console(highlight=False, width=160)


def _table(*headers: str) -> Table:
    columns = [Column(Text(header), overflow="fold") for header in headers]
    return Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)


def _add(table: Table, *cells: object) -> None:
    table.add_row(*(Text(printable(str(cell))) for cell in cells))
