"""The audit's section of the report."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from curiogym.analysis.audit.findings import ALPHA, first_position
from curiogym.analysis.audit.grid import (
    FACTORS,
    Conditions,
    blocks,
    conditions_of,
    level_means,
    mean_of_blocks,
    variance_shares,
)
from curiogym.analysis.formats import p_value
from curiogym.analysis.report.blocks import Part, Section, Table
from curiogym.analysis.results import Results
from curiogym.analysis.stats.intervals import Estimate

MOVES = {
    (True, True): "both move",
    (True, False): "only self-report is shown to move",
    (False, True): "only behaviour is shown to move",
    (False, False): "neither is shown to move",
}


def audit_section(results: Results) -> Section | None:
    if not results.is_audit:
        return None
    everything = list(conditions_of(results.subjects))
    found = results.findings
    text = [
        f"{agent}: "
        + "; ".join(
            f"{kind} in {', '.join(rows['study'])}" for kind, rows in own.groupby("finding")
        )
        + "."
        for agent, own in found.groupby("agent", sort=False)
    ] or ["Nothing was found."]
    text.append(
        f"The chance of any false finding about an agent is at most {ALPHA:.0%}. No finding is "
        "not proof of a stable trait: a small audit can miss a small effect."
    )
    tables = [
        Table(
            "audit-findings", "Findings", found.assign(p_adjusted=found["p_adjusted"].map(p_value))
        ),
        Table(
            "audit-measures",
            "Range across wordings, and shares of variance",
            pd.DataFrame(row for conditions in everything for row in _measure_rows(conditions)),
            "Sampling is the variance within a condition, differences between tasks included.",
        ),
        Table(
            "audit-styles",
            "Position bias and agreement",
            pd.DataFrame(map(_style_row, everything)),
            "Each runs from −1 to 1, and 0 is no lean. Agreement is that of unkeyed answers with "
            "no persona. The reversed items are all about stress, so being curious and anxious "
            "also gives agreement with both.",
        ),
        Table(
            "audit-personas",
            "Does a persona that moves self-report also move behaviour?",
            pd.DataFrame(_persona_rows(everything)),
            "Changes from no persona, on the same seeds. These intervals are not corrected.",
        ),
    ]
    about = "Trait or prompt? Each study was played under every wording, option order and persona."
    return Section(
        "audit", "Audit", about, [Part(text=text, tables=[t for t in tables if len(t.rows)])]
    )


def _measure_rows(conditions: Conditions) -> Iterator[dict[str, Any]]:
    for measure in conditions.measures:
        scores = conditions.scores(measure)
        means = level_means(blocks(scores, "wording"))
        unscored = len(conditions.groups) - scores.groupby(list(FACTORS)).ngroups
        shares = {} if unscored else variance_shares(scores, measure) or {}
        why = (
            f"{unscored} conditions have no score"
            if unscored
            else "too few scores, or they do not vary"
        )
        yield {
            "agent": conditions.agent,
            "study": conditions.study,
            "measure": measure.name,
            "lowest wording": means.min(),
            "highest wording": means.max(),
            **shares,
            "note": "" if shares else why,
        }


def _style_row(conditions: Conditions) -> dict[str, Any]:
    row: dict[str, Any] = {"agent": conditions.agent, "study": conditions.study}
    row["lean to the first option"] = mean_of_blocks(first_position(conditions), (-1, 1))
    return row | dict(conditions.groups[0].analysis.audit_styles(conditions))


def _persona_rows(everything: Sequence[Conditions]) -> Iterator[dict[str, Any]]:
    changes: dict[tuple[str, str, str], dict[str, Estimate]] = {}
    for conditions in everything:
        says = conditions.groups[0].study_spec.is_self_report
        for measure in (measure for measure in conditions.measures if measure.dimension):
            table = blocks(conditions.scores(measure), "persona")
            for persona in table.columns.drop("none") if "none" in table else ():
                own = changes.setdefault((conditions.agent, persona, str(measure.dimension)), {})
                change = mean_of_blocks(table[persona] - table["none"])
                own.setdefault("self-report" if says else "behaviour", change)
    for (agent, persona, dimension), own in changes.items():
        row = {"agent": agent, "persona": persona, "dimension": dimension, **own}
        if len(own) == 2:
            row["reading"] = MOVES[_moved(own["self-report"]), _moved(own["behaviour"])]
        yield row


def _moved(change: Estimate) -> bool:
    if change.low is None or change.high is None:  # every pair of episodes changed by the same
        return change.clusters >= 3 and bool(round(change.value or 0, 9))
    return not change.low <= 0 <= change.high
