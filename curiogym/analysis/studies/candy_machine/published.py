"""Regressions on the real children's and adults' candy-machine trials, which ship as figures."""

import json
from importlib.resources import files
from typing import Any, NamedTuple

from curiogym.analysis.stats.intervals import Estimate
from curiogym.analysis.studies.candy_machine.profiles import Profile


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
