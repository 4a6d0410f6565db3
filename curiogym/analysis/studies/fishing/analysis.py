"""What fishing adds to the analysis: its people, and each agent's weights on their curves."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import pandas as pd

from curiogym.analysis.base import Analysis
from curiogym.analysis.figures.canvas import Labels
from curiogym.analysis.figures.plots import MAX_LINES, PEOPLE_COLOUR, line_plot
from curiogym.analysis.figures.points import colours_of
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
        colours = {group.label: own for group, own in colours_of(groups[0].peers).items()}
        colours[people] = PEOPLE_COLOUR
        for motive in SCALES:
            labels = Labels(
                f"Weight of {motive}, by age", "Age in years", "Weight in where it looks"
            )
            bands = _by_age(f"weight_{motive}", shown, people)
            lines = pd.DataFrame({name: band["value"] for name, band in bands.items()})
            drawing = line_plot(labels, lines, colours=colours, bands=bands)
            figures.append(Figure(f"{groups[0].study}-{motive}-by-age", drawing))
        text = (
            "People's weights in each age band. An agent has no age, so its weight is a level "
            "line; one with no finite weight has none. The bands are 95% intervals."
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


def _by_age(measure: str, groups: Sequence[Group], name: str) -> dict[str, pd.DataFrame]:
    """For people and for each group, its `value`, `low` and `high` in each age band."""
    bands = published_groups(fishing.__name__).items()
    people = pd.DataFrame.from_dict(
        {band.removeprefix("ages "): own["scores"][measure] for band, own in bands}, "index"
    )
    weights = {group.label: group.scores[measure].estimate for group in groups}
    finite = [(label, own) for label, own in weights.items() if own.value is not None]
    return {name: people} | {
        label: pd.DataFrame({"value": own.value, "low": own.low, "high": own.high}, people.index)
        for label, own in finite[: MAX_LINES - 1]
    }


ANALYSIS = FishingAnalysis
