"""What comes under the scorecard: a few sentences on what the run was for, and their tables."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from curiogym.analysis.formats import counted, listed, with_interval
from curiogym.analysis.load.groups import grouped
from curiogym.analysis.report.blocks import Part, ReportSection, Table
from curiogym.analysis.report.headline import headline_rows
from curiogym.analysis.report.transfer import transfer_findings
from curiogym.analysis.results import Results
from curiogym.analysis.scores.paired import contenders
from curiogym.analysis.scores.pooling import AGENT, BY, Effect
from curiogym.analysis.scores.scorecard import Scorecard
from curiogym.analysis.scores.verdicts import HIGHER, LOWER, against
from curiogym.analysis.stats.intervals import Estimate

MAX_SENTENCES, MAX_ROWS, MAX_COLUMNS = 6, 1_000, 60


def findings(results: Results) -> list[str]:
    """The answer to whichever question the run was set up to ask."""
    if len(results.transfer):
        return transfer_findings(results)
    effects = results.main_effects
    if results.is_audit:  # its findings are corrected for their number, and main effects are not
        return _comparisons([effect for effect in effects if effect.factor == AGENT])
    means = ["Each difference is a mean over the other factors."] * bool(results.interactions)
    return _comparisons(effects) + means + _interplay(results.interactions)


def opening_section(results: Results, card: Scorecard) -> ReportSection:
    parts, folded = [Part(text=findings(results))], []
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
    if not results.is_audit and (pairs := results.interactions):
        about = "How much larger the first factor's effect is, at the second factor's level."
        rows = _effect_rows(pairs)
        folded.append(Table("interactions", "Two-way interactions", rows, f"{about} {caption}"))
    if any(own.condition and own.tests for own in results.headlines):
        folded.append(headline_rows(results.headlines))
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
        {"study": row.name, "condition": cell.group.condition, "measure": row.measure.name}
        | {"agent": cell.group.player, "score": cell.estimate, "n": cell.estimate.n}
        | {"chance": row.measure.chance, "shortcut": row.measure.shortcut}
        | {"verdict": "; ".join(filter(None, [cell.words, *cell.warnings, cell.to_people]))}
        | {"kind": row.measure.kind}
        for row in card.rows
        for cell in row.cells
    )
    rows = rows if rows.empty or rows["condition"].any() else rows.drop(columns="condition")
    return Table("scorecard", "Scorecard", rows, "With 95% intervals. n counts trials.")


def primary_table(card: Scorecard) -> Table:
    """The scorecard's numbers as a paper would have them: a row for each agent and condition."""
    cells = [cell for row in card.every_row for cell in row.cells]
    factors = list(dict.fromkeys(factor for cell in cells for factor in cell.group.setting))

    def key(name: str, setting: Mapping[str, Any]) -> tuple[str, ...]:
        return name, *(str(setting.get(factor, "")) for factor in factors)

    order = {player: place for place, player in enumerate(card.players)}
    cells.sort(key=lambda cell: order[cell.group.player])
    rows: dict[tuple[str, ...], dict[str, Estimate]] = {
        key(cell.group.player, cell.group.setting): {} for cell in cells
    }
    levels: dict[tuple[str, ...], dict[str, Estimate]] = {}
    names = [f"{row.name}: {row.measure.name}" for row in card.every_row]
    for column, row in zip(names, card.every_row, strict=True):
        # Rows that only their conditions tell apart share a column, and each has its own levels.
        first = row.cells[0].group.study_spec.factors if names.count(column) > 1 else {}
        for cell in row.cells:
            noted = cell.estimate.noted("; ".join(cell.warnings))
            rows[key(cell.group.player, cell.group.setting)][column] = noted
        for people, estimate in row.people.items():
            rows.setdefault(key(f"people: {people}", first), {})[column] = estimate
        for level in ("chance", "shortcut"):
            own = levels.setdefault(key(f"{level} level", first), {})
            own[column] = Estimate(getattr(row.measure, level))
    columns = list(dict.fromkeys(names))
    kept = [*list(rows.items())[:MAX_ROWS], *levels.items()]
    table = pd.DataFrame(
        [[*who, *(own.get(column, Estimate()) for column in columns)] for who, own in kept],
        columns=["agent", *factors, *columns],
    )
    caption = "With 95% intervals." + " scorecard.csv has the other rows." * (len(rows) > MAX_ROWS)
    return Table("primary-measures", "Agents by primary measures", table, caption)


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


def _interplay(interactions: Sequence[Effect]) -> list[str]:
    judged = [own for own in interactions if own.estimate.low is not None]
    shown = [own for own in judged if own.verdict in (HIGHER, LOWER)]
    places = (
        f"{own.factor} in {own.study}"
        + f" for {own.agent}" * (not own.factor.startswith(AGENT + BY))
        for own in shown
    )
    where = f". Look at {listed(list(dict.fromkeys(places))[:MAX_SENTENCES])}" if shown else ""
    total = counted(len(judged), "two-way interaction")
    return [f"Of {total}, {len(shown)} can be told from 0{where}."] * bool(judged)


def _effect_rows(effects: Sequence[Effect]) -> pd.DataFrame:
    rows = pd.DataFrame(e._replace(verdict=against(e.verdict, "0")) for e in effects[:MAX_ROWS])
    return rows.drop(columns="lost").rename(columns={"minus": "against", "estimate": "difference"})


def _saying_and_doing(results: Results) -> Iterator[dict[str, Any]]:
    groups = contenders(results.groups)
    shown = list(dict.fromkeys(group.label for group in groups))[:MAX_COLUMNS]
    kinds = [(g, m) for g in groups for m in g.measures.values() if m.dimension]
    for kind, own in grouped(kinds, lambda pair: str(pair[1].dimension)).items():
        for (study, name), pairs in grouped(own, lambda p: (p[0].study, p[1].name)).items():
            first, measure = pairs[0]
            verb = "says" if first.study_spec.is_self_report else "does"
            row = {"kind": f"{kind.capitalize()}: {verb}"}
            row["measure"] = f"{study}: {measure.about or name}"
            yield row | {g.label: g.scores[name].estimate for g, _ in pairs if g.label in shown}
