"""What fishing adds to the analysis: its people, and each agent's weights on their curves."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import pandas as pd

from curiogym.analysis.base import Analysis
from curiogym.analysis.figures.canvas import Labels
from curiogym.analysis.figures.plots import MAX_LINES, line_plot
from curiogym.analysis.load.groups import Group
from curiogym.analysis.load.people.published import is_published, published_name, recognised
from curiogym.analysis.report.blocks import Figure, Part
from curiogym.analysis.scores.paired import contenders
from curiogym.envs import fishing
from curiogym.envs.core.cohorts import Cohort, Person
from curiogym.envs.core.published import published_groups
from curiogym.envs.fishing.ponds import SCALES, look_columns
from curiogym.envs.fishing.tables import COLUMNS, Look, read_anglers
from curiogym.files import FileTable


class FishingAnalysis(Analysis):
    people_tables = (COLUMNS,)

    def section(self, groups: Sequence[Group], is_audit: bool) -> list[Part]:
        shown = [group for group in contenders(groups) if not is_published(group)]
        figures, people = [], published_name("people", groups)
        for motive in SCALES:
            labels = Labels(
                f"Weight of {motive}, by age", "Age in years", "Weight in where it looks"
            )
            drawing = line_plot(labels, _by_age(f"weight_{motive}", shown, people))
            figures.append(Figure(f"{groups[0].study}-{motive}-by-age", drawing))
        text = (
            "People's weights in each age band. An agent has no age, so its weight is a level "
            "line; one with no finite weight has none. The intervals are in the figures above."
        )
        return [Part("Beside children and adults", [text], figures)]

    @classmethod
    def join_people(cls, tables: Sequence[FileTable], study: Any) -> list[Cohort]:
        anglers, notes = read_anglers(tables)
        cohorts = [
            Cohort(band, [Person(a.name, 0, list(map(_trial, a.looks))) for a in own], notes)
            for band, own in groupby(anglers, key=lambda angler: angler.band)
        ]
        return recognised(cohorts, fishing.__name__)


def _trial(look: Look) -> dict[str, Any]:
    left, right = look.ponds
    columns = look_columns(left, right, look.looked_right)
    return columns | {"invalid": int(look.looked_right is None)}


def _by_age(measure: str, groups: Sequence[Group], name: str) -> pd.DataFrame:
    people = {
        band.removeprefix("ages "): figures["scores"][measure]["value"]
        for band, figures in published_groups(fishing.__name__).items()
    }
    weights = {group.label: group.scores[measure].estimate.value for group in groups}
    finite = [(label, weight) for label, weight in weights.items() if weight is not None]
    return pd.DataFrame({name: people, **dict(finite[: MAX_LINES - 1])}, list(people))


ANALYSIS = FishingAnalysis
