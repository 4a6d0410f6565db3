"""The errors that users are meant to read: each is one line that names its cause.

A message writes an argument as Python has it, such as `out=`. The command line shows its own.
"""

import difflib
from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

Options = TypeVar("Options", bound=BaseModel)


class InputError(ValueError):
    """A name, option or file is wrong. The command line exits with status 2."""


class RunStoppedError(RuntimeError):
    """No further episode can succeed for now. The same command resumes the run."""


class EpisodeError(RuntimeError):
    """One episode could not be played. It is logged, and never becomes an answer.

    `usage` has the tokens of a reply that was paid for, and could not be used.
    """

    usage: Mapping[str, int] = {}


class SamplingError(RuntimeError):
    """A Bayesian model's draws cannot be trusted, so no weight is reported."""


def unknown(kind: str, name: object, valid: Iterable[str], where: str = "") -> InputError:
    """The error for a misspelt name, with the nearest valid one."""
    by_lowercase = {option.lower(): option for option in valid}
    message = f"unknown {kind} {name!r}" + (f" in {where}" if where else "")
    if nearest := difflib.get_close_matches(str(name).lower(), by_lowercase, n=1, cutoff=0.5):
        return InputError(f"{message}; did you mean {by_lowercase[nearest[0]]!r}?")
    return InputError(
        f"{message}; choose from: {', '.join(by_lowercase.values()) or 'nothing':.500}"
    )


def validated(model: type[Options], values: Mapping[str, Any], where: str) -> Options:
    """Build a pydantic model, and turn its first complaint into an `InputError`."""
    for key, value in values.items():
        if key not in model.model_fields:
            raise unknown("option", key, model.model_fields, where)
        annotation = model.model_fields[key].annotation
        for kind in (annotation, *get_args(annotation)) if isinstance(value, Mapping) else ():
            if isinstance(kind, type) and issubclass(kind, BaseModel):
                validated(kind, value, f"{where}.{key}")
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
    path = ".".join([where, *map(str, problem["loc"][:1])])
    context = problem.get("ctx", {})
    if problem["type"] == "missing":
        raise InputError(f"{where} needs `{problem['loc'][0]}`")
    if "error" in context:
        raise InputError(f"{path}: {context['error']}")
    raise InputError(f"{path}: {problem['msg'].lower()}, not {problem['input']!r:.80}")


def require_extra(extra: str, feature: str, *modules: str) -> None:
    """Check that an extra is installed, without importing it."""
    if not all(find_spec(module) for module in modules):
        raise InputError(
            f"{feature} needs the {extra!r} extra: in a clone of curiogym, "
            f'run pip install ".[{extra}]"'
        )


def printable(text: str) -> str:
    """One line that cannot steer a terminal, whoever wrote it."""
    return "".join(character if character.isprintable() else " " for character in text)
