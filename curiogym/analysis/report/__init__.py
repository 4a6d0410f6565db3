"""report.html: one page that needs no network and no other file."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from curiogym.analysis.formats import counted
from curiogym.analysis.report.method import method_section
from curiogym.analysis.report.studies import colours_of, study_section
from curiogym.analysis.report.transcripts import choose_transcripts
from curiogym.analysis.results import Results
from curiogym.sims.folder import replacing

TEMPLATES = Environment(
    loader=PackageLoader("curiogym.analysis.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters["counted"] = counted


def write_report(results: Results, out: Path) -> None:
    colours = colours_of(results.groups)
    transcripts = choose_transcripts(results.groups)
    page = TEMPLATES.get_template("report.html").render(
        results=results,
        episodes=sum(len(group.episodes) for group in results.groups),
        studies=[study_section(groups, colours) for groups in results.by_study.values()],
        transcripts=transcripts,
        left_out=[
            group
            for group in results.groups
            if group.episodes["calls"].sum() and transcripts.shown[group] < len(group.episodes)
        ],
        method=method_section(results),
    )
    with replacing(out / "report.html") as path:
        path.write_text(page, encoding="utf-8", errors="replace")
