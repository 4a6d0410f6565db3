"""What the questionnaire adds to the analysis."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from curiogym.analysis.base import Analysis
from curiogym.analysis.load.groups import Group
from curiogym.analysis.report.blocks import Part
from curiogym.analysis.scores.audit.findings import SMALLEST, Test
from curiogym.analysis.scores.audit.grid import Conditions, centred
from curiogym.analysis.stats.crossed import p_value
from curiogym.analysis.stats.intervals import Estimate
from curiogym.analysis.studies.questionnaire import OPTIONS, people, survey
from curiogym.analysis.studies.questionnaire.scales import MAX_POINTS
from curiogym.analysis.studies.questionnaire.section import questionnaire_parts
from curiogym.envs.core.cohorts import Cohort, check_limit, require_ratings
from curiogym.envs.core.measure import Filter, Measure
from curiogym.envs.core.study import Study
from curiogym.envs.questionnaire.instrument import own_form, read_key
from curiogym.errors import InputError
from curiogym.files import Sheet, find_table
from curiogym.sims.store.manifest import StudySpec

KINDS = ("plain", "reversed")


class QuestionnaireAnalysis(Analysis):
    takes = OPTIONS
    people_columns = people.COLUMNS
    derives_by_episode = True

    def measures(self, spec: StudySpec) -> Sequence[Measure]:
        """People's scores are for the very items that they answered, as published norms are."""
        fixed = {} if spec.imported is None else {"stimulus": None}
        return [measure.model_copy(update=fixed) for measure in spec.measures]

    def derived(self, trials: pd.DataFrame) -> pd.DataFrame:
        """Only a form with reversed twins has `agreement`, and they follow its items."""
        if "item" not in trials:
            return trials
        items = trials["item"]
        return trials.assign(item_pair=items % len(own_form()) if "agreement" in trials else items)

    def section(self, groups: Sequence[Group], is_audit: bool) -> list[Part]:
        return questionnaire_parts(groups)

    def audit_tests(self, conditions: Conditions) -> Iterator[Test]:
        # Both kinds of item must be agreed with, and in every wording.
        plain, top = _with_no_persona(conditions), _top(conditions)
        wordings = plain.levels("wording").values()
        means = [_answers(own, kind).value for own in wordings for kind in KINDS]
        if means and None not in means:
            size = (2 * min(filter(None, means)) - top - 1) / (top - 1)
            p = max(p_value(_answers(plain, kind), (top + 1) / 2) for kind in KINDS)
            detail = "it agrees with plain and reversed items alike"
            names = conditions.study, "acquiescent", conditions.agent, "agreement"
            yield Test(*names, size, p, detail, size >= 2 * SMALLEST)

    def audit_styles(self, conditions: Conditions) -> dict[str, Estimate]:
        plain, top = _with_no_persona(conditions), _top(conditions)
        return {
            f"agreement with {kind} items": centred(_answers(plain, kind), 1, top)
            for kind in (KINDS if plain.groups else ())
        }

    @classmethod
    def read_people(
        cls, sheets: Sequence[Sheet], options: Mapping[str, Any]
    ) -> list[tuple[Study, Cohort]]:
        points, items = options.get("points"), options.get("items")
        if points is not None and points not in range(2, MAX_POINTS + 1):
            raise InputError(f"`points=` is {points!r}; a scale has from 2 to {MAX_POINTS}")
        key = read_key(Path(items)) if items else {}
        check_limit("items", len(key), items)
        table = find_table(sheets, ("item", "answer"))
        answers = (
            people.long_answers(table, key) if table else key and survey.wide_answers(sheets, key)
        )
        if key and not answers:
            path = sheets[0].path
            raise InputError(f"{path} has no column for any of `items=`; {survey.HOW_TO_MATCH}")
        found = people.cohorts(answers, points) if answers else []
        require_ratings([cohort for _, cohort in found], "answer", sheets)
        return found


def _with_no_persona(conditions: Conditions) -> Conditions:
    plain = [group for group in conditions.groups if group.factors.get("persona", "none") == "none"]
    return conditions._replace(groups=plain)


def _top(conditions: Conditions) -> float:
    return max(m.bounds[1] or 0 for m in conditions.groups[0].measures.values() if m.bounds)


def _answers(conditions: Conditions, kind: str) -> Estimate:
    """The mean unkeyed answer to one kind of item."""
    where: Filter = {"reversed": KINDS.index(kind)}
    answers = Measure(name="raw answer", column="answer", where=where, bounds=(1, _top(conditions)))
    return conditions.pooled(conditions.sampled_alike(answers))


ANALYSIS = QuestionnaireAnalysis
