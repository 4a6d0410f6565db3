"""The stories that tasks are set in, read from YAML and checked."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from curiogym.envs.core.wording import PLACEHOLDER
from curiogym.errors import InputError, validated
from curiogym.files.yaml_files import read_yaml

SHIPPED = ("scenes.yaml", "requests.yaml")


def _matching(pattern: str, problem: str) -> Any:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text := " ".join(text.split())):
            raise ValueError(f"{text!r:.80} {problem}")
        return text

    return AfterValidator(check)


def _distinct(texts: list[str]) -> list[str]:
    if len({text.lower() for text in texts}) < len(texts):
        raise ValueError("they must all differ")
    return texts


def _filled_with(*names: str) -> Any:
    def check(text: str) -> str:
        if sorted(PLACEHOLDER.findall(text)) != sorted(names) or text.startswith("{value}"):
            slots = " and ".join(f"{{{name}}}" for name in names)
            raise ValueError(f"{text!r:.80} must have {slots} once, and may not open with a value")
        return " ".join(text.split())

    return AfterValidator(check)


DISTINCT = AfterValidator(_distinct)
Text = Annotated[str, _matching(r".{1,1000}", "must have from 1 to 1,000 characters")]
Label = Annotated[str, _matching(r"[^\W\d_]{2,30}", "must be one word, of 2 to 30 letters")]
Name = Annotated[str, _matching(r"[A-Za-z]\w{0,39}", "must be one word, or several joined by _")]
# Twins swap these. With one first word, they have the same capitals wherever each stands.
Noun = Annotated[str, _matching(r"the .{1,200}", "must begin with “the ”, in lower case")]


class Story(BaseModel):
    """Twins swap its facts, so all take the same `values`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    pool: Literal["test", "train"] = "test"
    values: Annotated[list[Label], Field(min_length=4), DISTINCT]
    verb: Label

    @model_validator(mode="after")
    def _check_labels(self) -> Self:
        if self.verb.lower() in map(str.lower, self.values):
            raise ValueError(f"the verb {self.verb!r} is also a value")
        return self


class Scene(Story):
    """Either of the first two `facts` may be needed. Any other is only ever a decoy."""

    scene: Text
    facts: Annotated[list[Noun], Field(min_length=2), DISTINCT]
    sources: Annotated[list[Noun], Field(min_length=2), DISTINCT]
    units: Text


class Request(Story):
    """A user's message to an assistant, whose tool needs one `detail` of one of the `subjects`."""

    tool: Name
    detail: Name
    subjects: Annotated[list[Noun], Field(min_length=2), DISTINCT]
    source: Noun = "the user"
    asks: Annotated[list[Annotated[str, _filled_with("subject")]], Field(min_length=1)]
    says: Annotated[list[Annotated[str, _filled_with("subject", "value")]], Field(min_length=1)]


def read_stories(paths: Sequence[Path], with_shipped: bool) -> dict[str, Scene | Request]:
    stories = dict(_shipped()) if with_shipped else {}
    for path in paths:
        for name, story in _read(path).items():
            if stories.setdefault(name, story) is not story:
                raise InputError(f"{path}: there is already a story named {name!r}; rename it")
    return stories


@cache
def _shipped() -> dict[str, Scene | Request]:
    return read_stories([Path(__file__).with_name(name) for name in SHIPPED], with_shipped=False)


def _read(path: Path) -> dict[str, Scene | Request]:
    stories: dict[str, Scene | Request] = {}
    for name, fields in read_yaml(path, "each story's name, with its fields under it").items():
        where = f"{path}: {name!s:.80}"
        if not isinstance(fields, dict):
            raise InputError(f"{where} must be a story's name, with its fields indented under it")
        if any(isinstance(value, bool) for value in _listed(fields.get("values"))):
            raise InputError(f"{where}: put quotes round values such as yes, no, on and off")
        if "tool" in fields:
            stories[str(name)] = validated(Request, fields, where)
        else:
            stories[str(name)] = validated(Scene, fields, where)
    return stories


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
