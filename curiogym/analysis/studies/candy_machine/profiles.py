"""What sets off a group's curiosity: its weights, with their strength and their pattern.

Noise shrinks every weight alike. So the pattern, the direction of the vector, is given apart from
its length.
"""

import json
from collections.abc import Mapping
from dataclasses import replace
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from curiogym.analysis.liquin import TRIGGERS, z_scored_features, z_scored_ratings
from curiogym.analysis.stats.computable import CannotComputeError
from curiogym.analysis.stats.intervals import Estimate, Floats, reclustered, t_estimate
from curiogym.analysis.stats.regression import fit_clustered
from curiogym.analysis.studies.candy_machine import statistics as candy

PARTS = (*TRIGGERS, "eig_slope")
ALPHA = 0.05
MIN_PARTICIPANTS = 8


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
            replace(e, low=e.low and max(e.low, -1), high=e.high and min(e.high, 1)) for e in found
        ]


def profile(trials: pd.DataFrame, seeds: pd.Series | None = None) -> Profile:
    """A group's weights from one regression, and its `eig_slope`; or `CannotComputeError`.

    `seeds` gives each episode's, where several share one. Those count as one in the intervals.
    """
    rows = z_scored_ratings(trials, [*TRIGGERS, "condition", "candy", "trial"])
    units = rows["episode"] if seeds is None else rows["episode"].map(seeds)
    fit = fit_clustered(rows["z"], z_scored_features(rows, TRIGGERS), units)
    slope = candy.slope_where_possible(rows, "value_eig")
    slope = slope if seeds is None else reclustered(slope, seeds, None)
    if fit.clusters < MIN_PARTICIPANTS:
        raise CannotComputeError(
            f"it needs {MIN_PARTICIPANTS} participants whose ratings vary, and has {fit.clusters}"
        )
    deltas = fit.jackknife_deltas
    if slope.value is None or slope.jackknife_deltas is None or deltas.isna().any(axis=None):
        raise CannotComputeError(slope.note or "the weights rest on a single participant")
    deltas = deltas[list(TRIGGERS)].assign(slope=slope.jackknife_deltas).fillna(0).to_numpy()
    weights = np.append(fit.coefficients[list(TRIGGERS)], slope.value)
    # The ridge keeps a player with no noise from making the covariance singular.
    return Profile(weights, deltas.T @ deltas + 1e-10 * np.eye(4), fit.clusters, slope)


def p_of_nothing(own: Profile) -> float:
    """Hotelling's test of all weights being 0."""
    statistic = own.weights @ np.linalg.solve(own.covariance, own.weights)
    df, n = len(PARTS), own.participants
    return float(fdtrc(df, n - df, statistic * (n - df) / (df * (n - 1))))


class People(NamedTuple):
    """`multiple` has each of the paper's four models' coefficients, clustered by participant."""

    multiple: dict[str, dict[str, Estimate]]
    profile: Profile


def published_people(epsilon: float) -> dict[str, People]:
    """Children and adults, if their figures were computed for an observer with this `epsilon`."""
    source = files(__package__) / "regressions.json"
    rows: list[dict[str, Any]] = json.loads(source.read_text(encoding="utf-8"))
    return {
        row["group"]: People(
            {
                model: {feature: Estimate(*ends) for feature, ends in coefficients.items()}
                for model, coefficients in row["multiple"].items()
            },
            Profile.from_json(row["profile"]),
        )
        for row in rows
        if abs(row["epsilon"] - epsilon) < 1e-4
    }
