"""What a study adds to the analysis: statistics, a section of the report, a reader of people."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import pandas as pd

from curiogym.analysis.stats.intervals import Estimate
from curiogym.envs.core.cohorts import Cohort
from curiogym.envs.core.measure import Measure
from curiogym.envs.core.study import Study
from curiogym.files import Sheet, Table
from curiogym.sims.manifest import StudySpec

if TYPE_CHECKING:
    from curiogym.analysis.audit.findings import Test
    from curiogym.analysis.audit.grid import Conditions
    from curiogym.analysis.groups import Group
    from curiogym.analysis.report.blocks import Part

Statistic = Callable[[pd.DataFrame, Measure], Estimate]


class Analysis:
    """Subclass this, and name the subclass as your study's `analysis`. Every part is optional.

    One is made for each set of results. `specs` describe the variants of the study that are in
    them, and `options` has what the user gave `report` or `load`, such as `epsilon`.

    Attributes:
        statistics: by the name that a `Measure` gives, a function from its trials to an `Estimate`.
        takes: the names of the options that it uses.
        people_columns: the columns of a table of people that `read_people` would take.
        people_tables: instead, the columns of each kind of table that `join_people` would take.
    """

    statistics: ClassVar[Mapping[str, Statistic]] = {}
    takes: ClassVar[tuple[str, ...]] = ()
    people_columns: ClassVar[tuple[str, ...]] = ()
    people_tables: ClassVar[tuple[tuple[str, ...], ...]] = ()

    def __init__(self, specs: Sequence[StudySpec], options: Mapping[str, Any]) -> None:
        self.options = options

    def measures(self, spec: StudySpec) -> Sequence[Measure]:
        """The measures to compute. By default, those that were stored with the run."""
        return spec.measures

    def derived(self, trials: pd.DataFrame) -> pd.DataFrame:
        """A group's trials with any columns that are computed from them. Nothing has read them."""
        return trials

    def section(self, groups: Sequence["Group"], is_audit: bool) -> list["Part"]:
        """What the report shows after the study's measures."""
        return []

    def audit_tests(self, conditions: "Conditions") -> Iterable["Test"]:
        """What an audit tests beyond wording, persona and position."""
        return ()

    def audit_styles(self, conditions: "Conditions") -> Mapping[str, Estimate]:
        """Further columns for the audit's table of response styles."""
        return {}

    @classmethod
    def read_people(
        cls, sheets: Sequence[Sheet], options: Mapping[str, Any]
    ) -> list[tuple[Study, Cohort]]:
        """The groups of people in a file; none if it is not in a layout of this study's own."""
        return []

    @classmethod
    def join_people(cls, tables: Sequence[Table], study: Any) -> list[Cohort]:
        """The groups of people in all the `people_tables` of one import, taken together."""
        return []
