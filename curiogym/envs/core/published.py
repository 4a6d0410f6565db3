"""A study's measures beside people: their published figures, and their replayed trials."""

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from curiogym.envs.core.measure import Human, Measure


@cache
def published_groups(package: str) -> dict[str, dict[str, Any]]:
    """From a study's people.json: each group's `digest`, `scores`, and what its report needs."""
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


def under_replay(measures: list[Measure], replay: object) -> list[Measure]:
    """With a `replay`, the tasks are the sample: repeats of one person's trials add no people."""
    return [m.model_copy(update={"cluster": "task"}) for m in measures] if replay else measures
