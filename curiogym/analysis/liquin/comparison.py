"""Whether two groups weigh the features differently: the paper's cross-age models."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from curiogym.analysis.liquin.tables import MODELS, z_scored_features, z_scored_ratings
from curiogym.analysis.stats.computable import CannotComputeError, require_varying
from curiogym.analysis.stats.intervals import Estimate
from curiogym.analysis.stats.mixed import LikelihoodRatio, fit_mixed, likelihood_ratio
from curiogym.analysis.stats.regression import Contrast, fit_clustered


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
        return {model: _missing(features, reason) for model, features in MODELS.items()}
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
        return _missing(features, reason)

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


def _missing(features: Sequence[str], reason: CannotComputeError) -> CrossGroupModel:
    note = str(reason)
    nothing = Interaction(LikelihoodRatio(note=note), Contrast(Estimate(note=note)))
    return CrossGroupModel(None, dict.fromkeys(features, nothing), note)
