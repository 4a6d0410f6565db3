"""The human figures that ship with a study, in a people.json that a script computes."""

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from curiogym.envs.core.measure import Human, Measure


@cache
def published_groups(package: str) -> dict[str, dict[str, Any]]:
    """For each group: a `digest` of its trials, its `scores`, and what its study's report needs."""
    return dict(json.loads((files(package) / "people.json").read_bytes()))


def with_people(measures: Sequence[Measure], package: str, source: str) -> list[Measure]:
    """The measures, each with what the published groups scored on it."""

    def human(name: str) -> tuple[Human, ...]:
        return tuple(
            Human(group=group, source=source, **figures["scores"][name])
            for group, figures in published_groups(package).items()
            if name in figures["scores"]
        )

    return [measure.model_copy(update={"human": human(measure.name)}) for measure in measures]
