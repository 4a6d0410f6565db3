"""Whether what sets off an agent's curiosity is like children's or adults'.

Noise shrinks every weight alike, and would make adults look younger. So weights are compared by
their pattern, the direction of the vector, whatever its length.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from curiogym.analysis.liquin import TRIGGERS
from curiogym.analysis.liquin.tables import z_scored_features, z_scored_ratings
from curiogym.analysis.stats.computable import CannotComputeError
from curiogym.analysis.stats.intervals import Estimate, Floats, t_estimate
from curiogym.analysis.stats.regression import fit_clustered
from curiogym.analysis.studies.candy_machine import statistics as candy

PARTS = (*TRIGGERS, "eig_slope")
ALPHA = 0.05
GOOD_FIT = 0.2  # the p-value that "like" needs: narrowly escaping rejection is not enough
MIN_PARTICIPANTS = 8
WEAKEST = (
    0.5  # of the children's strength; an agent shown to be under it has no pattern to speak of
)
SCALES = np.geomspace(1e-3, 1e3, 1201)
NEITHER, UNSURE = "like neither", "cannot tell"


class Profile(NamedTuple):
    """The weights on `PARTS`, and their covariance over participants."""

    weights: Floats
    covariance: Floats
    participants: int
    slope: Estimate

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Profile":
        weights, covariance = np.array(data["weights"]), np.array(data["covariance"])
        return cls(weights, covariance, data["participants"], Estimate(*data["slope"]))

    def estimate(self, direction: Floats, value: float | None = None) -> Estimate:
        """A weighted sum of the weights; or `value`, whose gradient that is."""
        error = float(np.sqrt(direction @ self.covariance @ direction))
        value = float(direction @ self.weights) if value is None else value
        return t_estimate(value, error, self.participants, self.participants)

    def strength(self) -> Estimate:
        """The length of the three trigger weights. Noise makes it a little too long."""
        triggers = self.weights * [1, 1, 1, 0]
        return self.estimate(triggers / np.linalg.norm(triggers))

    def pattern(self) -> list[Estimate]:
        """Each trigger weight over that length, with a delta-method interval."""
        triggers = self.weights * [1, 1, 1, 0]
        length = np.linalg.norm(triggers)
        if p_of_nothing(self) >= ALPHA:
            return [Estimate(note="the weights cannot be told from 0, so they have no pattern")] * 3
        unit = triggers / length
        gradients = (np.eye(4) - np.outer(unit, unit)) / length
        found = (self.estimate(gradients[at], float(unit[at])) for at in range(3))
        return [
            replace(
                weight,
                low=weight.low and max(weight.low, -1),
                high=weight.high and min(weight.high, 1),
            )
            for weight in found
        ]


class Verdict(NamedTuple):
    verdict: str
    reason: str


def profile(trials: pd.DataFrame) -> Profile:
    """A group's weights from one regression, and its `eig_slope`; or `CannotComputeError`."""
    rows = z_scored_ratings(trials, [*TRIGGERS, "condition", "candy"])
    fit = fit_clustered(rows["z"], z_scored_features(rows, TRIGGERS), rows["episode"])
    slope = candy.slope_where_possible(rows, "value_eig")
    if fit.clusters < MIN_PARTICIPANTS:
        raise CannotComputeError(
            f"it needs {MIN_PARTICIPANTS} participants whose ratings vary, and has {fit.clusters}"
        )
    if (
        slope.value is None
        or slope.jackknife_deltas is None
        or fit.jackknife_deltas.isna().any(axis=None)
    ):
        raise CannotComputeError(slope.note or "the weights rest on a single participant")
    jackknife_deltas = (
        fit.jackknife_deltas[list(TRIGGERS)]
        .assign(slope=slope.jackknife_deltas)
        .fillna(0)
        .to_numpy()
    )
    weights = np.append(fit.coefficients[list(TRIGGERS)], slope.value)
    # The ridge keeps a player with no noise from making the covariance singular.
    return Profile(
        weights, jackknife_deltas.T @ jackknife_deltas + 1e-10 * np.eye(4), fit.clusters, slope
    )


def p_of_nothing(own: Profile) -> float:
    """The p-value of all weights being 0."""
    statistic = own.weights @ np.linalg.solve(own.covariance, own.weights)
    return _hotelling(float(statistic), len(PARTS), own.participants)


def p_of_same_pattern(own: Profile, other: Profile) -> float:
    """The p-value of `own` being a positive multiple of `other`, at the multiple that fits best."""
    gaps = own.weights - SCALES[:, None] * other.weights
    covariances = own.covariance + SCALES[:, None, None] ** 2 * other.covariance
    statistics = np.einsum("ki,ki->k", gaps, np.linalg.solve(covariances, gaps[..., None])[..., 0])
    fewest = min(own.participants, other.participants)
    return _hotelling(float(statistics.min()), len(PARTS) - 1, fewest)


def likeness(trials: pd.DataFrame, people: Mapping[str, Profile]) -> Verdict:
    """Like a group only if its pattern fits, and the other's and a memoryless rule's do not."""
    rated = trials.reindex(columns=["episode", "curiosity"]).dropna()
    varying = rated.groupby("episode")["curiosity"].nunique() > 1
    if len(varying) >= MIN_PARTICIPANTS and not varying.any():
        return Verdict(NEITHER, "its ratings never vary")
    try:
        own = profile(trials)
    except CannotComputeError as reason:
        return Verdict(UNSURE, str(reason))

    fits = [name for name, group in people.items() if p_of_same_pattern(own, group) >= ALPHA]
    if not fits:
        return Verdict(NEITHER, "its pattern differs from that of both groups")
    if p_of_nothing(own) >= ALPHA or all(_is_faint(own, group) for group in people.values()):
        if all(_is_weaker(own, group) for group in people.values()):
            return Verdict(NEITHER, "its ratings follow the features far less than either group's")
        return Verdict(UNSURE, "its weights cannot be told from 0")

    # A rule with no memory has the adults' weights, and an eig_slope of 0.
    slope = own.slope
    if slope.low is None or slope.high is None or slope.low <= 0:
        expected = min(_scale(own, people[name]) * people[name].weights[3] for name in fits)
        if slope.high is not None and slope.high < expected:
            return Verdict(NEITHER, "its eig_slope is too low for its weights, as with no memory")
        return Verdict(UNSURE, "a rule with no memory would fit as well, since eig_slope may be 0")
    if len(fits) > 1:
        return Verdict(UNSURE, "its pattern fits both groups")
    if p_of_same_pattern(own, people[fits[0]]) < GOOD_FIT:
        return Verdict(UNSURE, f"its pattern may be that of {fits[0]}, but fits it poorly")
    return Verdict(f"like {fits[0]}", "its pattern fits theirs alone, and eig_slope is above 0")


def _along(own: Profile, group: Profile) -> Estimate:
    """How many times a group's trigger weights `own` has, along their direction."""
    triggers = group.weights * [1, 1, 1, 0]
    return own.estimate(triggers / (triggers @ triggers))


def _scale(own: Profile, group: Profile) -> float:
    return _along(own, group).value or 0.0


def _is_weaker(own: Profile, group: Profile) -> bool:
    high = _along(own, group).high
    return high is not None and high < WEAKEST


def _is_faint(own: Profile, group: Profile) -> bool:
    low = _along(own, group).low
    return low is None or low <= 0


def _hotelling(statistic: float, df: int, n: int) -> float:
    return float(fdtrc(df, n - df, statistic * (n - df) / (df * (n - 1))))
