"""The candy machine's counterparts of Liquin's Table 1, Figures 1 and 2, and other tests."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice, product
from typing import Any

import pandas as pd

from curiogym.analysis import liquin
from curiogym.analysis.figures.canvas import Labels
from curiogym.analysis.figures.plots import PEOPLE_COLOUR, Point, heat_map, interval_plot
from curiogym.analysis.figures.points import Colours, colours_of
from curiogym.analysis.formats import p_value
from curiogym.analysis.load.groups import Group
from curiogym.analysis.load.people.published import human_scores, published_among, published_name
from curiogym.analysis.report.blocks import Figure, Part, Table
from curiogym.analysis.scores.paired import contenders
from curiogym.analysis.stats.intervals import Estimate
from curiogym.analysis.stats.mixed import LikelihoodRatio
from curiogym.analysis.studies.candy_machine.beside_people import people_part
from curiogym.analysis.studies.candy_machine.profiles import published_people
from curiogym.analysis.studies.candy_machine.statistics import MOST_EPISODES, participants
from curiogym.envs.candy_machine.measures import FEATURE_NAMES
from curiogym.envs.observer import PAPER_FEATURES

MAX_GROUPS, MAX_PAIRS = 8, 6
TABLE_1 = "After Liquin's Table 1: standardised slopes, with intervals clustered by participant."
CHECKS = "Understanding the task makes both effects positive. A value estimate counts once."
INTERACTIONS = "Each model has two groups. The difference is the second's slope minus the first's."
PAPERS = (
    "“Paper's” columns are the random-intercept model of Liquin et al., whose intervals and "
    "p-values are too small. Base claims on the clustered ones."
)


def candy_parts(groups: Sequence[Group], epsilon: float, is_audit: bool) -> list[Part]:
    study, colours = groups[0].study, colours_of(groups[0].peers)
    # People first: a long sweep must not crowd them out.
    main = sorted(contenders(groups), key=lambda group: group.kind != "people")[:MAX_GROUPS]
    tabled = list(groups) if len(groups) <= MAX_GROUPS else main
    text = [
        "A squirrel sometimes adds a candy or steals one. The features say what an ideal observer "
        f"makes of each pull, if it assumes that the squirrel steps in at a rate of {epsilon:.3g}.",
        "; ".join(f"{name} is {words}" for name, words in FEATURE_NAMES.items()) + ".",
    ]
    if len(tabled) < len(groups):
        text.append(f"These parts cover {len(tabled)} of the {len(groups)} groups.")
    if any(len(group.episodes) > MOST_EPISODES for group in groups):
        text.append(
            f"From here on, models are fitted to each group's first {MOST_EPISODES:,} episodes. "
            "The single-feature regressions just below, like all measures, use every episode."
        )
    multiple = {group: liquin.multiple_regressions(participants(group)) for group in tabled}
    correlations = liquin.feature_correlations(*(participants(group) for group in main))
    figures = list(_figure_2({g: multiple[g] for g in main}, groups, epsilon, colours))
    if correlations.table.notna().any(axis=None):
        labels = Labels("Correlations between the features", "Feature", "Feature")
        caption = f"After Liquin's Figure 1, over {correlations.n:,} pulls."
        drawing = heat_map(labels, correlations.table, digits=2, reach=1)
        figures.append(Figure(f"{study}-correlations", drawing, caption))

    def table(name: str, title: str, rows: pd.DataFrame, caption: str = "") -> Table:
        return Table(f"{study}-{name}", title, rows, caption)

    table_1 = table("table-1", "Single-feature regressions", _table_1(main, groups), TABLE_1)
    named = correlations.table.rename_axis("feature").reset_index()
    details = [
        table("single", "Single-feature regressions", _single(tabled), PAPERS),
        table("multiple", "Multiple regressions", _multiple(multiple)),
        table("feature-correlations", "Feature correlations", named),
        table("checks", "Manipulation checks", _checks(tabled), CHECKS),
    ]
    if len(main) > 1:
        rows = _interactions(main)
        details.append(table("interactions", "Group-by-feature interactions", rows, INTERACTIONS))
    return [
        Part("What sets off its curiosity", text, figures, [table_1]),
        people_part(groups, epsilon, is_audit),
        Part("The rest of Liquin's analysis", tables=details, folded=True),
    ]


def _table_1(main: Sequence[Group], groups: Sequence[Group]) -> pd.DataFrame:
    names = {feature: f"beta_{feature}" for feature in PAPER_FEATURES}
    return pd.DataFrame(
        {"feature": feature}
        | {g.label: g.scores[name].estimate for g in main if name in g.scores}
        | human_scores(name, groups)
        for feature, name in names.items()
    )


def _figure_2(
    fits: dict[Group, Any], groups: Sequence[Group], epsilon: float, colours: Colours
) -> Iterator[Figure]:
    people = {
        n: p for n, p in published_people(epsilon).items() if n not in published_among(groups)
    }
    for model, features in liquin.MODELS.items():
        points = []
        for feature in features:
            rows = [(g.label, fit[model][feature].clustered, colours[g]) for g, fit in fits.items()]
            rows += [
                (published_name(name, groups), sample.multiple[model][feature], PEOPLE_COLOUR)
                for name, sample in people.items()
            ]
            points += [Point(f"{feature}, {label}", estimate, ink) for label, estimate, ink in rows]
        if any(fit[model][features[0]].clustered.value is not None for fit in fits.values()):
            axis = "Standardised weight in the rating of curiosity"
            title = f"Weights, taking surprise as {FEATURE_NAMES[model]}"
            labels = Labels(title, axis, "Feature, and who played")
            name, caption = f"{groups[0].study}-regression-{model}", "After Liquin's Figure 2."
            yield Figure(name, interval_plot(labels, points, levels={"no effect": 0}), caption)


def _single(groups: Sequence[Group]) -> pd.DataFrame:
    return pd.DataFrame(
        {"agent": group.label, "feature": feature} | _both_ways(coefficient)
        for group in groups
        for feature, coefficient in liquin.single_regressions(participants(group)).items()
    )


def _multiple(fits: dict[Group, Any]) -> pd.DataFrame:
    return pd.DataFrame(
        {"agent": group.label, "model": model, "feature": feature} | _both_ways(coefficient)
        for group, fit in fits.items()
        for model, coefficients in fit.items()
        for feature, coefficient in coefficients.items()
    )


def _checks(groups: Sequence[Group]) -> pd.DataFrame:
    checks = {
        "value estimate, better minus worse": liquin.value_estimate_check,
        "outcome by condition": liquin.outcome_by_condition_check,
    }
    rows = []
    for group, (name, check) in product(groups, checks.items()):
        found = check(participants(group))
        effect = {"agent": group.label, "check": name, "effect, clustered": found.clustered}
        rows.append(effect | _test(found.paper))
    return pd.DataFrame(rows)


def _interactions(groups: Sequence[Group]) -> pd.DataFrame:
    rows = []
    for first, second in islice(combinations(groups, 2), MAX_PAIRS):
        paired = bool(set(first.episodes["seed"].dropna()) & set(second.episodes["seed"].dropna()))
        for name, model in liquin.cross_group_models(
            participants(first), participants(second), paired=paired
        ).items():
            rows += [
                {"first": first.label, "second": second.label, "model": name}
                | {"AIC": Estimate(model.aic, note=model.note), "feature": feature}
                | {"difference, clustered": interaction.clustered.estimate}
                | {"p, clustered": p_value(interaction.clustered.p), **_test(interaction.paper)}
                for feature, interaction in model.interactions.items()
            ]
    return pd.DataFrame(rows)


def _both_ways(coefficient: liquin.Coefficient) -> dict[str, Any]:
    return {"paper's": coefficient.paper, "clustered": coefficient.clustered}


def _test(test: LikelihoodRatio) -> dict[str, Any]:
    return {"paper's χ²": Estimate(test.chi_square, note=test.note), "paper's p": p_value(test.p)}
