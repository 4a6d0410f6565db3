"""report.html: one page that needs no network and no other file."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from curiogym.analysis.formats import cell_text, counted
from curiogym.analysis.report.audit import audit_section
from curiogym.analysis.report.files import write_files, write_text
from curiogym.analysis.report.method import method_section
from curiogym.analysis.report.overview import overview_section
from curiogym.analysis.report.points import colours_of
from curiogym.analysis.report.studies import study_section
from curiogym.analysis.report.training import training_section
from curiogym.analysis.report.transcripts import choose_transcripts
from curiogym.analysis.report.transfer import transfer_section
from curiogym.analysis.results import Results

TEMPLATES = Environment(
    loader=PackageLoader("curiogym.analysis.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {"counted": counted, "cell_text": cell_text}


def write_report(results: Results, out: Path) -> None:
    colours = colours_of(results.groups)
    opening = [
        transfer_section(results),
        overview_section(results.subjects, colours),
        audit_section(results),
        training_section(results),
    ]
    sections = [section for section in opening if section]
    sections += [study_section(groups, results, colours) for groups in results.by_study.values()]
    method = method_section(results)
    transcripts = choose_transcripts(results.subjects)
    page = TEMPLATES.get_template("report.html").render(
        results=results,
        episodes=sum(len(group.episodes) for group in results.subjects),
        sections=sections,
        transcripts=transcripts,
        left_out=[
            group
            for group in results.subjects
            if not group.is_imported and transcripts.shown[group] < len(group.episodes)
        ],
        method=method,
    )
    write_text(page, out / "report.html")
    write_files([*sections, method], out)
