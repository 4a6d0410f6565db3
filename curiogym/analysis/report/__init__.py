"""report.html: one page that needs no network and no other file."""

import re
from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from curiogym.analysis import formats
from curiogym.analysis.exports import csv_text
from curiogym.analysis.figures.canvas import FONT, house_style
from curiogym.analysis.figures.points import colours_of
from curiogym.analysis.report.audit import audit_findings, audit_section
from curiogym.analysis.report.blocks import Figure, Table
from curiogym.analysis.report.headline import RULE, answers
from curiogym.analysis.report.key import key_of, terms_of
from curiogym.analysis.report.latex import latex
from curiogym.analysis.report.method import method_section
from curiogym.analysis.report.opening import MAX_COLUMNS, card_table, opening_section
from curiogym.analysis.report.studies import study_section
from curiogym.analysis.report.training import training_section
from curiogym.analysis.report.transcripts import choose_transcripts
from curiogym.analysis.report.transfer import transfer_section
from curiogym.analysis.results import Results
from curiogym.analysis.scores.verdicts import fault_texts
from curiogym.analysis.stats.intervals import Estimate

MAX_CONDITIONS = 100  # of a study
KINDS = {".svg": "image/svg+xml", ".csv": "text/csv", ".tex": "application/x-tex"}
TEMPLATES = Environment(
    loader=PackageLoader("curiogym.analysis.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
FILTERS: tuple[Any, ...] = (formats.counted, formats.cell_text, formats.number, formats.interval)
FILTERS += (formats.value_of, fault_texts)
TEMPLATES.filters |= {function.__name__: function for function in FILTERS} | {"query": urlencode}


def write_report(results: Results, out: Path) -> None:
    def saved(block: Figure | Table) -> Iterator[tuple[Path, str]]:
        """Write a block's files, and give each as a link too, for a page that is sent alone."""
        for path, data in _files_of(block).items():
            (out / path).parent.mkdir(exist_ok=True)
            (out / path).write_bytes(data)
            yield path, f"data:{KINDS[path.suffix]};base64,{b64encode(data).decode()}"

    card, colours = results.card, colours_of(results.groups)
    agents, baselines = card.parted()
    transcripts = choose_transcripts(results.subjects)
    with house_style(from_defaults=True), (out / "report.html").open("wb") as file:
        special = [transfer_section(results), audit_section(results), training_section(results)]
        studies = [study_section(own, results, colours) for own in results.by_study.values()]
        page = TEMPLATES.get_template("report.html").stream(
            results=results,
            episodes=sum(len(group.episodes) for group in results.subjects),
            card=card,
            agents=agents,
            baselines=baselines,
            most_columns=MAX_COLUMNS,
            most_conditions=MAX_CONDITIONS,
            audited=audit_findings(results) if results.is_audit else [],
            answers=answers(results.headlines, colours, with_profiles=not results.is_audit),
            rule=RULE * any(own.tests for own in results.headlines),
            card_table=card_table(card),
            key=key_of(card),
            terms=terms_of(card),
            opening=opening_section(results, card),
            sections=[*filter(None, special), *studies],
            transcripts=transcripts,
            method=method_section(results),
            saved=saved,
            font=FONT,
        )
        page.dump(file, "utf-8", "replace")


def _files_of(block: Figure | Table) -> dict[Path, bytes]:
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
