"""Finding a study by its name."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from curiogym.envs import BUILT_IN
from curiogym.envs.study import Study
from curiogym.errors import unknown, validated


def study_class(name: str) -> type[Study]:
    """The class of the study with this name."""
    if name not in BUILT_IN:
        raise unknown("study", name, BUILT_IN)
    found: type[Study] = resolve_name(BUILT_IN[name])
    return found


def make_study(study: str | type[Study], options: Mapping[str, Any]) -> Study:
    """A study with its options checked."""
    kind = study_class(study) if isinstance(study, str) else study
    return validated(kind, options, kind.name)
