"""The candy machine's own statistics. A participant is an episode, and intervals cluster by it."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from curiogym.analysis.base import Statistic
from curiogym.analysis.liquin import ALL_CONSTANT, mean_differences, standardised
from curiogym.analysis.load.groups import Group
from curiogym.analysis.stats.fixed_effects import two_way_slope
from curiogym.analysis.stats.intervals import (
    NO_SPREAD,
    Estimate,
    degrees_of_freedom,
    jackknife,
    mean_estimate,
    numbered,
    reclustered,
    t_estimate,
)
from curiogym.analysis.stats.weights import WEIGHT, weights_of
from curiogym.envs import observer
from curiogym.envs.core.measure import LIFE, Measure

# Trials with a fixed effect each. Later ones share one with those within a tenth of their number.
OWN_EFFECTS = 20
MOST_EPISODES = 5_000  # of a group, in the models that need all their rows in memory


def with_features(trials: pd.DataFrame, epsilon: float) -> pd.DataFrame:
    """The trials with the observer's features computed afresh from machine and outcome."""
    if "candy" not in trials:
        return trials
    pulls = trials[trials["candy"].notna()].sort_values("trial", kind="stable")
    candy = pulls["candy"].astype(int)
    by_machine = candy.groupby([pulls["episode"], pulls["machine"]])
    candy_before = by_machine.cumsum() - candy
    none_before = by_machine.cumcount() - candy_before
    features = observer.features(pulls["condition"], candy_before, none_before, candy, epsilon)
    return trials.assign(
        **{name: pd.Series(values, pulls.index) for name, values in features.items()}
    )


def by_participant(trials: pd.DataFrame, cluster: str) -> pd.DataFrame:
    """The trials with `episode` naming the participant: under replay, the person, who is a task."""
    return trials if cluster == "episode" else trials.assign(episode=trials[cluster])


def participants(group: Group) -> pd.DataFrame:
    """The trials that the section's models are fitted to."""
    trials = group.stored.first(MOST_EPISODES)
    return by_participant(trials, next(iter(group.measures.values())).cluster)


def squirrel_possible(rated: pd.DataFrame) -> pd.Series:
    """Whether the squirrel could have caused each outcome."""
    return (rated["condition"] == "donor") == (rated["candy"] == 1)


def possibility_gap(rated: pd.DataFrame, measure: Measure) -> Estimate:
    """Each one's mean rating when the squirrel could have done it, minus when it could not."""
    gaps = mean_differences(rated["curiosity"], squirrel_possible(rated), rated["episode"])
    if gaps.empty:
        return Estimate(note="no participant rated both kinds of outcome")
    participants = rated.drop_duplicates("episode").set_index("episode").loc[gaps.index]
    # Under replay a participant is a whole task, whose gap counts once whatever its repeats.
    weights = None if measure.cluster == "task" else weights_of(participants)
    estimate = mean_estimate(gaps, gaps.index, measure.bounds, weights)
    return replace(estimate, n=int(rated["episode"].isin(gaps.index).sum()))


def beta(rated: pd.DataFrame, measure: Measure) -> Estimate:
    """Liquin's Table 1. Z-scored ratings leave a random intercept no variance, so this is OLS."""
    rows = standardised(rated)
    if rows.empty:
        return Estimate(note=ALL_CONSTANT)
    codes, people = numbered(rows["episode"])
    x, weights = rows[measure.predictor].to_numpy(float), weights_of(rows)
    x, z = x - np.average(x, weights=weights), rows["z"].to_numpy()
    if not np.any(np.abs(x) > NO_SPREAD):
        return Estimate(note="the feature does not vary over these trials")
    scale = _spread(x, weights)

    def slope(n: Any, sum_x: Any, sum_xx: Any, sum_xz: Any) -> Any:
        return scale * sum_xz / (sum_xx - sum_x**2 / n)

    degrees = degrees_of_freedom(codes, weights)
    sums = [np.bincount(codes, weights * a * b) for a, b in ((1, 1), (1, x), (x, x), (x, z))]
    value, deltas = jackknife(slope, people, *sums)
    error = float(np.linalg.norm(deltas))
    estimate = t_estimate(value, error, len(rows), len(deltas), degrees)
    return replace(estimate, jackknife_deltas=deltas)


def eig_slope(rated: pd.DataFrame, measure: Measure) -> Estimate:
    """The slope within participants, over the trials on which the squirrel could have done it."""
    everything = standardised(rated)
    if everything.empty:
        return Estimate(note=ALL_CONSTANT)
    return slope_where_possible(everything, str(measure.predictor))


def slope_where_possible(rows: pd.DataFrame, feature: str) -> Estimate:
    """`eig_slope` of trials that `standardised` has given their `z`.

    Value EIG falls with time, so without a fixed effect for each trial number, boredom would
    pass for learning.
    """
    scale = _spread(rows[feature].to_numpy(float), weights_of(rows))
    could = squirrel_possible(rows).to_numpy()
    z, x, episode, trial = (rows[n].to_numpy()[could] for n in ("z", feature, "episode", "trial"))
    weights = weights_of(rows.filter([WEIGHT])[could])
    return two_way_slope(z, x / (scale or 1), episode, _period(trial), weights)


def _period(trial: Any) -> Any:
    late = OWN_EFFECTS + np.floor(10 * np.log(trial.clip(OWN_EFFECTS) / OWN_EFFECTS))
    return np.where(trial < OWN_EFFECTS, trial, late)


def constant_raters(rated: pd.DataFrame, measure: Measure) -> Estimate:
    different = rated.groupby("episode")["curiosity"].nunique()
    count = len(different)
    return Estimate(
        float((different == 1).sum()), n=count, clusters=count, note="a count has no interval"
    )


def _spread(x: Any, weights: Any) -> float:
    """The SD, for weights with a mean of 1."""
    squares = weights * (x - np.average(x, weights=weights)) ** 2
    return float(np.sqrt(squares.sum() / max(len(x) - 1, 1)))


def _over_participants(statistic: Statistic) -> Statistic:
    def computed(rated: pd.DataFrame, measure: Measure) -> Estimate:
        if measure.cluster != LIFE:
            return statistic(by_participant(rated, measure.cluster), measure)
        # Each game is still z-scored by itself, so that only the interval knows of meta-episodes.
        meta_episodes = rated.groupby("episode")[LIFE].first()
        return reclustered(statistic(rated, measure), meta_episodes, measure.bounds)

    return computed


STATISTICS = {
    statistic.__name__: _over_participants(statistic)
    for statistic in (possibility_gap, beta, eig_slope, constant_raters)
}
