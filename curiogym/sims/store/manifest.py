"""run.json: what was asked for, what played, and what it measures. Its fields, and its formats."""

import json
import os
import platform
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, field_serializer

from curiogym.envs.core.measure import Measure
from curiogym.envs.core.study import SELF, SUBJECT
from curiogym.errors import InputError
from curiogym.sims.config.dotted import without
from curiogym.sims.store.migration import FORMAT, migrated

MANIFEST = "run.json"
LIBRARIES: tuple[str, ...] = ("curiogym", "gymnasium", "numpy", "scipy", "pandas", "openai")
LIBRARIES += ("torch", "transformers", "inspect-ai")
Prices = dict[str, float]


class Spec(BaseModel):
    """A study or an agent, with one value of each swept factor that it takes."""

    name: str = ""
    factors: dict[str, Any] = {}
    options: dict[str, Any]
    materials: str | None = None  # a digest of what it loads from files
    code: Any = None  # the fingerprint, if it is the user's own code

    def unswept(self) -> dict[str, Any]:
        """The options that all the variants of one name share."""
        return without(self.options, *self.factors)


class AgentSpec(Spec):
    server: str | None = None
    reader: int | None = None
    operational: dict[str, Any] = {}  # options that may change from run to run
    first_price: Prices | None = None

    @property
    def model(self) -> str:
        return str(self.options["model"])

    @property
    def fallback_price(self) -> Prices | None:
        """The first price that it was given, which holds for episodes with no cost on record."""
        return self.first_price or self.operational.get("price")


class StudySpec(Spec):
    """All that a report needs to know of a study, so that it never needs the study's code."""

    version: int
    about: str
    analysis: str | None  # one that ships
    is_self_report: bool
    partners: dict[str, AgentSpec]
    task_count: int
    notes: list[str]
    measures: list[Measure]
    shortcuts: dict[str, str] = {}  # what each does, the strongest first
    heuristics: dict[str, str] = {}
    imported: str | None = None  # a digest of people's trials
    published: bool = False  # whether these are the people whose figures ship

    def seated(self, subject: AgentSpec) -> dict[str, AgentSpec]:
        """The agent in every seat."""
        partners = {s: subject if a.model == SELF else a for s, a in self.partners.items()}
        return {SUBJECT: subject, **partners}

    @field_serializer("measures")
    def _briefly(self, measures: list[Measure]) -> list[dict[str, Any]]:
        return [measure.model_dump(mode="json", exclude_defaults=True) for measure in measures]


class CellSpec(BaseModel):
    study: str
    agent: str
    tasks: int
    repeats: int
    battery: int | None = None  # its version, if this was planned as part of it


def _versions() -> list[dict[str, str]]:
    versions = {"python": platform.python_version()}
    for library in LIBRARIES:
        with suppress(PackageNotFoundError):
            versions[library] = version(library)
    return [versions]


class Manifest(BaseModel):
    format: int = FORMAT
    config: dict[str, Any]
    versions: list[dict[str, str]] = Field(default_factory=_versions)
    studies: dict[str, StudySpec]
    agents: dict[str, AgentSpec]
    cells: list[CellSpec]
    vouched: list[dict[str, str]] = []  # the changes that --same-policy overrode

    def write(self, path: Path) -> None:
        with path.open("w", encoding="utf-8") as file:
            json.dump(self.model_dump(), file, indent=1)
            file.flush()
            os.fsync(file.fileno())


def read_manifest(folder: Path) -> Manifest:
    """A folder's run.json, in today's format."""
    try:
        stored = json.loads((folder / MANIFEST).read_bytes())
        if (found := stored["format"]) <= FORMAT:
            return Manifest.model_validate(migrated(stored))
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"{folder} is not a run folder: it has no {MANIFEST}") from None
    except (ValueError, LookupError, TypeError):
        raise InputError(f"{folder / MANIFEST} is damaged, or is not curiogym's") from None
    raise InputError(f"{folder} has format {found}, and this curiogym reads {FORMAT}: upgrade")
