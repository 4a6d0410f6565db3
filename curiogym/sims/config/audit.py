"""An audit is a sweep: every wording, both option orders and each persona."""

from collections.abc import Sequence
from typing import Any

from curiogym.agents.base import PERSONAS
from curiogym.envs import BUILT_IN
from curiogym.envs.core.registry import study_class
from curiogym.envs.core.study import Study
from curiogym.errors import unknown

REPEATS = {"quick": 6, "full": 12}  # in each of three wordings, for a study with no `audit_sizes`


def audit_config(size: str, personas: Sequence[str], studies: Sequence[Any]) -> dict[str, Any]:
    """The config of an audit, but for its agents. By default it has each study that gives sizes."""
    if size not in REPEATS:
        raise unknown("size", size, REPEATS)
    sources = studies or [name for name in BUILT_IN if study_class(name).audit_sizes]
    kinds = {source: study_class(source) for source in sources}
    return {
        "audit": True,
        "repeats": REPEATS[size],
        "studies": {source: _sizes(kind, size) for source, kind in kinds.items()},
        "sweep": {
            "persona": [*PERSONAS, *personas],
            "wording": list(dict.fromkeys(name for k in kinds.values() for name in k.wordings)),
            "order": ["normal", "reversed"],
        },
    }


def _sizes(kind: type[Study], size: str) -> dict[str, int]:
    """Fewer wordings take more repeats, or not even a total bias could be significant."""
    sizes = kind.audit_sizes.get(size) or {"repeats": REPEATS[size] * -(-3 // len(kind.wordings))}
    return {"controls": True, **sizes} if kind.has_controls else dict(sizes)
