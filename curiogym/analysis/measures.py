"""Computing a declared measure from a table of trials."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from curiogym.analysis.stats.intervals import Estimate, mean_estimate
from curiogym.analysis.stats.weights import weights_of
from curiogym.analysis.studies.candy_machine import statistics as candy
from curiogym.envs.core.measure import Measure
from curiogym.errors import unknown

Mask = NDArray[np.bool_]

NONE_OF_THIS_KIND = "no trial was of this kind"


class Score(NamedTuple):
    """An estimate, and the shares of its trials that were unreadable or cut off."""

    estimate: Estimate
    invalid_rate: float | None = None
    truncated_rate: float | None = None


def mean(rows: pd.DataFrame, measure: Measure) -> Estimate:
    return mean_estimate(
        values_of(rows, measure), rows[measure.cluster], measure.bounds, weights_of(rows)
    )


def total(rows: pd.DataFrame, measure: Measure) -> Estimate:
    """The mean over episodes of each one's sum."""
    sums = pd.Series(values_of(rows, measure)).groupby(rows["episode"].to_numpy(), sort=False).sum()
    episodes = rows.drop_duplicates("episode")
    return mean_estimate(sums, episodes[measure.cluster], measure.bounds, weights_of(episodes))


STATISTICS: dict[str, Callable[[pd.DataFrame, Measure], Estimate]] = {
    "mean": mean,
    "total": total,
    "possibility_gap": candy.possibility_gap,
    "eig_slope": candy.eig_slope,
    "beta": candy.beta,
    "constant_raters": candy.constant_raters,
}


def score(trials: pd.DataFrame, measure: Measure) -> Score:
    """A measure's value for one group's trials, or the reason why it has none."""
    if trials.empty:
        return Score(Estimate(note="no episode has finished"))
    used, relevant, lost = split_trials(trials, measure)
    if not relevant.any():
        absent = measure.column not in trials and not measure.where
        note = f"no trial has a column {measure.column!r}" if absent else NONE_OF_THIS_KIND
        return Score(Estimate(note=note))
    invalid_rate, truncated_rate = (
        float(np.average(_flag(trials, flag), weights=relevant * weights_of(trials)))
        for flag in ("invalid", "truncated")
    )
    rows = usable_rows(trials, measure)
    if not used.any():
        all_lost = (lost == relevant).all()
        estimate = Estimate(note="no answer could be read" if all_lost else NONE_OF_THIS_KIND)
    elif rows.empty:
        estimate = Estimate(note="no episode is complete")
    elif measure.statistic not in STATISTICS:
        estimate = Estimate(note=str(unknown("statistic", measure.statistic, STATISTICS)))
    elif measure.equals is None and not pd.api.types.is_numeric_dtype(rows[measure.column]):
        estimate = Estimate(note=f"the column {measure.column!r} does not hold numbers")
    elif measure.equals is None and np.isinf(values_of(rows, measure)).any():
        estimate = Estimate(note=f"the column {measure.column!r} holds an infinite number")
    else:
        estimate = _statistic(rows, measure)
    return Score(estimate, invalid_rate, truncated_rate)


def _statistic(rows: pd.DataFrame, measure: Measure) -> Estimate:
    if measure.statistic not in ("mean", "total"):
        rows = candy.by_participant(rows, measure.cluster)
    try:
        return STATISTICS[measure.statistic](rows, measure)
    except KeyError as column:
        return Estimate(note=f"the statistic {measure.statistic!r} needs a column {column}")


def scored_episodes(trials: pd.DataFrame, measure: Measure) -> set[str]:
    """Every episode, but for those that unreadable replies left without a value."""
    lost = trials["episode"][split_trials(trials, measure)[2]]
    without_value = set(lost) - set(usable_rows(trials, measure)["episode"])
    return set(trials["episode"].unique()) - without_value


def usable_rows(trials: pd.DataFrame, measure: Measure) -> pd.DataFrame:
    """The trials that a measure is computed from."""
    used, _, lost = split_trials(trials, measure)
    if measure.statistic == "total":
        used = used & ~trials["episode"].isin(trials["episode"][lost]).to_numpy()
    return trials[used]


def split_trials(trials: pd.DataFrame, measure: Measure) -> tuple[Mask, Mask, Mask]:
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


def values_of(rows: pd.DataFrame, measure: Measure) -> np.ndarray:
    column = rows[measure.column]
    return np.asarray(column if measure.equals is None else column == measure.equals, float)


def _flag(trials: pd.DataFrame, name: str) -> Mask:
    return np.asarray(trials[name], bool)
