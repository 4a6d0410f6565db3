"""The observer, against the authors' output and against the paper's sum done by brute force."""

import os
import subprocess
import sys
from itertools import product

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from scipy.integrate import quad
from scipy.optimize import minimize_scalar
from scipy.special import entr

from curiogym import InputError
from curiogym.envs import arithmetic, observer


def integral(function):
    return quad(function, 0, 1, epsabs=1e-11, limit=200)[0]


def joint(outcomes, forced, epsilon, last=(0, 1)):
    """p(outcomes, theta), summed over every sequence of interventions that ends in `last`."""
    terms = []
    for steps in product((0, 1), repeat=len(outcomes)):
        possible = all(candy == forced for step, candy in zip(steps, outcomes, strict=True) if step)
        if possible and (not steps or steps[-1] in last):
            own = [candy for step, candy in zip(steps, outcomes, strict=True) if not step]
            chance = epsilon ** sum(steps) * (1 - epsilon) ** len(own)
            terms.append((chance, sum(own), len(own) - sum(own)))
    return lambda theta: sum(chance * theta**a * (1 - theta) ** b for chance, a, b in terms)


def entropy(density):
    total = integral(density)
    return integral(lambda theta: entr(density(theta) / total)) if total else 0.0


def brute_force(outcomes, forced, epsilon):
    before, after = (joint(each, forced, epsilon) for each in (outcomes[:-1], outcomes))
    branches = [joint(outcomes, forced, epsilon, (step,)) for step in (0, 1)]
    mass_before, mass_after, candy = integral(before), integral(after), outcomes[-1]
    mean = integral(lambda theta: theta * before(theta)) / mass_before
    inside = minimize_scalar(lambda t: -before(t), bounds=(0, 1), options={"xatol": 1e-10}).x
    mode = max([inside, 0, 1], key=before) if outcomes[:-1] else 0.5
    chances = [integral(branch) / mass_after for branch in branches]
    return {
        "surprise_it": -np.log(mass_after / mass_before),
        "surprise_full": abs(candy - (1 - epsilon) * mean - epsilon * forced),
        "surprise_mean": abs(candy - mean),
        "surprise_map": abs(candy - mode),
        "value_uncertainty": entropy(after),
        "query_eig": entr(chances).sum(),
        "value_eig": entropy(after) - np.dot(chances, [entropy(branch) for branch in branches]),
        "surprise_kl": integral(
            lambda t: (
                after(t) / mass_after * np.log(after(t) / mass_after / before(t) * mass_before)
            )
        ),
    }


@pytest.mark.parametrize("epsilon", [1 / 3, 0.1])
@pytest.mark.parametrize(("condition", "forced"), [("donor", 1), ("thief", 0)])
def test_it_equals_a_sum_over_intervention_sequences(condition, forced, epsilon):
    for outcomes in ([1, 0, 0, 1, 1, 0, 1, 1], [0, 0, 0, 0, 1], [1, 1, 1, 0]):
        found = observer.observe(condition, ["A"] * len(outcomes), outcomes, epsilon)
        for pull in range(len(outcomes)):
            expected = brute_force(outcomes[: pull + 1], forced, epsilon)
            assert {name: each[pull] for name, each in found.items()} == approx(expected, abs=1e-6)


def test_it_equals_the_authors_values(shared_data):
    theirs = pd.read_csv(shared_data / "liquin2021" / "authors_features.csv")
    condition = np.where(theirs["theta_z"] == 1, "donor", "thief")
    ours = observer.features(condition, theirs.prior_candy, theirs.prior_none, theirs.reward, 0.3)
    expected = {
        "surprise_it": theirs["Surprise"],
        "surprise_full": theirs["RPE_full"].abs(),
        "surprise_mean": (theirs["reward"] - theirs["Mean_theta"]).abs(),
        "surprise_map": theirs["RPE_MAP"].abs().fillna(0.5),
        "value_uncertainty": theirs["Entropy_theta"],
        "query_eig": theirs["Entropy_z"],
        "value_eig": theirs["EIG_theta"],
    }
    for name, values in expected.items():
        assert ours[name] == approx(values.to_numpy(), abs=1e-6)


def test_it_stays_right_at_a_thousand_trials():
    # With a thief, candy is never the squirrel's doing, so 1,000 candies give a Beta(1001, 1).
    found = observer.features("thief", 999, 0, 1)
    assert found["value_uncertainty"] == approx(stats.beta(1001, 1).entropy(), abs=1e-6)
    assert found["surprise_mean"] == approx(1 / 1001, abs=1e-9)
    # Far from the edge, (1 - epsilon) * theta is Beta(301, 701).
    found = observer.features("thief", 300, 699, 0)
    expected = stats.beta(301, 701).entropy() + np.log(1.5)
    assert found["value_uncertainty"] == approx(expected, abs=1e-6)
    assert all(np.isfinite(each) for each in found.values())


STORED = """
from curiogym.envs import observer
from curiogym.envs.blicket.observer import expected_gain, hypotheses_of, sets_of
from curiogym.envs.observe_or_bet.optimum import edge

counts = [[count] for count in range(25)]
found = observer.features("thief", counts, range(25), [[[0]], [[1]]])
stored = [values.tolist() for values in found.values()] + [observer.max_value_eig()]
stored += [[expected_gain(hypotheses_of(4)[first:], s) for s in sets_of(4)] for first in range(26)]
stored += [edge(lead, bias / 1000) for lead in range(9) for bias in range(501, 1000)]
"""


def test_stored_numbers_have_the_same_bits_on_an_older_processor():
    older = {
        "OPENBLAS_CORETYPE": "Nehalem",
        "NPY_DISABLE_CPU_FEATURES": " ".join(
            np.show_config("dicts")["SIMD Extensions"].get("found", [])
        ),
        "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA,-FMA4",
    }
    command = [sys.executable, "-c", f"{STORED}print(stored)"]
    there = subprocess.check_output(command, env=os.environ | older, text=True)
    exec(STORED, here := {})
    assert there.split() == str(here["stored"]).split()


def test_a_feature_does_not_depend_on_what_it_is_computed_with():
    together = observer.features("thief", np.arange(30), 3, 0)
    for count in range(30):
        alone = observer.features("thief", count, 3, 0)
        assert alone == {name: values[count] for name, values in together.items()}


def test_our_logarithm_and_power_are_right():
    x = np.geomspace(1e-300, 1e300, 5001)
    assert arithmetic.log(x) == approx(np.log(x), rel=1e-15, abs=1e-15)
    assert arithmetic.exp2(np.log2(x)) == approx(np.exp2(np.log2(x)), rel=1e-15, abs=0)
    assert arithmetic.log2([0.5, 1.0, 8.0]).tolist() == [-1, 0, 3]


def test_each_machine_has_its_own_belief():
    mixed = observer.observe("donor", list("ABAB"), [1, 0, 1, 1])
    alone = observer.observe("donor", list("BB"), [0, 1])
    assert mixed["value_eig"][1::2] == approx(alone["value_eig"])


def test_the_largest_value_eig():
    assert observer.max_value_eig() == approx(0.069, abs=0.001)


@pytest.mark.parametrize("trial", [("bandit", 0, 0, 1), ("thief", -1, 0, 1), ("thief", 0, 0, 2)])
def test_impossible_trials_are_refused(trial):
    with pytest.raises(InputError):
        observer.features(*trial)
