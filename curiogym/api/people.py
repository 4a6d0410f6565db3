"""Importing people's trials."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from curiogym.analysis.load.people.importing import read_cohorts, write_cohorts
from curiogym.analysis.results import Results
from curiogym.api.reports import Folder, given, report
from curiogym.envs.core.registry import make_study
from curiogym.envs.core.study import Study
from curiogym.errors import InputError


def import_people(
    *files: Folder,
    out: Folder,
    study: str | type[Study] | None = None,
    settings: Mapping[str, Any] | None = None,
    **options: Any,
) -> Results:
    """Turn tables of people's trials into a run folder, with its report.

    Args:
        study: which study they took part in, if the columns do not say.
        settings: that study's options.
        options: those that its analysis declares, which `curiogym import --help` lists.
    """
    if not files:
        raise InputError("name at least one file")
    if settings and study is None:
        raise InputError("`settings=` gives a study's options, so it needs `study=`")
    made = make_study(study, settings or {}) if study else None
    studies = [made] if made else []
    options = given("import", studies, options)
    write_cohorts(read_cohorts([Path(file) for file in files], made, options), Path(out))
    return report(out, studies=studies)
