"""What the candy machine adds to the analysis."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from curiogym.analysis.base import Analysis
from curiogym.analysis.load.groups import Group
from curiogym.analysis.report.blocks import Part
from curiogym.analysis.studies.candy_machine import OPTIONS
from curiogym.analysis.studies.candy_machine.ordinal import ordinal_part
from curiogym.analysis.studies.candy_machine.section import candy_parts
from curiogym.analysis.studies.candy_machine.statistics import STATISTICS, with_features
from curiogym.envs.candy_machine.measures import candy_measures
from curiogym.envs.candy_machine.study import CandyMachine
from curiogym.envs.candy_machine.tables import COLUMNS, candy_cohorts
from curiogym.envs.core.cohorts import Cohort, require_ratings
from curiogym.envs.core.measure import Measure
from curiogym.envs.core.study import Study
from curiogym.envs.observer import EPSILON
from curiogym.errors import InputError, validated
from curiogym.files import Sheet
from curiogym.sims.store.manifest import StudySpec


class CandyAnalysis(Analysis):
    """One observer serves all groups. Its epsilon is the one asked for, or all's own, or 1/3."""

    statistics = STATISTICS
    reads = ("trial", "condition", "candy")
    derives_by_episode = True
    takes = OPTIONS
    people_columns = COLUMNS

    def __init__(self, specs: Sequence[StudySpec], options: Mapping[str, Any]) -> None:
        super().__init__(specs, options)
        own = {spec.options["epsilon"] for spec in specs}
        self.epsilon: float = options.get("epsilon", own.pop() if len(own) == 1 else EPSILON)
        if not 0 < self.epsilon < 1:
            raise InputError(f"epsilon must be between 0 and 1, not {self.epsilon}")
        self._human = {measure.name: measure.human for measure in candy_measures(self.epsilon)}

    def measures(self, spec: StudySpec) -> Sequence[Measure]:
        return [
            measure.model_copy(update={"human": self._human.get(measure.name, measure.human)})
            for measure in spec.measures
        ]

    def derived(self, trials: pd.DataFrame) -> pd.DataFrame:
        return with_features(trials, self.epsilon)

    def section(self, groups: Sequence[Group], is_audit: bool) -> list[Part]:
        groups = [group for group in groups if "eig_slope" in group.measures]  # the published game
        apart = [group for group in groups if not group.life]
        parts = candy_parts(apart, self.epsilon, is_audit) if apart else []
        if apart and self.options.get("bayes"):
            parts.insert(-1, ordinal_part(apart, self.options["draws"]))
        why = "Liquin's models need independent games, so an agent with a memory is not in them."
        return [Part(text=[why] * (len(apart) < len(groups))), *parts]

    @classmethod
    def read_people(
        cls, sheets: Sequence[Sheet], options: Mapping[str, Any]
    ) -> list[tuple[Study, Cohort]]:
        cohorts = candy_cohorts(sheets)
        require_ratings(cohorts, "curiosity", sheets)
        study = validated(CandyMachine, {"epsilon": options.get("epsilon", EPSILON)}, "import")
        return [(study, cohort) for cohort in cohorts]


ANALYSIS = CandyAnalysis
