"""Whether a group understood the task: the paper's two qualitative predictions.

Neither z-scores anything, so participants who gave one rating throughout count here.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from curiogym.analysis.liquin.tables import rows_with
from curiogym.analysis.stats.computable import CannotComputeError
from curiogym.analysis.stats.intervals import Estimate, mean_estimate
from curiogym.analysis.stats.mixed import LikelihoodRatio, fit_mixed, likelihood_ratio
from curiogym.analysis.stats.regression import fit_clustered


@dataclass(frozen=True)
class ManipulationCheck:
    """The paper's test, and the size of the effect, which understanding the task makes positive."""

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
        return _missing(str(reason))
    rows = rows.astype({"estimate": float, "better": float})
    differences = _differences(rows, "estimate", "better")
    if differences.empty:
        return _missing("no participant made a prediction for both machines")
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
        return _missing(str(reason))
    if rows["condition"].nunique() < 2:
        return _missing(f"only the {rows['condition'].iloc[0]} condition has ratings")
    rows = rows.astype({"curiosity": float, "candy": float})
    rows["donor"] = (rows["condition"] == "donor").astype(float)
    rows["candy x donor"] = rows["candy"] * rows["donor"]
    test = _test_last(rows, "curiosity", ["candy", "donor", "candy x donor"])
    return ManipulationCheck(test, _difference_between_conditions(rows))


def _difference_between_conditions(rows: pd.DataFrame) -> Estimate:
    effects = _differences(rows, "curiosity", "candy")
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


def _differences(rows: pd.DataFrame, column: str, flag: str) -> pd.Series:
    """Each participant's mean with a flag at 1, minus that with it at 0."""
    on, off = (rows[rows[flag] == level].groupby("episode")[column].mean() for level in (1, 0))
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


def _missing(note: str) -> ManipulationCheck:
    return ManipulationCheck(LikelihoodRatio(note=note), Estimate(note=note))
