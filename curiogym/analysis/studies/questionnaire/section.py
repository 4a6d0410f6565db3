"""The questionnaire's counterparts of Wang's Tables 2 and 3 and Figure 3."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from curiogym.analysis.figures.canvas import Labels
from curiogym.analysis.figures.plots import heat_map
from curiogym.analysis.figures.points import MAX_ROWS
from curiogym.analysis.load.groups import Group
from curiogym.analysis.report.blocks import Figure, Part, Table
from curiogym.analysis.scores.paired import contenders
from curiogym.analysis.stats.intervals import Estimate
from curiogym.analysis.studies.questionnaire import statistics
from curiogym.analysis.studies.questionnaire.published_models import MEANS, OMEGAS, SUBSCALES

NORMS, PUBLISHED = "people (5DCR norms)", "{} (Wang et al.)"


def questionnaire_parts(groups: Sequence[Group]) -> list[Part]:
    study, shown = groups[0].study, contenders(groups)[:MAX_ROWS]
    means = _means(shown)
    places = _places(shown, groups)
    tables = [
        Table(
            f"{study}-subscales",
            "Subscale means and spreads",
            means,
            "After Wang's Table 2. People's published SD is over respondents. A model's "
            "respondents are repeats of one model, so its SD is sampling noise."
            + " Wang et al. do not say that they reversed ST."
            * _has_norms(shown),
        ),
        Table(
            f"{study}-omega",
            "McDonald's omega",
            _omegas(groups[:MAX_ROWS]),
            "After Wang's Table 3. Omega runs from 0 to 1, and says how far a subscale's items "
            "measure one thing.",
        ),
    ]
    figures, ranks = [], _wide(means, "rank")
    if len(ranks) > 1 and ranks.notna().any(axis=None):
        drawing = heat_map(Labels("Ranks", "Subscale", "Who answered"), ranks, digits=0, reach=0)
        caption = "After Wang's Figure 3a: 1 is the highest mean on a subscale."
        figures.append(Figure(f"{study}-ranks", drawing, caption))
    if len(places):
        caption = (
            "Where each mean lies among people. Repeats are one model measured many times, so "
            "nothing is tested. Imported people are comparable only if they had the same items."
        )
        tables.insert(1, Table(f"{study}-place", "Place among people", places, caption))
        first = places[places["people"] == places["people"].iloc[0]]
        if (gaps := _wide(first, "Cohen's d")).notna().any(axis=None):
            labels = Labels("Distance from people, as Cohen's d", "Subscale", "Who answered")
            caption = f"After Wang's Figure 3b, against {first['people'].iloc[0]}."
            figures.append(Figure(f"{study}-cohens-d", heat_map(labels, gaps, 2, 2), caption))
    return [Part("Spreads, ranks and reliability", figures=figures, tables=tables, folded=True)]


def _means(groups: Sequence[Group]) -> pd.DataFrame:
    rows: dict[tuple[str, str], list[Any]] = {}
    for group in groups:
        for name in statistics.subscales(group):
            spreads = statistics.spreads(group, name)
            rows[group.label, name] = [group.scores[name].estimate, *spreads]
            for human in group.measures[name].human:
                rows[NORMS, name] = [Estimate(human.value, human.low, human.high), None, human.sd]
    for model, (means, sds) in MEANS.items() if _has_norms(groups) else ():
        for name, mean, sd in zip(SUBSCALES, means, sds, strict=True):
            rows[PUBLISHED.format(model), name] = [Estimate(mean), sd, None]
    table = pd.DataFrame(
        [[*key, *row] for key, row in sorted(rows.items(), key=lambda pair: pair[0][0] == NORMS)],
        columns=["agent", "subscale", "mean", "SD over single answers", "SD over respondents"],
    )
    values = table["mean"].map(lambda each: each.value).astype(float).round(9)
    ranks = values.groupby(table["subscale"]).rank(method="min", ascending=False)
    return table.assign(rank=ranks.astype("Int64"))


def _places(shown: Sequence[Group], groups: Sequence[Group]) -> pd.DataFrame:
    rows = []
    for group in shown:
        for name in statistics.subscales(group):
            if (mean := group.scores[name].estimate.value) is not None:
                own = statistics.respondent_scores(group, name)
                for people in statistics.samples(group, name, groups):
                    names = {"agent": group.label, "subscale": name, "people": people.name}
                    rows.append(names | statistics.place(mean, own, people))
    return pd.DataFrame(rows)


def _omegas(groups: Sequence[Group]) -> pd.DataFrame:
    rows = [
        {"agent": group.label}
        | {n: statistics.omega(group, n) for n in statistics.subscales(group)}
        for group in groups
    ]
    if _has_norms(groups):
        for model, omegas in OMEGAS.items():
            published = dict(zip(SUBSCALES, map(Estimate, omegas), strict=True))
            rows.append({"agent": PUBLISHED.format(model)} | published)
        rows.append({"agent": NORMS} | {n: Estimate(w) for n, w in statistics.HUMAN_OMEGA.items()})
    return pd.DataFrame(rows)


def _has_norms(groups: Sequence[Group]) -> bool:
    return any(group.study_spec.options.get("norms") for group in groups)


def _wide(table: pd.DataFrame, column: str) -> pd.DataFrame:
    wide = table.pivot(index="agent", columns="subscale", values=column).astype(float)
    return wide.loc[table["agent"].unique(), table["subscale"].unique()]
