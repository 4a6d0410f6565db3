"""What predicts one group's ratings: the paper's Table 1 and Figures 1 and 2."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from curiogym.analysis.liquin.tables import MODELS, z_scored_features, z_scored_ratings
from curiogym.analysis.stats.computable import CannotComputeError
from curiogym.analysis.stats.intervals import NO_SPREAD, Estimate
from curiogym.analysis.stats.mixed import fit_mixed
from curiogym.analysis.stats.regression import fit_clustered
from curiogym.envs.observer import PAPER_FEATURES

MIN_PULLS = 3  # two points always correlate perfectly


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
        return {model: _missing(features, reason) for model, features in models.items()}
    rows["episode"] = pd.factorize(rows["episode"])[0]
    return {model: _regression(rows, features) for model, features in models.items()}


def _regression(rows: pd.DataFrame, features: Sequence[str]) -> dict[str, Coefficient]:
    try:
        predictors = z_scored_features(rows, features)
        ours = fit_clustered(rows["z"], predictors, rows["episode"])
    except CannotComputeError as reason:
        return _missing(features, reason)
    try:
        theirs = fit_mixed(rows["z"], predictors, rows["episode"], reml=True)
    except CannotComputeError as reason:
        refused = Estimate(n=ours.n, clusters=ours.clusters, note=str(reason))
        return {name: Coefficient(refused, ours.estimate(name)) for name in features}
    return {name: Coefficient(theirs.estimate(name), ours.estimate(name)) for name in features}


def _missing(features: Sequence[str], reason: CannotComputeError) -> dict[str, Coefficient]:
    nothing = Estimate(note=str(reason))
    return dict.fromkeys(features, Coefficient(nothing, nothing))
