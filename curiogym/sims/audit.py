"""An audit is a sweep: every wording, both option orders and each persona."""

from collections.abc import Sequence
from typing import Any

from curiogym.agents.base import PERSONAS
from curiogym.envs.core.registry import study_class
from curiogym.errors import unknown

# A quick audit has 3 or more units in each condition. Sizes are for each of its 18 conditions.
SIZES: dict[str, dict[str, dict[str, int]]] = {
    "quick": {
        "questionnaire": {"repeats": 3},
        "missing-letter": {"repeats": 1, "tasks": 12},
        "submarine": {"repeats": 3},
        "candy-machine": {"repeats": 4},
        "social-chat": {"repeats": 1, "tasks": 4},
    },
    "full": {
        "questionnaire": {"repeats": 20},
        "missing-letter": {"repeats": 2},
        "submarine": {"repeats": 12},
        "candy-machine": {"repeats": 12},
        "social-chat": {"repeats": 1},
    },
}
OTHER_STUDIES = {"quick": 3, "full": 12}  # repeats


def audit_config(size: str, personas: Sequence[str], studies: Sequence[Any]) -> dict[str, Any]:
    """The config of an audit, but for its agents. It crosses the wordings that all studies have."""
    if size not in SIZES:
        raise unknown("size", size, SIZES)
    wordings = [list(study_class(study).wordings) for study in studies or SIZES[size]]
    return {
        "audit": True,
        "repeats": OTHER_STUDIES[size],
        "studies": SIZES[size],
        "sweep": {
            "persona": [*PERSONAS, *personas],
            "wording": [name for name in wordings[0] if all(name in each for each in wordings)],
            "order": ["normal", "reversed"],
        },
    }
