"""Compute the human candy-machine figures that ship with the package.

    python scripts/build_candy_people.py studySI2_kids.csv studySI2_adults.csv

The two files are in `data/` of github.com/emilyliquin/disentangling-curiosity-triggers (MIT).
"""

import json
import sys
import tempfile
from pathlib import Path

import curiogym
from curiogym.analysis.liquin import multiple_regressions
from curiogym.analysis.studies.candy_machine.profiles import profile

PACKAGE = Path(__file__).parents[1] / "curiogym"
EPSILONS = (1 / 3, 0.3)  # what players are told, and what the paper's table was computed with


def ends(estimate):
    return {end: round(getattr(estimate, end), 6) for end in ("value", "low", "high")}


def scores(group, epsilon):
    for name, (estimate, *_) in group.scores.items():
        uses_observer = group.measures[name].predictor is not None
        if name != "constant_raters" and (uses_observer or epsilon == EPSILONS[0]):
            holds_for = {"epsilon": round(epsilon, 6)} if uses_observer else {}
            found = {"group": group.agent, "n": estimate.clusters, **ends(estimate)}
            yield {"measure": name, **holds_for, "scores": found}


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
    write(rows, PACKAGE / "envs" / "candy_machine" / "people.json")
    write(
        [regressions(*each) for each in groups],
        PACKAGE / "analysis/studies/candy_machine/regressions.json",
    )


if __name__ == "__main__":
    main(sys.argv[1:])
