"""What the questionnaire adds to the analysis."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from curiogym.analysis.audit.findings import SMALLEST, Test, p_of_zero
from curiogym.analysis.audit.grid import Conditions
from curiogym.analysis.base import Analysis
from curiogym.analysis.groups import Group
from curiogym.analysis.report.blocks import Part
from curiogym.analysis.stats.intervals import Estimate, mean_estimate
from curiogym.analysis.studies.questionnaire import people, survey
from curiogym.analysis.studies.questionnaire.scales import MAX_POINTS
from curiogym.analysis.studies.questionnaire.section import questionnaire_parts
from curiogym.envs.core.cohorts import Cohort, check_limit, require_ratings
from curiogym.envs.core.study import Study
from curiogym.envs.questionnaire.instrument import read_key
from curiogym.errors import InputError
from curiogym.files import Sheet, find_table


class QuestionnaireAnalysis(Analysis):
    takes = ("points", "items")
    people_columns = people.COLUMNS

    def section(self, groups: Sequence[Group], is_audit: bool) -> list[Part]:
        return questionnaire_parts(groups)

    def audit_tests(self, conditions: Conditions) -> Iterator[Test]:
        kinds = [_agreement(conditions, is_reversed) for is_reversed in (0, 1)]
        if all(len(kind) for kind in kinds):
            # Both kinds of item must be agreed with, and in every wording.
            p = max(p_of_zero(kind["value"]) for kind in kinds)
            size = min(float(kind.groupby("wording")["value"].mean().min()) for kind in kinds)
            detail = "it agrees with plain and reversed items alike"
            names = conditions.study, "acquiescent", conditions.agent, "agreement"
            yield Test(*names, size, p, detail, size >= 2 * SMALLEST)

    def audit_styles(self, conditions: Conditions) -> dict[str, Estimate]:
        tables = {"plain": _agreement(conditions, 0), "reversed": _agreement(conditions, 1)}
        return {
            f"agreement with {kind} items": mean_estimate(table["value"], table["episode"], (-1, 1))
            if len(table)
            else Estimate(note="no answer could be read")
            for kind, table in tables.items()
        }

    @classmethod
    def read_people(
        cls, sheets: Sequence[Sheet], options: Mapping[str, Any]
    ) -> list[tuple[Study, Cohort]]:
        points, items = options.get("points"), options.get("items")
        if points is not None and points not in range(2, MAX_POINTS + 1):
            raise InputError(f"--points is {points!r}; a scale has from 2 to {MAX_POINTS}")
        key = read_key(Path(items)) if items else {}
        check_limit("items", len(key), items)
        table = find_table(sheets, ("item", "answer"))
        answers = (
            people.long_answers(table, key) if table else key and survey.wide_answers(sheets, key)
        )
        if key and not answers:
            path = sheets[0].path
            raise InputError(f"{path} has no column for any of --items; {survey.HOW_TO_MATCH}")
        found = people.cohorts(answers, points) if answers else []
        require_ratings([cohort for _, cohort in found], "answer", sheets)
        return found


def _agreement(conditions: Conditions, is_reversed: int) -> pd.DataFrame:
    """With no persona, each episode's unkeyed answers to one kind of item, from -1 to 1."""
    scores = []
    for group in conditions.groups:
        top = max(measure.bounds[1] or 0 for measure in group.measures.values() if measure.bounds)
        trials = group.trials.reindex(columns=["episode", "reversed", "answer"])
        answers = trials[trials["reversed"] == is_reversed].groupby("episode")["answer"].mean()
        scores.append((2 * answers - top - 1) / (top - 1))
    table = conditions.table(scores)
    return table[table["persona"] == "none"]


ANALYSIS = QuestionnaireAnalysis
