"""What comes under the scorecard: a few sentences on what the run was for, and their tables."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from curiogym.analysis.formats import counted, listed, with_interval
from curiogym.analysis.load.groups import grouped
from curiogym.analysis.report.audit import audit_findings
from curiogym.analysis.report.blocks import Part, ReportSection, Table
from curiogym.analysis.report.transfer import transfer_findings
from curiogym.analysis.results import Results
from curiogym.analysis.scores.paired import contenders
from curiogym.analysis.scores.pooling import AGENT, HIGHER, LOWER, Effect, pooled_score, split
from curiogym.analysis.scores.scorecard import Scorecard
from curiogym.analysis.scores.verdicts import ABOVE, BELOW
from curiogym.analysis.stats.intervals import Estimate

MAX_SENTENCES, MAX_ROWS = 6, 1_000


def findings(results: Results, card: Scorecard) -> list[str]:
    """The answer to whichever question the run was set up to ask."""
    if len(results.transfer):
        return transfer_findings(results)
    effects = results.main_effects
    if results.is_audit:  # its findings are corrected for their number, and main effects are not
        return [*audit_findings(results), *_comparisons([e for e in effects if e.factor == AGENT])]
    return _comparisons(effects) or list(_standings(card))


def opening_section(results: Results, card: Scorecard) -> ReportSection:
    parts, folded = [Part(text=findings(results, card))], []
    between = [effect for effect in results.main_effects if effect.factor == AGENT]
    within = [effect for effect in results.main_effects if effect.factor != AGENT]
    caption = (
        "Differences in the primary measures, paired on any seeds that both have, as means over "
        "all other factors. The intervals are not corrected for their number."
    )
    if within:
        table = Table("main-effects", "Each factor's main effect", _effect_rows(within), caption)
        is_long = results.is_audit or len(within) > 12
        parts.append(Part(table.title * is_long, tables=[table], folded=is_long))
    if between:
        rows = _effect_rows(between).drop(columns=["factor", "level"])
        folded.append(Table("agent-differences", "Each agent against the first", rows, caption))
    if len(rows := pd.DataFrame(_saying_and_doing(results))):
        caption = (
            "Psychologists tell several kinds apart. “Says” is self-report, and “does” a game."
        )
        folded.append(Table("saying-and-doing", "By kind of curiosity", rows, caption))
    if card.every_row:
        folded.append(primary_table(card))
    parts += [Part(table.title, tables=[table], folded=True) for table in folded]
    return ReportSection("findings", "What this run shows", "", parts)


def card_table(card: Scorecard) -> Table:
    """The scorecard with all its words, to be saved."""
    rows = pd.DataFrame(
        {"study": row.name, "measure": row.measure.name, "agent": agent, "score": cell.estimate}
        | {"n": cell.estimate.n, "chance": row.measure.chance, "shortcut": row.measure.shortcut}
        | {"verdict": "; ".join([cell.verdict, *cell.warnings]), "kind": row.measure.kind}
        for row in card.rows
        for agent, cell in row.cells.items()
    )
    return Table("scorecard", "Scorecard", rows, "With 95% intervals. n counts trials.")


def primary_table(card: Scorecard) -> Table:
    """The scorecard's numbers as a paper would have them, with a row for each agent."""
    rows: dict[str, dict[str, Estimate]] = {name: {} for name in card.players}
    levels: dict[str, dict[str, Estimate]] = {}
    columns = [f"{row.name}: {row.measure.name}" for row in card.every_row]
    for column, row in zip(columns, card.every_row, strict=True):
        for agent, cell in row.cells.items():
            rows[agent][column] = cell.estimate.noted("; ".join(cell.warnings))
        for people, estimate in row.people.items():
            rows.setdefault(f"people: {people}", {})[column] = estimate
        for level in ("chance", "shortcut"):
            levels.setdefault(f"{level} level", {})[column] = Estimate(getattr(row.measure, level))
    cells = [
        [name, *(own.get(c, Estimate()) for c in columns)] for name, own in (rows | levels).items()
    ]
    table = pd.DataFrame(cells, columns=["agent", *columns])
    return Table("primary-measures", "Agents by primary measures", table, "With 95% intervals.")


def _comparisons(effects: Sequence[Effect]) -> list[str]:
    def question(effect: Effect) -> str:
        pair = f"{effect.level} against {effect.minus}"
        return pair if effect.factor == AGENT else f"{effect.agent}, with {effect.factor} {pair}"

    questions = grouped(effects, question)
    if len(questions) <= MAX_SENTENCES:
        return [f"{whose}: {'; '.join(_clauses(own))}." for whose, own in questions.items()]
    shown = [(w, e) for w, own in questions.items() for e in own if e.verdict in (HIGHER, LOWER)]
    judged = sum(effect.estimate.low is not None for effect in effects)
    total = (
        f"Of {counted(judged, 'comparison')} with an interval, {len(shown)} can be told from 0"
        f"{', the first of which are above' * (len(shown) >= MAX_SENTENCES)}. The report's tables "
        "have them all, and they are not corrected for their number."
    )
    return [*(f"{w}: {next(_clauses([e]))}." for w, e in shown[: MAX_SENTENCES - 1]), total]


def _clauses(effects: Sequence[Effect]) -> Iterator[str]:
    def where(effect: Effect) -> str:
        has_size = effect.verdict in (HIGHER, LOWER) or len(effects) <= 3
        size = with_interval(effect.estimate) * (has_size and effect.estimate.value is not None)
        detail = "; ".join(filter(None, [size, effect.lost]))
        return f"{effect.study} ({detail})" if detail else effect.study

    for reading in dict.fromkeys([HIGHER, LOWER, *(effect.verdict for effect in effects)]):
        if places := [where(effect) for effect in effects if effect.verdict == reading]:
            yield f"{reading} in {listed(places)}"


def _standings(card: Scorecard) -> Iterator[str]:
    """Where nothing is compared: how one agent, or each group of people, stands to chance."""
    has_agent = any(group.kind == "agent" for group in card.players.values())
    names = [name for name, group in card.players.items() if group.kind == "agent" or not has_agent]
    if card.rows and not any(row.is_controlled for row in card.rows):
        yield "No controlled test was played, so no score here is evidence of curiosity."
    for name in names[:MAX_SENTENCES]:
        places: dict[str, list[str]] = {ABOVE: [], BELOW: []}
        for row in (row for row in card.rows if name in row.cells and row.is_controlled):
            cell = row.cells[name]
            is_doubted = bool(cell.warnings) and cell.verdict == ABOVE
            remark = f" ({'; '.join(cell.warnings)})" * is_doubted
            places.setdefault(cell.verdict, []).append(row.name + remark)
        if clauses := [f"{reading} in {listed(own)}" for reading, own in places.items() if own]:
            yield f"{name}, in controlled tests: {'; '.join(clauses)}."


def _effect_rows(effects: Sequence[Effect]) -> pd.DataFrame:
    rows = pd.DataFrame(effects[:MAX_ROWS])
    return rows.drop(columns="lost").rename(columns={"minus": "against", "estimate": "difference"})


def _saying_and_doing(results: Results) -> Iterator[dict[str, Any]]:
    groups = contenders(results.groups)
    kinds = [(g, m) for g in groups for m in g.measures.values() if m.dimension]
    for kind, own in grouped(kinds, lambda pair: str(pair[1].dimension)).items():
        for (study, name), pairs in grouped(own, lambda p: (p[0].study, p[1].name)).items():
            (first, measure), agents = pairs[0], split([group for group, _ in pairs], AGENT)
            verb = "says" if first.study_spec.is_self_report else "does"
            row = {"kind": f"{kind.capitalize()}: {verb}"}
            row["measure"] = f"{study}: {measure.about or name}"
            yield row | {agent: pooled_score(its, name) for agent, its in agents.items()}
