"""Where a seat's agent was swept: every subject against every partner."""

from collections.abc import Sequence

import pandas as pd

from curiogym.analysis.figures.canvas import Labels
from curiogym.analysis.figures.plots import heat_map
from curiogym.analysis.figures.points import MAX_ROWS
from curiogym.analysis.formats import heading
from curiogym.analysis.load.groups import Group
from curiogym.analysis.report.blocks import Figure, Part, Table
from curiogym.envs.core.study import SUBJECT


def cross_play_parts(groups: Sequence[Group]) -> list[Part]:
    subjects = [group for group in groups if group.seat == SUBJECT]
    seats = dict.fromkeys(s for g in subjects for s in g.study_spec.partners if s in g.factors)
    return [_matrices([g for g in subjects if seat in g.factors], seat) for seat in seats]


def _matrices(groups: Sequence[Group], seat: str) -> Part:
    part = Part(f"Each subject with each {seat}")
    is_paid = any(group.episodes["reward"].any() for group in groups)
    for name, measure in groups[0].measures.items():
        if not (measure.headline or (measure.per == "episode" and is_paid)):
            continue
        rows: dict[str, dict[str, object]] = {}
        for group in (group for group in groups if name in group.scores):
            row = rows.setdefault(group.label_without(seat), {})
            row[str(group.factors[seat])] = group.scores[name].estimate
        matrix = pd.DataFrame.from_dict(rows, orient="index").iloc[:MAX_ROWS, :MAX_ROWS]
        values = matrix.map(lambda cell: getattr(cell, "value", None)).astype(float)
        file, caption = (
            f"{groups[0].study}-{name}-by-{seat}",
            f"The subject's, with a column for each {seat}.",
        )
        if values.notna().any(axis=None):
            labels = Labels(heading(name), heading(seat), "Subject")
            drawing = heat_map(labels, values, 2, float(values.abs().max(axis=None)) or 1)
            part.figures.append(Figure(f"{file}-matrix", drawing, f"{measure.about}. {caption}"))
        part.tables.append(
            Table(file, name, matrix.rename_axis(f"subject \\ {seat}").reset_index(), caption)
        )
    return part
