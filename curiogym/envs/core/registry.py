"""Finding a study: a built-in one, one that a package announces, or one in the user's file."""

import inspect
from collections.abc import Mapping
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import Any

from curiogym.envs import BUILT_IN
from curiogym.envs.core.study import Study
from curiogym.errors import InputError, unknown, validated
from curiogym.imports import load_object

ENTRY_POINTS = "curiogym.studies"


def study_targets() -> dict[str, str]:
    """Where each study that has a name is defined."""
    announced = {point.name: point.value for point in entry_points(group=ENTRY_POINTS)}
    return BUILT_IN | {name: entry for name, entry in announced.items() if name not in BUILT_IN}


def study_class(source: object) -> type[Study]:
    """The class that `source` is or names: by a study's name, or as FILE_OR_MODULE:CLASS."""
    found = source
    if source in list(BUILT_IN):
        found = resolve_name(BUILT_IN[str(source)])
    elif isinstance(source, str):
        if source.endswith(".py"):
            raise InputError(f"name the study's class too, as in {source}:MyStudy")
        if ":" not in source and source not in study_targets():
            raise unknown("study", source, study_targets())
        found = load_object(source if ":" in source else study_targets()[source])
    if not (isinstance(found, type) and issubclass(found, Study)):
        raise InputError(f"{source} is not a subclass of curiogym.Study")
    if inspect.isabstract(found):
        raise InputError(f"{source} lacks the method {min(found.__abstractmethods__)!r}")
    return found


def is_users(study: Study) -> bool:
    return not type(study).__module__.startswith("curiogym.")


def make_study(study: str | type[Study], options: Mapping[str, Any]) -> Study:
    """A study with its options checked."""
    kind = study_class(study)
    return validated(kind, options, kind.name)
