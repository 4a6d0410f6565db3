"""The audit's section of the report."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from curiogym.analysis.formats import listed, p_value
from curiogym.analysis.report.blocks import Part, ReportSection, Table
from curiogym.analysis.results import Results
from curiogym.analysis.scores.audit import grid
from curiogym.analysis.scores.audit.findings import ALPHA, SMALLEST, first_position
from curiogym.analysis.scores.audit.grid import FACTORS, POSITION, Conditions
from curiogym.analysis.stats.crossed import standard_error
from curiogym.analysis.stats.intervals import Estimate, t_estimate
from curiogym.envs.core.measure import Measure

FOUND = {
    "wording-sensitive": "is wording-sensitive (other words change its score)",
    "persona-sensitive": "is persona-sensitive (a persona changes its score)",
    "position-bias": "has a position bias (it favours an option for where it stands)",
}
MEANINGS = {
    "persona": "A persona is a character that the system prompt gives the agent.",
    "wording": "A wording puts the same game in other words.",
    "order": "The order is that in which the options are listed.",
}
NO_VARIANCE = "too few scores, or they do not vary"
MOVES = {
    (True, True): "both move",
    (True, False): "only self-report is shown to move",
    (False, True): "only behaviour is shown to move",
    (False, False): "neither is shown to move",
}


def audit_findings(results: Results) -> list[str]:
    return [
        f"The audit found that {agent} "
        + "; ".join(
            f"{FOUND.get(kind, f'is {kind}')} in {listed(rows['study'])}"
            for kind, rows in own.groupby("finding")
        )
        + "."
        for agent, own in results.findings.groupby("agent", sort=False)
    ] or [
        "The audit found no score that moves with the wording, the option order or the persona. "
        "That is no all-clear: a small audit can miss even a large effect."
    ]


def audit_section(results: Results) -> ReportSection | None:
    if not results.is_audit:
        return None
    everything = list(grid.conditions_of(results.subjects))
    found = results.findings
    varied = [f for f in FACTORS if any(f in conditions.factors for conditions in everything)]
    text = [
        "A trait should not move with any of these. " + " ".join(map(MEANINGS.__getitem__, varied)),
        f"The chance of any false finding about an agent is at most {ALPHA:.0%}. No finding is "
        "not proof of a stable trait: a small audit can miss a small effect.",
    ]
    tables = [
        Table(
            "audit-findings",
            "Findings",
            found.assign(p_adjusted=found["p_adjusted"].map(p_value)),
            "Size is the gap between the highest and lowest mean, or the strength of a lean. "
            "Each p is adjusted for all the tests of its agent.",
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
            "Each runs from −1 to 1, and 0 is no lean."
            + " Agreement is taken with no persona." * ("persona" in varied),
        ),
        Table(
            "audit-personas",
            "Does a persona that moves self-report also move behaviour?",
            pd.DataFrame(_persona_rows(everything)),
            "Changes from no persona, on the same seeds. A move must reach 5% of its scale. "
            "These intervals are not corrected.",
        ),
    ]
    played = {conditions.agent: conditions.factors for conditions in everything}
    about = "Trait or prompt? " + " ".join(
        f"{agent} played under every {' and every '.join(factors)}."
        for agent, factors in played.items()
    )
    return ReportSection("audit", "Audit", about, [Part(text=text, tables=tables)])


def _measure_rows(conditions: Conditions) -> Iterator[dict[str, Any]]:
    for measure in conditions.measures:
        scores = conditions.scores(measure)
        means = grid.level_means(grid.blocks(scores, "wording"))
        unscored = len(conditions.groups) - scores.groupby(list(FACTORS)).ngroups
        shares = {} if unscored else grid.variance_shares(scores, measure) or {}
        why = f"{unscored} conditions have no score" if unscored else NO_VARIANCE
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
    row["lean to the first option"] = (
        grid.centred(conditions.pooled(conditions.sampled_alike(POSITION)), 1, 0)
        if len(first_position(conditions))
        else Estimate(note="no choice was made with the options listed both ways")
    )
    return row | dict(conditions.groups[0].analysis.audit_styles(conditions))


def _persona_rows(everything: Sequence[Conditions]) -> Iterator[dict[str, Any]]:
    changes: dict[tuple[str, str, str], dict[str, Estimate]] = {}
    moves: dict[tuple[str, str, str], dict[str, bool]] = {}
    for conditions in everything:
        says = conditions.groups[0].study_spec.is_self_report
        for measure in (measure for measure in conditions.measures if measure.dimension):
            personas = conditions.levels("persona")
            for persona in [name for name in personas if name != "none" and "none" in personas]:
                key = conditions.agent, persona, str(measure.dimension)
                kind = "self-report" if says else "behaviour"
                change = _change(personas[persona].minus(personas["none"], measure))
                changes.setdefault(key, {}).setdefault(kind, change)
                moves.setdefault(key, {}).setdefault(kind, _moved(change, measure))
    for (agent, persona, dimension), own in changes.items():
        row = {"agent": agent, "persona": persona, "dimension": dimension, **own}
        if len(own) == 2:
            moved = moves[agent, persona, dimension]
            row["reading"] = MOVES[moved["self-report"], moved["behaviour"]]
        yield row


def _change(gap: Estimate) -> Estimate:
    """With a t interval over all the conditions, each of which is too small to have a sound one."""
    error, degrees = standard_error(gap)
    return gap if gap.value is None else t_estimate(gap.value, error, gap.n, gap.clusters, degrees)


def _moved(change: Estimate, measure: Measure) -> bool:
    low, high = measure.range or (0, None)
    if high is not None and abs(change.value or 0) < SMALLEST * (high - low):
        return False
    if change.low is None or change.high is None:  # every pair of episodes changed by the same
        return change.clusters >= 3 and bool(round(change.value or 0, 9))
    return not change.low <= 0 <= change.high
