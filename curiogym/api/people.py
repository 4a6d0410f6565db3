"""Importing people's trials."""

from pathlib import Path

from curiogym.analysis.people import read_cohorts, write_cohorts
from curiogym.analysis.results import Results
from curiogym.api.runs import Folder, report
from curiogym.envs.observer import EPSILON
from curiogym.errors import InputError


def import_people(
    *files: Folder,
    out: Folder,
    epsilon: float | None = None,
    points: int | None = None,
    items: Folder | None = None,
) -> Results:
    """Turn tables of people's trials into a run folder, with its report.

    Args:
        files: CSV or .xlsx files.
        out: the run folder to write.
        epsilon: the intervention rate that the candy machine's observer assumes.
        points: the length of a questionnaire's scale. Needed unless answers run from 1 to 7.
        items: a questionnaire's key. Needed for a table with a column for each item.
    """
    if not files:
        raise InputError("name at least one file")
    epsilon = EPSILON if epsilon is None else epsilon
    paths, key = [Path(file) for file in files], None if items is None else Path(items)
    # Not held in a variable, so that their memory is free again for the report.
    write_cohorts(read_cohorts(paths, epsilon, points, key), Path(out))
    return report(out)
