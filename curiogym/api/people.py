"""Importing people's trials."""

from pathlib import Path

from curiogym.analysis.people import read_cohorts, write_cohorts
from curiogym.analysis.results import Results
from curiogym.api.runs import Folder, report
from curiogym.envs.observer import EPSILON
from curiogym.errors import InputError


def import_people(
    *files: Folder, out: Folder, epsilon: float | None = None, points: int = 7
) -> Results:
    """Turn tables of people's trials into a run folder, with its report.

    `epsilon` is the intervention rate that the candy machine's observer assumes, and `points` is
    the length of a questionnaire's scale.
    """
    if not files:
        raise InputError("name at least one file")
    epsilon = EPSILON if epsilon is None else epsilon
    cohorts = [each for file in files for each in read_cohorts(Path(file), epsilon, points)]
    write_cohorts(cohorts, Path(out))
    return report(out)
