"""The analysis of Liquin, Callaway and Lombrozo, for any group's candy-machine trials.

Each result comes in two forms. `paper` is their random-intercept model, which reproduces what they
print but assumes that all participants share one slope, so its intervals and p-values are too
small. `clustered` leaves out one participant at a time, and is the one to base a claim on.
What cannot be computed is `None`, and a `note` beside it says why.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from curiogym.analysis.stats.computable import CannotComputeError, require_varying
from curiogym.analysis.stats.intervals import NO_SPREAD, Estimate, mean_estimate
from curiogym.analysis.stats.mixed import LikelihoodRatio, fit_mixed, likelihood_ratio
from curiogym.analysis.stats.regression import Contrast, fit_clustered
from curiogym.envs.observer import PAPER_FEATURES

# The paper names each multiple regression after its one surprise feature.
MODELS = {
    surprise: (surprise, "value_uncertainty", "query_eig", "value_eig")
    for surprise in ("surprise_it", "surprise_full", "surprise_mean", "surprise_map")
}
TRIGGERS = ("surprise_it", "value_uncertainty", "value_eig")
MIN_PULLS = 3  # two points always correlate perfectly
ALL_CONSTANT = "every participant gave one rating throughout"


def rows_with(trials: pd.DataFrame, columns: Sequence[str], what: str) -> pd.DataFrame:
    """The trials that have all of some columns. A column that no trial had is absent."""
    if trials.empty:
        raise CannotComputeError("no episode has finished")
    keys = [key for key in ("episode", "task", "repeat") if key in trials]
    rows = trials.reindex(columns=[*keys, *columns]).dropna(subset=list(columns))
    if rows.empty:
        raise CannotComputeError(f"no {what} could be read")
    return rows.reset_index(drop=True)


def standardised(rated: pd.DataFrame) -> pd.DataFrame:
    """The trials of those whose ratings vary, with `z`: the rating z-scored within participant."""
    ratings = rated["curiosity"].astype(float)
    by_participant = ratings.groupby(rated["episode"])
    spread = by_participant.transform("std")
    rated = rated.assign(z=(ratings - by_participant.transform("mean")) / spread)
    return rated if (spread > 0).all() else rated[spread > 0]


def z_scored_ratings(
    trials: pd.DataFrame, features: Sequence[str] = PAPER_FEATURES
) -> pd.DataFrame:
    """The rated pulls of those whose ratings vary, with `z`."""
    rows = standardised(rows_with(trials, ["curiosity", *features], "rating"))
    if rows.empty:
        raise CannotComputeError(ALL_CONSTANT)
    return rows.reset_index(drop=True)


def z_scored_features(rows: pd.DataFrame, features: Sequence[str]) -> pd.DataFrame:
    table = rows[list(features)].astype(float)
    require_varying(table)
    return (table - table.mean()) / table.std()


@dataclass(frozen=True)
class Coefficient:
    """A standardised slope. The two values agree unless the random intercepts have variance."""

    paper: Estimate
    clustered: Estimate


@dataclass(frozen=True)
class Correlations:
    """A feature-by-feature `table` over `n` pulls. `note` explains any NaN in it."""

    table: pd.DataFrame
    n: int
    note: str = ""


def single_regressions(trials: pd.DataFrame) -> dict[str, Coefficient]:
    """Table 1: the rating, z-scored within participant, on each feature, z-scored within group."""
    fits = _regressions(trials, {feature: (feature,) for feature in PAPER_FEATURES})
    return {feature: fit[feature] for feature, fit in fits.items()}


def multiple_regressions(trials: pd.DataFrame) -> dict[str, dict[str, Coefficient]]:
    """Figure 2: for each of `MODELS`, its four coefficients, scaled as in Table 1."""
    return _regressions(trials, MODELS)


def feature_correlations(*groups: pd.DataFrame) -> Correlations:
    """Figure 1: Pearson's r over all pulls of the groups together, whether rated or not."""
    names = list(PAPER_FEATURES)
    tables = [trials.reindex(columns=names).to_numpy(float) for trials in groups]
    pulls = pd.DataFrame(np.vstack([np.empty((0, len(names))), *tables]), columns=names).dropna()
    if len(pulls) < MIN_PULLS:
        note = f"correlations need {MIN_PULLS} pulls, and there are {len(pulls)}"
        return Correlations(pd.DataFrame(np.nan, names, names), len(pulls), note)
    varies = pulls.max() - pulls.min() > NO_SPREAD
    table = pulls.loc[:, varies].corr().reindex(index=names, columns=names)
    note = "; ".join(f"{name} does not vary" for name in varies.index[~varies])
    return Correlations(table, len(pulls), note)


def _regressions(
    trials: pd.DataFrame, models: Mapping[str, Sequence[str]]
) -> dict[str, dict[str, Coefficient]]:
    try:
        rows = z_scored_ratings(trials)
    except CannotComputeError as reason:
        return {model: _no_coefficients(features, reason) for model, features in models.items()}
    rows["episode"] = pd.factorize(rows["episode"])[0]
    return {model: _regression(rows, features) for model, features in models.items()}


def _regression(rows: pd.DataFrame, features: Sequence[str]) -> dict[str, Coefficient]:
    try:
        predictors = z_scored_features(rows, features)
        ours = fit_clustered(rows["z"], predictors, rows["episode"])
    except CannotComputeError as reason:
        return _no_coefficients(features, reason)
    try:
        theirs = fit_mixed(rows["z"], predictors, rows["episode"], reml=True)
    except CannotComputeError as reason:
        refused = Estimate(n=ours.n, clusters=ours.clusters, note=str(reason))
        return {name: Coefficient(refused, ours.estimate(name)) for name in features}
    return {name: Coefficient(theirs.estimate(name), ours.estimate(name)) for name in features}


def _no_coefficients(features: Sequence[str], reason: CannotComputeError) -> dict[str, Coefficient]:
    nothing = Estimate(note=str(reason))
    return dict.fromkeys(features, Coefficient(nothing, nothing))


@dataclass(frozen=True)
class Interaction:
    """`clustered` is the second group's slope minus the first's, per SD of both groups' pulls."""

    paper: LikelihoodRatio
    clustered: Contrast


@dataclass(frozen=True)
class CrossGroupModel:
    """The REML AIC, or a `note` on why there is none, and each feature's interaction with group."""

    aic: float | None
    interactions: dict[str, Interaction]
    note: str = ""


def cross_group_models(
    first: pd.DataFrame, second: pd.DataFrame, *, paired: bool = False
) -> dict[str, CrossGroupModel]:
    """Each of `MODELS` with group and group-by-feature terms, over both groups' trials.

    As in the paper, the AIC is from the REML fit and each interaction is tested by dropping it from
    the ML fit. Strictly, REML AICs do not compare models whose fixed effects differ.

    With `paired`, for agents that met the same seeds, our own test treats the two episodes of one
    task and repeat as one cluster.
    """
    try:
        rows = pd.concat([_side(first, 0), _side(second, 1)], ignore_index=True)
    except CannotComputeError as reason:
        return {model: _no_model(features, reason) for model, features in MODELS.items()}
    # Two groups can use the same episode ids.
    rows["participant"] = rows.groupby(["group", "episode"]).ngroup()
    rows["unit"] = rows.groupby(["task", "repeat"]).ngroup() if paired else rows["participant"]
    return {model: _model(rows, features) for model, features in MODELS.items()}


def _side(trials: pd.DataFrame, group: int) -> pd.DataFrame:
    try:
        return z_scored_ratings(trials).assign(group=group)
    except CannotComputeError as reason:
        raise CannotComputeError(f"in the {('first', 'second')[group]} group, {reason}") from None


def _model(rows: pd.DataFrame, features: Sequence[str]) -> CrossGroupModel:
    terms = {name: f"group x {name}" for name in features}
    try:
        for _, side in rows.groupby("group"):
            require_varying(side[list(features)])
        predictors = z_scored_features(rows, features).assign(group=rows["group"])
        for name, term in terms.items():
            predictors[term] = predictors[name] * rows["group"]
        ours = fit_clustered(rows["z"], predictors, rows["unit"])
    except CannotComputeError as reason:
        return _no_model(features, reason)

    aic, note = None, ""
    try:
        z, who = rows["z"], rows["participant"]
        full = fit_mixed(z, predictors, who, reml=False)
        tests = {
            name: likelihood_ratio(
                full, fit_mixed(z, predictors.drop(columns=term), who, reml=False)
            )
            for name, term in terms.items()
        }
        aic = fit_mixed(z, predictors, who, reml=True).aic
    except CannotComputeError as reason:
        note = str(reason)
        tests = dict.fromkeys(features, LikelihoodRatio(note=note))
    fewest = int(rows.groupby("group")["unit"].nunique().min())
    interactions = {
        name: Interaction(tests[name], ours.contrast(term, fewest)) for name, term in terms.items()
    }
    return CrossGroupModel(aic, interactions, note)


def _no_model(features: Sequence[str], reason: CannotComputeError) -> CrossGroupModel:
    note = str(reason)
    nothing = Interaction(LikelihoodRatio(note=note), Contrast(Estimate(note=note)))
    return CrossGroupModel(None, dict.fromkeys(features, nothing), note)


@dataclass(frozen=True)
class ManipulationCheck:
    """The paper's test, and the size of the effect, which understanding the task makes positive.

    No check z-scores anything, so participants who gave one rating throughout count here.
    """

    paper: LikelihoodRatio
    clustered: Estimate


def value_estimate_check(trials: pd.DataFrame, *, copies: int = 1) -> ManipulationCheck:
    """Whether the better machine is predicted to give more candy.

    A value estimate is a participant's mean prediction for a machine, and `clustered` is the mean
    of better minus worse. The paper's chi-square counts each estimate once for each of the 20
    trials: `copies=20` reproduces it, and is good for nothing else.
    """
    try:
        rows = rows_with(trials, ["estimate", "better"], "prediction")
    except CannotComputeError as reason:
        return _no_check(str(reason))
    rows = rows.astype({"estimate": float, "better": float})
    differences = mean_differences(rows["estimate"], rows["better"], rows["episode"])
    if differences.empty:
        return _no_check("no participant made a prediction for both machines")
    estimates = rows.groupby(["episode", "better"], as_index=False)["estimate"].mean()
    counted = estimates.loc[estimates.index.repeat(copies)]
    return ManipulationCheck(
        _test_last(counted, "estimate", ["better"]),
        mean_estimate(differences, differences.index, (-1, 1)),
    )


def outcome_by_condition_check(trials: pd.DataFrame) -> ManipulationCheck:
    """Whether candy raises the raw rating with a donor, and lowers it with a thief.

    `clustered` takes each participant's rating after candy minus after none, and gives the mean of
    that with a donor minus its mean with a thief.
    """
    try:
        rows = rows_with(trials, ["curiosity", "candy", "condition"], "rating")
    except CannotComputeError as reason:
        return _no_check(str(reason))
    if rows["condition"].nunique() < 2:
        return _no_check(f"only the {rows['condition'].iloc[0]} condition has ratings")
    rows = rows.astype({"curiosity": float, "candy": float})
    rows["donor"] = (rows["condition"] == "donor").astype(float)
    rows["candy x donor"] = rows["candy"] * rows["donor"]
    test = _test_last(rows, "curiosity", ["candy", "donor", "candy x donor"])
    return ManipulationCheck(test, _difference_between_conditions(rows))


def _difference_between_conditions(rows: pd.DataFrame) -> Estimate:
    effects = mean_differences(rows["curiosity"], rows["candy"], rows["episode"])
    donor = rows.groupby("episode")[["donor"]].first().loc[effects.index]
    fewest = int(min(donor["donor"].sum(), (1 - donor["donor"]).sum()))
    if fewest == 0:
        return Estimate(note="in one condition, no participant rated both outcomes")
    try:
        fit = fit_clustered(effects, donor, effects.index)
    except CannotComputeError:
        return Estimate(note="each condition has a single participant")
    n = int(rows["episode"].isin(effects.index).sum())
    return replace(fit.contrast("donor", fewest).estimate, n=n)


def mean_differences(values: pd.Series, flags: pd.Series, participants: pd.Series) -> pd.Series:
    """Each participant's mean with the flag at 1, minus that with it at 0."""
    on, off = (values[own].groupby(participants[own]).mean() for own in (flags == 1, flags == 0))
    return (on - off).dropna()


def _test_last(rows: pd.DataFrame, response: str, predictors: list[str]) -> LikelihoodRatio:
    if np.ptp(rows[response].to_numpy()) == 0:
        return LikelihoodRatio(note="every answer was the same")
    try:
        full, reduced = (
            fit_mixed(rows[response], rows[names], rows["episode"], reml=False)
            for names in (predictors, predictors[:-1])
        )
    except CannotComputeError as reason:
        return LikelihoodRatio(note=str(reason))
    return likelihood_ratio(full, reduced)


def _no_check(note: str) -> ManipulationCheck:
    return ManipulationCheck(LikelihoodRatio(note=note), Estimate(note=note))
