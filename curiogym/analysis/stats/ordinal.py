"""A hierarchical ordinal model of the 1-4 ratings, in PyMC. It is ours: the paper has none.

It is the cumulative logit model (McCullagh 1980), with features z-scored within the group:

    P(rating <= k) = logistic(cutpoint[k] - intercept[person] - features @ slopes[person])

Each participant's intercept and slopes are independent normal draws around 0 and the group's
weights. Priors: weights Normal(0, 2.5), cutpoints Normal(0, 5), the SDs HalfNormal(2.5) for
intercepts and HalfNormal(1) for slopes.
"""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from curiogym.analysis.liquin.tables import TRIGGERS, z_scored_features, z_scored_ratings
from curiogym.analysis.stats.computable import CannotComputeError, require_full_rank
from curiogym.analysis.stats.intervals import MIN_CLUSTERS, TAIL, Estimate, Floats
from curiogym.errors import SamplingError, require_extra

CHAINS = 4
# The limits that Vehtari, Gelman, Simpson, Carpenter and Buerkner (2021) advise for four chains.
MAX_R_HAT = 1.01
MIN_ESS = 400
SEATS_STEP = 16  # groups whose sizes round up to the same multiple of this share a compiled model
_FAR = 100.0  # stands in for the infinite cutpoints at the two ends of the scale


@dataclass(frozen=True)
class Diagnostics:
    """The worst over the weights, the SDs and the cutpoints. `ess` covers bulk and tails."""

    r_hat: float
    ess: float
    divergences: int


@dataclass(frozen=True)
class OrdinalFit:
    """Posterior means and central 95% intervals, in log odds per SD of each feature.

    `spreads` has the SD between participants of the `intercept` and of each slope. If the ratings
    do not determine the model, nothing is sampled, and `note` and each weight's note say why.
    """

    weights: dict[str, Estimate]
    spreads: dict[str, Estimate]
    diagnostics: Diagnostics | None = None
    note: str = ""


def fit_ordinal(
    trials: pd.DataFrame, *, seed: int = 0, draws: int = 1_000, target_accept: float = 0.9
) -> OrdinalFit:
    """One group's weights on `TRIGGERS`, or a `SamplingError` if the diagnostics fail.

    Participants who gave one rating throughout are left out, as they are from the paper's models.
    The four chains run one after another, each with `draws` draws after half as many to tune.
    """
    require_extra("bayes", "the ordinal model", "pymc", "arviz")
    try:
        features, levels, person = _model_data(trials)
    except CannotComputeError as reason:
        return OrdinalFit(dict.fromkeys(TRIGGERS, Estimate(note=str(reason))), {}, note=str(reason))
    with _quietly():
        posterior, divergences = _sample(features, levels, person, seed, draws, target_accept)
        diagnostics = check_draws(np.concatenate(list(posterior.values()), axis=-1), divergences)

    def summaries(variable: str, names: tuple[str, ...]) -> dict[str, Estimate]:
        return {
            name: Estimate(
                float(each.mean()),
                float(np.quantile(each, TAIL)),
                float(np.quantile(each, 1 - TAIL)),
                len(person),
                int(person.max()) + 1,
            )
            for name, each in zip(names, posterior[variable].T, strict=True)
        }

    spreads = summaries("spreads", ("intercept", *TRIGGERS))
    return OrdinalFit(summaries("weights", TRIGGERS), spreads, diagnostics)


def check_draws(draws: Floats, divergences: int) -> Diagnostics:
    """Diagnose draws shaped (chain, draw, parameter), and raise `SamplingError` on any failure."""
    with _quietly():
        import arviz

        parameters = np.moveaxis(draws, -1, 0)
        r_hat = float(np.max([arviz.rhat(each) for each in parameters]))
        bulk = [arviz.ess(each, method="bulk") for each in parameters]
        tails = [arviz.ess(each, method="tail", prob=(0.05, 0.95)) for each in parameters]
    ess = float(np.min([*bulk, *tails]))
    # Written so that a NaN, which a stuck chain gives, fails.
    passed = {
        f"{divergences} divergences (raise target_accept)": divergences == 0,
        f"R-hat {r_hat:.3f} is above {MAX_R_HAT} (raise draws)": r_hat <= MAX_R_HAT,
        f"effective sample size {ess:.0f} is below {MIN_ESS} (raise draws)": ess >= MIN_ESS,
    }
    if failures := [failure for failure, ok in passed.items() if not ok]:
        raise SamplingError(f"the ordinal model's fit cannot be trusted: {'; '.join(failures)}")
    return Diagnostics(r_hat, ess, divergences)


def _model_data(trials: pd.DataFrame) -> tuple[Floats, Any, Any]:
    rows = z_scored_ratings(trials, TRIGGERS)
    person, names = pd.factorize(rows["episode"])
    if len(names) < MIN_CLUSTERS:
        raise CannotComputeError(
            f"it needs {MIN_CLUSTERS} participants whose ratings vary, and has {len(names)}"
        )
    features = z_scored_features(rows, TRIGGERS)
    require_full_rank(features)
    levels = rows["curiosity"].to_numpy(int) - 1
    if _separated(features.to_numpy(), levels):
        raise CannotComputeError(
            "the features order the ratings perfectly, so only the prior would limit the weights"
        )
    return features.to_numpy(), levels, person


def _separated(features: Floats, levels: Any) -> bool:
    """Whether some weights put no rating on the wrong side of a cutpoint (Konis 2007)."""
    from scipy.optimize import linprog

    distinct = np.unique(np.column_stack([features, levels]), axis=0)
    used, rank = np.unique(distinct[:, -1], return_inverse=True)
    x, cuts = distinct[:, :-1], np.eye(len(used))[:, :-1]
    below_next = np.hstack([-x, cuts[rank]])[rank < len(used) - 1]
    above_last = np.hstack([x, -cuts[rank - 1]])[rank > 0]
    margins = np.vstack([below_next, above_last])
    best = linprog(-margins.mean(axis=0), -margins, np.zeros(len(margins)), bounds=(-1, 1))
    return bool(best.success and -best.fun > 1e-6)


def _sample(
    features: Floats, levels: Any, person: Any, seed: int, draws: int, target_accept: float
) -> tuple[dict[str, Floats], int]:
    import pymc as pm

    count = int(person.max()) + 1
    seats = -(-count // SEATS_STEP) * SEATS_STEP
    model, step, untuned = _compiled(seats, target_accept)
    step.sampling_state = deepcopy(untuned)
    data = {
        "design": np.vstack([np.ones(len(levels)), features.T]),
        "level": levels.astype("int32"),
        "person": person.astype("int32"),
        "share": (np.arange(seats) < count) / count,
    }
    pm.set_data(data, model=model)
    rng = np.random.default_rng(seed)
    # PyMC scatters the chains' starts only when it builds the sampler itself, and R-hat needs that.
    starts = [
        {
            "average": rng.uniform(-1, 1, len(TRIGGERS)),
            "spreads": np.exp(rng.uniform(-1, 1, len(TRIGGERS) + 1)),
            "shifted_cutpoints": np.array([-1.0, 0.0, 1.0]) + rng.uniform(-1, 1),
        }
        for _ in range(CHAINS)
    ]
    names = ["weights", "spreads", "cutpoints"]
    trace = pm.sample(
        draws,
        tune=draws // 2,
        chains=CHAINS,
        cores=1,
        step=step,
        initvals=starts,
        var_names=names,
        random_seed=seed,
        progressbar=False,
        compute_convergence_checks=False,
        model=model,
    )
    posterior = {name: np.asarray(trace.posterior[name]) for name in names}
    return posterior, int(np.asarray(trace.sample_stats["diverging"]).sum())


@lru_cache(maxsize=4)
def _compiled(seats: int, target_accept: float) -> tuple[Any, Any, Any]:
    """The model for up to `seats` participants, its sampler, and that sampler's untuned state.

    An empty seat meets no data, so it changes no other parameter's posterior.
    """
    import pymc as pm
    import pytensor.tensor as pt

    terms = len(TRIGGERS) + 1
    with pm.Model() as model:
        design = pm.Data("design", np.ones((terms, 2)))
        level = pm.Data("level", np.zeros(2, "int32"))
        person = pm.Data("person", np.zeros(2, "int32"))
        share = pm.Data("share", np.full(seats, 1 / seats))

        spreads = pm.HalfNormal("spreads", np.array([2.5, *[1.0] * len(TRIGGERS)]))
        offsets = pm.Normal("offsets", shape=(terms, seats)) * spreads[:, None]
        # The data pin down the participants' average, not the population's. Sampling that instead
        # is a shift with unit Jacobian: the model is the same, and chains mix far faster.
        drift = (offsets * share).sum(axis=1)
        average = pm.Flat("average", shape=len(TRIGGERS))
        shifted = pm.Flat(
            "shifted_cutpoints", shape=3, transform=pm.distributions.transforms.ordered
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
        model.set_initval(shifted, np.array([-1.0, 0.0, 1.0]))
        step = pm.NUTS(target_accept=target_accept)
    return model, step, deepcopy(step.sampling_state)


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
