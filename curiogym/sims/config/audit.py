"""An audit is a sweep: every wording, both option orders and each persona."""

from collections.abc import Mapping, Sequence
from typing import Any

from curiogym.agents.base import PERSONAS
from curiogym.envs import BUILT_IN
from curiogym.envs.core.registry import study_class
from curiogym.envs.core.study import Study
from curiogym.errors import InputError, unknown
from curiogym.sims.config.dotted import without
from curiogym.sims.config.run_config import ConfigSource, Sizes, read_config, study_entries

REPEATS = {"quick": 6, "full": 12}  # in each of three wordings, for a study with no `audit_sizes`


def audit_config(
    source: ConfigSource, size: str, personas: Sequence[str], studies: Any
) -> dict[str, Any]:
    """A config, laid over an audit's own sizes and factors.

    It has the `studies`, or else the config's, or else each that gives sizes.
    """
    if size not in REPEATS:
        raise unknown("size", size, REPEATS)
    given = read_config(source)[0]
    listed = study_entries(given.get("studies") or {})
    usual = [name for name in BUILT_IN if study_class(name).audit_sizes]
    chosen = study_entries(studies or listed or usual)
    entries = {name: listed.get(name, {}) | entry for name, entry in chosen.items()}
    kinds = {name: study_class(entry.get("source", name)) for name, entry in entries.items()}
    for_all = given.keys() & Sizes.model_fields.keys()
    sweep = {
        "persona": list(PERSONAS),
        "wording": list(dict.fromkeys(name for k in kinds.values() for name in k.wordings)),
        "order": ["normal", "reversed"],
    }
    own = given.get("sweep") or {}
    if not isinstance(own, Mapping) or not all(isinstance(own.get(f, []), list) for f in sweep):
        raise InputError("sweep must give each factor a list of values, such as order: [normal]")
    sweep |= own
    sweep["persona"] = [*sweep["persona"], *personas]
    sized = {n: without(_sizes(kinds[n], size), *for_all) | entry for n, entry in entries.items()}
    return given | {"audit": True, "studies": listed | sized, "sweep": sweep}


def _sizes(kind: type[Study], size: str) -> dict[str, int]:
    """Fewer wordings take more repeats, or not even a total bias could be significant."""
    sizes = kind.audit_sizes.get(size) or {"repeats": REPEATS[size] * -(-3 // len(kind.wordings))}
    return {"controls": True, **sizes} if kind.has_controls else dict(sizes)
