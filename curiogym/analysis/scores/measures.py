"""Computing a declared measure from a table of trials."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from curiogym.analysis.base import Statistic
from curiogym.analysis.stats.computable import CannotComputeError
from curiogym.analysis.stats.contrasts import difference
from curiogym.analysis.stats.crossed import crossed
from curiogym.analysis.stats.intervals import (
    Crossing,
    Estimate,
    Score,
    function_estimate,
    mean_estimate,
)
from curiogym.analysis.stats.regression import fit_clustered, fit_logit, with_dummies
from curiogym.analysis.stats.weights import WEIGHT, weights_of
from curiogym.envs.core.measure import Measure

Mask = NDArray[np.bool_]
Split = tuple[Mask, Mask, Mask]

NONE_OF_THIS_KIND = "no trial was of this kind"
ONE_SIDED = "it compares two kinds of trial, and only one came up"
CUT_OFF = "every trial was cut off"
UNREAD = "no answer could be read"
INCOMPLETE = "no episode is complete"
OVER_EPISODES = ("episode_mean", "total")
CLUSTER = "clustered by"  # a column of its own, which no table of results shows


def mean(rows: pd.DataFrame, measure: Measure) -> Estimate:
    values = values_of(rows, measure)
    # Rewards that are all 0 do not show that 0 and 1 are all that can be earned.
    is_flat = measure.per == "episode" and np.ptp(values) == 0
    bounds = measure.bounds or ((-np.inf, None) if is_flat else None)
    return mean_estimate(values, rows[measure.cluster], bounds, weights_of(rows))


def over_episodes(rows: pd.DataFrame, measure: Measure) -> Estimate:
    """The mean over episodes of each one's sum, or of its mean."""
    grouped = pd.Series(values_of(rows, measure)).groupby(rows["episode"].to_numpy(), sort=False)
    values = grouped.sum() if measure.statistic == "total" else grouped.mean()
    episodes = rows.drop_duplicates("episode")
    if measure.stimulus and rows.groupby("episode")[measure.stimulus].nunique().max() > 1:
        raise CannotComputeError("its stimulus changes within an episode, so it must be a `mean`")
    return mean_estimate(values, episodes[measure.cluster], measure.bounds, weights_of(episodes))


def regression(rows: pd.DataFrame, measure: Measure) -> Estimate:
    """The weight of the predictor, over the trials that have it and every covariate."""
    predictor = str(measure.predictor)
    rows = rows.dropna(subset=[predictor, *measure.covariates])
    if not pd.api.types.is_numeric_dtype(rows[predictor]):
        raise CannotComputeError(f"the column {predictor!r} does not hold numbers")
    fit = fit_logit if measure.statistic == "logit" else fit_clustered
    design = with_dummies(rows[list(dict.fromkeys([predictor, *measure.covariates]))], predictor)
    found = fit(values_of(rows, measure), design, rows[measure.cluster], weights_of(rows))
    return found.estimate(predictor)


def own_function(rows: pd.DataFrame, measure: Measure) -> Estimate:
    """It knows of no weights, so tasks are made to weigh equally by leaving out extra repeats."""
    assert callable(measure.statistic)
    note = ""
    if WEIGHT in rows:
        fewest = round(1 / rows[WEIGHT].max())
        rows = rows[rows.groupby("task")["repeat"].rank("dense") <= fewest].drop(columns=WEIGHT)
        note = f"on the first {fewest} of each task's repeats"
    try:
        estimate = function_estimate(measure.statistic, rows, measure.cluster, measure.bounds)
    except Exception as error:  # the user's, which must not cost them the rest of the report
        raise CannotComputeError(f"its function raised {error!r:.200}") from error
    return estimate.noted(note)


GENERIC: dict[Any, Statistic] = {
    "mean": mean,
    "episode_mean": over_episodes,
    "total": over_episodes,
    "slope": regression,
    "logit": regression,
}


def statistic_of(measure: Measure, own: Mapping[str, Statistic]) -> Statistic | None:
    """How to compute a measure, unless that takes code which is not at hand."""
    if callable(measure.statistic):
        return own_function
    return GENERIC.get(measure.statistic) or own.get(measure.statistic)


def score(trials: pd.DataFrame, measure: Measure, statistic: Statistic) -> Score:
    """A measure's value for one group's trials, or the reason why it has none."""
    if trials.empty:
        return Score(Estimate(note="no episode has finished with a trial to score"))
    splits = [(side, split_trials(trials, side)) for side in measure.sides]
    tables, counted = [trials] * len(splits), splits
    if measure.within and measure.within in trials:
        tables, counted = _stratified(trials, measure, splits)
    if measure.at_worst and any(used.any() for _, (used, _, _) in counted):
        sides = [_at_worst(tables[end], *pair, end, statistic) for end, pair in enumerate(counted)]
    else:
        sides = [_estimate(tables[end], *pair, statistic) for end, pair in enumerate(counted)]
    estimate = replace(
        reduce(partial(difference, is_score=True), sides), n=sum(side.n for side in sides)
    )
    if estimate.note == NONE_OF_THIS_KIND and any(used.any() for _, (used, _, _) in splits):
        estimate = replace(estimate, note=ONE_SIDED)
    relevant = np.logical_or.reduce([split[1] for _, split in splits])
    if not relevant.any():
        return Score(estimate)
    flags = [_flag(trials, flag)[relevant] for flag in ("invalid", "truncated")]
    units = np.column_stack([*flags, weights_of(trials)[relevant]])
    if measure.statistic in OVER_EPISODES:
        units = pd.DataFrame(units).groupby(trials["episode"].to_numpy()[relevant]).max().to_numpy()
    return Score(estimate, *np.average(units[:, :2], axis=0, weights=units[:, 2]).tolist())


def _stratified(
    trials: pd.DataFrame, measure: Measure, splits: list[tuple[Measure, Split]]
) -> tuple[list[pd.DataFrame], list[tuple[Measure, Split]]]:
    """Each side's trials, with Mantel and Haenszel's weights. A one-sided stratum is left out."""
    strata, weights = (
        pd.factorize(trials[measure.within], use_na_sentinel=False)[0],
        weights_of(trials),
    )
    masks = [used | (lost & measure.at_worst) for _, (used, _, lost) in splits]
    first, second = (np.bincount(strata, weights * mask)[strata] for mask in masks)
    has_both = (first > 0) & (second > 0)
    tables = [
        trials.assign(**{WEIGHT: weights * other / np.where(has_both, first + second, 1)})
        for other in (second, first)
    ]
    return tables, [(side, (u & has_both, r, lost & has_both)) for side, (u, r, lost) in splits]


def _at_worst(
    trials: pd.DataFrame, side: Measure, split: Split, end: int, statistic: Statistic
) -> Estimate:
    """Manski's (1990) bound. Lost trials take the low `end`, or the high in what is taken off."""
    used, relevant, lost = split
    values = np.full(len(trials), (side.bounds or (np.nan, np.nan))[end], float)
    values[used] = values_of(trials[used], side) if used.any() else []
    filled, plain = trials.assign(**{side.column: values}), side.model_copy(update={"equals": None})
    return _estimate(filled, plain, (used | lost, relevant, lost & False), statistic)


def _estimate(
    trials: pd.DataFrame, measure: Measure, split: Split, statistic: Statistic
) -> Estimate:
    used, relevant, lost = split
    rows, column = _usable(trials, measure, split), measure.column
    try:
        if not relevant.any() and column not in trials and not measure.where:
            raise KeyError(column)
        if not used.any():
            all_lost = lost.any() and (lost == relevant).all()
            why = UNREAD if trials["invalid"][lost].any() else CUT_OFF
            return Estimate(note=why if all_lost else NONE_OF_THIS_KIND)
        if rows.empty:
            return Estimate(note=INCOMPLETE)
        if measure.equals is None and statistic is not own_function:
            if not pd.api.types.is_numeric_dtype(rows[column]):
                return Estimate(note=f"the column {column!r} does not hold numbers")
            if np.isinf(values_of(rows, measure)).any():
                return Estimate(note=f"the column {column!r} holds an infinite number")
        return _crossed(statistic, rows, measure) if measure.stimulus else statistic(rows, measure)
    except KeyError as absent:
        return Estimate(note=f"no trial recorded {absent}")
    except CannotComputeError as reason:
        return Estimate(note=str(reason))


def _crossed(statistic: Statistic, rows: pd.DataFrame, measure: Measure) -> Estimate:
    """The statistic by unit, by stimulus and by both. Hashes name those alike in every group."""

    def clustered_by(*columns: Any) -> Estimate:
        labels = np.zeros(len(rows), np.uint64)
        for own in (rows[column] for column in dict.fromkeys(columns)):
            keys = own.to_numpy(float if pd.api.types.is_numeric_dtype(own) else object)
            labels = pd.util.hash_array(labels ^ pd.util.hash_array(keys))
        by_label = measure.model_copy(update={"cluster": CLUSTER, "stimulus": None})
        return statistic(rows.assign(**{CLUSTER: labels.view(np.int64)}), by_label)

    if measure.stimulus not in rows:
        raise CannotComputeError(f"no trial recorded its stimulus, {measure.stimulus!r}")
    unit = ("task", "repeat") if measure.cluster == "episode" else (measure.cluster,)
    by_stimulus, by_cell = clustered_by(measure.stimulus), clustered_by(measure.stimulus, *unit)
    lowest, highest = measure.bounds or (-np.inf, None)
    limits = lowest, np.inf if highest is None else highest
    return crossed(Crossing(statistic(rows, measure), by_stimulus, by_cell, *limits))


def scored_episodes(trials: pd.DataFrame, measure: Measure) -> set[str]:
    """Every episode, but for those that unreadable replies left without a value."""
    lost = {e for side in measure.sides for e in trials["episode"][split_trials(trials, side)[2]]}
    valued = {e for side in measure.sides for e in usable_rows(trials, side)["episode"].unique()}
    return set(trials["episode"].unique()) - (lost - valued)


def usable_rows(trials: pd.DataFrame, measure: Measure) -> pd.DataFrame:
    """The trials that a measure is computed from."""
    return _usable(trials, measure, split_trials(trials, measure))


def _usable(trials: pd.DataFrame, measure: Measure, split: Split) -> pd.DataFrame:
    used, _, lost = split
    if measure.statistic == "total":
        used = used & ~trials["episode"].isin(trials["episode"][lost]).to_numpy()
    return trials if used.all() else trials[used].reset_index(drop=True)


def split_trials(trials: pd.DataFrame, measure: Measure) -> Split:
    """The trials that count; those that the invalid rate is taken over; and the lost among them.

    A filter on something that lost trials lack, such as whether the guess was right, cannot say
    which of them belong. The rate is then taken without that filter.
    """
    nothing = pd.Series(np.nan, trials.index)
    used = trials.get(measure.column, nothing).notna().to_numpy()
    lost = (_flag(trials, "invalid") | _flag(trials, "truncated")) & ~used
    relevant = used | lost
    for name, wanted in measure.where.items():
        column = trials.get(name, nothing)
        equal = column.isin(wanted if isinstance(wanted, list) else [wanted]).to_numpy(bool)
        used = used & equal
        if not (relevant & lost & column.isna().to_numpy()).any():
            relevant = relevant & equal
    return used, relevant, lost & relevant


def score_table(rows: list[Any], columns: list[str], *numbers: str) -> pd.DataFrame:
    """A table whose estimates, rates and other `numbers` are floats, though all be missing."""
    floats = {"value", "low", "high", "invalid_rate", "truncated_rate", *numbers}.intersection(
        columns
    )
    return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(floats, float))


def values_of(rows: pd.DataFrame, measure: Measure) -> np.ndarray:
    column = rows[measure.column]
    return np.asarray(column if measure.equals is None else column == measure.equals, float)


def _flag(trials: pd.DataFrame, name: str) -> Mask:
    return np.asarray(trials[name], bool)
