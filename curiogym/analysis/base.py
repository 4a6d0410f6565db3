"""What a study adds to the analysis: statistics, a section of the report, a reader of people."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import pandas as pd

from curiogym.analysis.options import Option
from curiogym.analysis.stats.intervals import Estimate
from curiogym.envs.core.cohorts import Cohort
from curiogym.envs.core.measure import Measure
from curiogym.envs.core.study import Study, analysis_class
from curiogym.files import FileTable, Sheet
from curiogym.sims.store.manifest import StudySpec
from curiogym.sims.store.records import Episode

Statistic = Callable[[pd.DataFrame, Measure], Estimate]


class Counted(NamedTuple):
    """The passages of a reply that a measure counted, and a remark to show under it."""

    passages: list[str]
    remark: str


class Analysis:
    """Subclass this, and name the subclass as your study's `analysis`. Every part is optional.

    One is made for each set of results. `specs` describe the variants of the study that are in
    them, and `options` has what the user gave `report` or `load`. A group is a `load.groups.Group`,
    and `conditions` are a `scores.audit.grid.Conditions`.

    Attributes:
        statistics: by the name that a `Measure` gives, a function from its trials to an `Estimate`.
        reads: the trial columns that those need, beyond each measure's own. Naming them saves
            memory in a large run.
        derives_by_episode: whether `derived` needs only one episode at a time. That saves memory
            too. Neither is inherited by a subclass that replaces what it is about.
        takes: the options that it uses, each an `analysis.options.Option` under its name.
        people_columns: the columns of a table of people that `read_people` would take.
        people_tables: instead, the columns of each kind of table that `join_people` would take.
    """

    statistics: ClassVar[Mapping[str, Statistic]] = {}
    reads: ClassVar[tuple[str, ...] | None] = None
    derives_by_episode: ClassVar[bool] = True
    takes: ClassVar[Mapping[str, Option]] = {}
    people_columns: ClassVar[tuple[str, ...]] = ()
    people_tables: ClassVar[tuple[tuple[str, ...], ...]] = ()

    def __init_subclass__(cls) -> None:
        if "derived" in vars(cls) and "derives_by_episode" not in vars(cls):
            cls.derives_by_episode = False
        if "statistics" in vars(cls) and "reads" not in vars(cls):
            cls.reads = None

    def __init__(self, specs: Sequence[StudySpec], options: Mapping[str, Any]) -> None:
        defaults = {
            name: own.default for name, own in self.takes.items() if own.default is not None
        }
        self.options = {**defaults, **options}

    def measures(self, spec: StudySpec) -> Sequence[Measure]:
        """The measures to compute. By default, those that were stored with the run."""
        return spec.measures

    def derived(self, trials: pd.DataFrame) -> pd.DataFrame:
        """A group's trials with any columns that are computed from them. Nothing has read them."""
        return trials

    def section(self, groups: Sequence[Any], is_audit: bool) -> list[Any]:
        """The `Part`s that the report shows after the study's measures."""
        return []

    def counted(self, group: Any, record: Episode) -> list[Counted | None]:
        """What a transcript marks in each of the subject's replies, in their order."""
        return []

    def audit_tests(self, conditions: Any) -> Iterable[Any]:
        """Each `Test` that an audit makes beyond wording, persona and position."""
        return ()

    def audit_styles(self, conditions: Any) -> Mapping[str, Estimate]:
        """Further columns for the audit's table of response styles."""
        return {}

    @classmethod
    def read_people(
        cls, sheets: Sequence[Sheet], options: Mapping[str, Any]
    ) -> list[tuple[Study, Cohort]]:
        """The groups of people in a file; none if it is not in a layout of this study's own."""
        return []

    @classmethod
    def join_people(cls, tables: Sequence[FileTable], study: Any) -> list[Cohort]:
        """The groups of people in all the `people_tables` of one import, taken together."""
        return []


def analysis_of(study: Study | type[Study] | StudySpec) -> type[Analysis]:
    found: type[Analysis] = analysis_class(study.analysis or Analysis)
    return found
