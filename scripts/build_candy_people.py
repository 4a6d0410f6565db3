"""Compute the human candy-machine figures that ship with the package.

    python scripts/build_candy_people.py studySI2_kids.csv studySI2_adults.csv

The two files are in `data/` of github.com/emilyliquin/disentangling-curiosity-triggers (MIT).
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from build_candy_games import cue_signs
from scipy.optimize import minimize
from scipy.special import logsumexp

import curiogym
from curiogym.analysis.liquin import multiple_regressions
from curiogym.analysis.scores.measures import mean, score
from curiogym.analysis.stats.weights import WEIGHT
from curiogym.analysis.studies.candy_machine.profiles import profile
from curiogym.envs.candy_machine.measures import controlled_measures
from curiogym.envs.candy_machine.pairs import pairs_in, selective

PACKAGE = Path(__file__).parents[1] / "curiogym"
EPSILONS = (1 / 3, 0.3)  # what players are told, and what the paper's table was computed with
# The games balance a few more cues, but too few of people's pairs would be left to go on.
CUES = ["trial", "machine", "pulls", "last outcome", "streak", "count", "other count", "surprise"]


def ends(estimate):
    return {end: round(getattr(estimate, end), 6) for end in ("value", "low", "high")}


def scores(group, epsilon):
    for name, (estimate, *_) in group.scores.items():
        uses_observer = group.measures[name].predictor is not None
        if name != "constant_raters" and (uses_observer or epsilon == EPSILONS[0]):
            holds_for = {"epsilon": round(epsilon, 6)} if uses_observer else {}
            found = {"group": group.agent, "n": estimate.clusters, **ends(estimate)}
            yield {"measure": name, **holds_for, "scores": found}


def rated_pairs(group):
    """Every pair of a person's trials that the controlled test could have asked about."""
    rows = []
    for person, own in group.trials.query("phase == 'pull'").groupby("episode"):
        game = own["condition"].iloc[0], "".join(own["machine"]), tuple(own["candy"].astype(int))
        for pair in pairs_in(*game):
            ratings = own["curiosity"].iloc[[pair.higher, pair.lower]]
            if ratings.notna().all():
                rows.append({"task": person, "selective": selective(*ratings), **cue_signs(pair)})
    return pd.DataFrame(rows).assign(invalid=0, truncated=0)


def selectivity(group, cues=CUES):
    """With the evenest weights under which each cue points both ways alike (entropy balancing)."""
    pairs = rated_pairs(group)
    signs = pairs[cues].to_numpy(float)
    tilt = minimize(lambda tilt: logsumexp(signs @ tilt), np.zeros(len(cues)), tol=1e-10).x
    weighted = pairs.assign(**{WEIGHT: np.exp(signs @ tilt)})
    return score(weighted, controlled_measures()[0], mean).estimate


def controlled_scores(group):
    found = selectivity(group)
    print(
        group.agent, ends(found), "with surprise unbalanced:", ends(selectivity(group, CUES[:-1]))
    )
    scores = {"group": group.agent, "n": found.clusters}
    return {
        "measure": "selectivity",
        "scores": scores | {k: round(v, 4) for k, v in ends(found).items()},
    }


def regressions(group, epsilon):
    weights, covariance, participants, slope = profile(group.trials)
    return {
        "group": group.agent,
        "epsilon": round(epsilon, 6),
        "multiple": {
            model: {name: list(ends(each.clustered).values()) for name, each in fit.items()}
            for model, fit in multiple_regressions(group.trials).items()
        },
        "profile": {
            "weights": weights.round(8).tolist(),
            "covariance": covariance.round(8).tolist(),
            "participants": participants,
            "slope": list(ends(slope).values()),
        },
    }


def write(rows, path):
    lines = ",\n".join(json.dumps(row) for row in rows)
    path.write_text(f"[\n{lines}\n]\n", encoding="utf-8")


def main(files):
    groups = []
    for epsilon in EPSILONS:
        with tempfile.TemporaryDirectory() as folder:
            results = curiogym.import_people(*files, out=folder, epsilon=epsilon)
        groups += [(group, epsilon) for group in results.groups]
    rows = [row for each in groups for row in scores(*each)]
    rows += [controlled_scores(group) for group, epsilon in groups if epsilon == EPSILONS[0]]
    write(rows, PACKAGE / "envs" / "candy_machine" / "people.json")
    write(
        [regressions(*each) for each in groups],
        PACKAGE / "analysis/studies/candy_machine/regressions.json",
    )


if __name__ == "__main__":
    main(sys.argv[1:])
