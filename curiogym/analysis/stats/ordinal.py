"""A hierarchical ordinal model of ratings, in PyMC.

It is the cumulative logit model (McCullagh 1980):

    P(rating <= k) = logistic(cutpoint[k] - intercept[person] - features @ slopes[person])

Each participant's intercept and slopes are independent normal draws around 0 and the group's
weights. Priors: weights Normal(0, 2.5), cutpoints Normal(0, 5), the SDs HalfNormal(2.5) for
intercepts and HalfNormal(1) for slopes.
"""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from curiogym.analysis.stats.computable import CannotComputeError, require_full_rank
from curiogym.analysis.stats.intervals import TAIL, Estimate, Floats
from curiogym.analysis.stats.regression import separates
from curiogym.errors import SamplingError

CHAINS = 4
# The limits that Vehtari, Gelman, Simpson, Carpenter and Buerkner (2021) advise for four chains.
MAX_R_HAT = 1.01
MIN_ESS = 400
_FAR = 100.0  # stands in for the infinite cutpoints at the two ends of the scale


@dataclass(frozen=True)
class Diagnostics:
    """The worst over the weights, the SDs and the cutpoints. `ess` covers bulk and tails."""

    r_hat: float
    ess: float
    divergences: int


@dataclass(frozen=True)
class OrdinalFit:
    """Posterior means and central 95% intervals, in log odds.

    `spreads` has the SD between participants of the `intercept` and of each slope. If the ratings
    do not determine the model, nothing is sampled, and `note` and each weight's note say why.
    """

    weights: dict[str, Estimate]
    spreads: dict[str, Estimate]
    diagnostics: Diagnostics | None = None
    note: str = ""


def fit_ordinal(
    levels: Any,
    points: int,
    features: pd.DataFrame,
    people: Any,
    *,
    seed: int = 0,
    draws: int = 1_000,
    target_accept: float = 0.9,
) -> OrdinalFit:
    """The weights for ratings from 0 to `points - 1`, or `SamplingError` if the diagnostics fail.

    The four chains run one after another, each with `draws` draws after half as many to tune.
    A fit that fails its diagnostics is tried once more, at twice the length and in smaller steps.
    """
    require_full_rank(features)
    x, person = features.to_numpy(float), pd.factorize(people)[0]
    if _separated(x, levels):
        raise CannotComputeError(
            "the features order the ratings perfectly, so only the prior would limit the weights"
        )
    with _quietly():
        model = _model(x, levels, points, person)
        try:
            posterior, diagnostics = _sample(model, seed, draws, target_accept)
        except SamplingError:  # chains that mix well can still miss a limit narrowly, by chance
            posterior, diagnostics = _sample(model, seed, 2 * draws, 1 - (1 - target_accept) / 4)

    def summaries(variable: str, names: tuple[str, ...]) -> dict[str, Estimate]:
        return {
            name: Estimate(
                float(samples.mean()),
                float(np.quantile(samples, TAIL)),
                float(np.quantile(samples, 1 - TAIL)),
                len(person),
                int(person.max()) + 1,
            )
            for name, samples in zip(names, posterior[variable].T, strict=True)
        }

    spreads = summaries("spreads", ("intercept", *features))
    return OrdinalFit(summaries("weights", tuple(features)), spreads, diagnostics)


def check_draws(draws: Floats, divergences: int) -> Diagnostics:
    """Diagnose draws shaped (chain, draw, parameter), and raise `SamplingError` on any failure."""
    with _quietly():
        import arviz

        parameters = np.moveaxis(draws, -1, 0)
        r_hat = float(np.max([arviz.rhat(parameter) for parameter in parameters]))
        bulk = [arviz.ess(parameter, method="bulk") for parameter in parameters]
        tails = [arviz.ess(parameter, method="tail", prob=(0.05, 0.95)) for parameter in parameters]
    ess = float(np.min([*bulk, *tails]))
    # Written so that a NaN, which a stuck chain gives, fails.
    passed = {
        f"{divergences} divergences": divergences == 0,
        f"R-hat {r_hat:.3f} is above {MAX_R_HAT} (raise draws)": r_hat <= MAX_R_HAT,
        f"effective sample size {ess:.0f} is below {MIN_ESS} (raise draws)": ess >= MIN_ESS,
    }
    if failures := [failure for failure, ok in passed.items() if not ok]:
        raise SamplingError(f"the ordinal model's fit cannot be trusted: {'; '.join(failures)}")
    return Diagnostics(r_hat, ess, divergences)


def _separated(features: Floats, levels: Any) -> bool:
    """Whether some weights put no rating on the wrong side of a cutpoint (Konis 2007)."""
    distinct = np.unique(np.column_stack([features, levels]), axis=0)
    used, rank = np.unique(distinct[:, -1], return_inverse=True)
    x, cuts = distinct[:, :-1], np.eye(len(used))[:, :-1]
    below_next = np.hstack([-x, cuts[rank]])[rank < len(used) - 1]
    above_last = np.hstack([x, -cuts[rank - 1]])[rank > 0]
    return separates(np.vstack([below_next, above_last]))


def _sample(
    model: Any, seed: int, draws: int, target_accept: float
) -> tuple[dict[str, Floats], Diagnostics]:
    import pymc as pm

    names = ["weights", "spreads", "cutpoints"]
    trace = pm.sample(
        draws,
        tune=draws // 2,
        chains=CHAINS,
        cores=1,
        target_accept=target_accept,
        var_names=names,
        random_seed=seed,
        progressbar=False,
        compute_convergence_checks=False,
        model=model,
    )
    posterior = {name: np.asarray(trace.posterior[name]) for name in names}
    divergences = int(np.asarray(trace.sample_stats["diverging"]).sum())
    return posterior, check_draws(np.concatenate(list(posterior.values()), axis=-1), divergences)


def _model(features: Floats, level: Any, points: int, person: Any) -> Any:
    import pymc as pm
    import pytensor.tensor as pt

    design = np.vstack([np.ones(len(level)), features.T])
    terms = len(design)
    with pm.Model() as model:
        spreads = pm.HalfNormal("spreads", np.array([2.5, *[1.0] * (terms - 1)]))
        offsets = pm.Normal("offsets", shape=(terms, person.max() + 1)) * spreads[:, None]
        # The data pin down the participants' average, not the population's. Sampling that instead
        # is a shift with unit Jacobian: the model is the same, and chains mix far faster.
        drift = offsets.mean(axis=1)
        average = pm.Flat("average", shape=terms - 1)
        shifted = pm.Flat(
            "shifted_cutpoints", shape=points - 1, transform=pm.distributions.transforms.ordered
        )
        weights = pm.Deterministic("weights", average - drift[1:])
        cutpoints = pm.Deterministic("cutpoints", shifted + drift[0])
        pm.Potential("weights_prior", pm.logp(pm.Normal.dist(0, 2.5), weights))
        pm.Potential("cutpoints_prior", pm.logp(pm.Normal.dist(0, 5), cutpoints))

        own = offsets + pt.concatenate([-drift[:1], weights])[:, None]
        latent = sum(own[term][person] * design[term] for term in range(terms))
        edges = pt.concatenate([[-_FAR], shifted, [_FAR]])
        # log(logistic(upper) - logistic(lower)), in a form that does not underflow.
        pm.Potential(
            "ratings",
            pt.log1mexp(edges[:-1] - edges[1:])[level]
            - pt.softplus(latent - edges[1:][level])
            - pt.softplus(edges[:-1][level] - latent),
        )
        model.set_initval(shifted, np.arange(1, points) - points / 2)
    return model


@contextmanager
def _quietly() -> Iterator[None]:
    """Silence PyMC's progress and advice: `check_draws` is the one judge of a fit."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)
