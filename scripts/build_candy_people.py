"""Compute the human candy-machine figures that ship with the package.

    python scripts/build_candy_people.py studySI2_kids.csv studySI2_adults.csv

The two files are in `data/` of github.com/emilyliquin/disentangling-curiosity-triggers (MIT).
"""

import json
import sys
import tempfile
from pathlib import Path

import curiogym

TARGET = Path(__file__).parents[1] / "curiogym" / "envs" / "data" / "candy_people.json"
EPSILONS = (1 / 3, 0.3)  # what players are told, and what the paper's table was computed with


def figures(files: list[str]) -> list[dict[str, object]]:
    rows: list[dict[str, object]] = []
    for epsilon in EPSILONS:
        with tempfile.TemporaryDirectory() as folder:
            groups = curiogym.import_people(*files, out=folder, epsilon=epsilon).groups
        for group in groups:
            for name, (estimate, *_) in group.scores.items():
                uses_observer = group.measures[name].predictor is not None
                if name == "constant_raters" or not (uses_observer or epsilon == EPSILONS[0]):
                    continue
                ends = {end: round(getattr(estimate, end), 6) for end in ("value", "low", "high")}
                scores = {"group": group.agent, "n": estimate.clusters, **ends}
                holds_for = {"epsilon": round(epsilon, 6)} if uses_observer else {}
                rows.append({"measure": name, **holds_for, "scores": scores})
    return rows


if __name__ == "__main__":
    lines = ",\n".join(json.dumps(row) for row in figures(sys.argv[1:]))
    TARGET.write_text(f"[\n{lines}\n]\n", encoding="utf-8")
