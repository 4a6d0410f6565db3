"""What the blicket game adds to the analysis."""

from collections.abc import Sequence
from typing import Any

from curiogym.analysis.base import Analysis
from curiogym.analysis.load.people.published import recognised
from curiogym.envs import blicket
from curiogym.envs.blicket.tables import ANSWER_COLUMNS, TEST_COLUMNS, blicket_cohorts
from curiogym.envs.core.cohorts import Cohort
from curiogym.files import FileTable


class BlicketAnalysis(Analysis):
    people_tables = (ANSWER_COLUMNS, TEST_COLUMNS)

    @classmethod
    def join_people(cls, tables: Sequence[FileTable], study: Any) -> list[Cohort]:
        return recognised(blicket_cohorts(tables), blicket.__name__)


ANALYSIS = BlicketAnalysis
