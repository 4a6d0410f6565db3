"""A run's config: a file or a dict, with the command line's choices laid over it."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr

from curiogym.agents.python import UserAgent
from curiogym.agents.registry import agent_class, agent_options
from curiogym.envs import BUILT_IN, battery
from curiogym.envs.core.registry import study_class
from curiogym.envs.core.turn import name_of
from curiogym.errors import InputError, validated
from curiogym.files.yaml_files import parse_yaml, read_yaml
from curiogym.sims.config.dotted import flattened, with_value, without

ConfigSource = str | os.PathLike[str] | Mapping[str, Any] | None
MODEL = "model"


class Sizes(BaseModel):
    """How much of a study to play: its first `tasks` tasks, each `repeats` times."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    repeats: int = Field(10, ge=1, strict=True)
    tasks: int | None = Field(None, ge=1, strict=True)


class RayWorkers(BaseModel):
    """How many workers a run takes on a Ray cluster, and what each one reserves."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    workers: int | None = Field(None, ge=1)
    cpus: float = Field(1, gt=0)
    gpus: float = Field(0, ge=0)


class Config(Sizes):
    """The top level of a config. Each study and agent checks its own options."""

    seed: int = Field(0, ge=0, strict=True)
    concurrency: int = Field(16, ge=1, le=4096, strict=True)
    budget: float | None = Field(None, ge=0)
    token_budget: int | None = Field(None, ge=0)
    requests_per_minute: float | None = Field(None, gt=0)
    audit: bool = False  # whether the report looks for findings
    ray: RayWorkers = RayWorkers()
    studies: dict[str, dict[str, Any]]
    agents: dict[str, dict[str, Any]]
    sweep: dict[str, Any] = {}
    _listed: dict[Any, Any] = PrivateAttr(default_factory=dict)

    @property
    def limits(self) -> dict[str, float]:
        """The budgets that are set."""
        limits = {"token_budget": self.token_budget, "budget": self.budget}
        return {name: limit for name, limit in limits.items() if limit is not None}

    @property
    def roster(self) -> dict[str, Any]:
        """The agents that a seat can name, including any that this run leaves out."""
        return self._listed | self.agents


def resolve_config(
    source: ConfigSource = None,
    studies: Any = None,
    agents: Any = None,
    settings: Mapping[str, Any] | None = None,
    **top_level: Any,
) -> Config:
    """Combine a config with what was asked for beside it.

    `studies` and `agents` say which to play, and keep their entries where the config has them.
    With no study in either, it is the battery.
    `top_level` values replace the config's, those of each study included. `settings`, keyed by
    dotted paths, come last.
    """
    raw, where = read_config(source)
    listed = study_entries(raw.get("studies") or (list(BUILT_IN) if studies else _battery(raw)))
    chosen = study_entries(studies) if studies else {}
    raw["studies"] = listed | {name: listed.get(name, {}) | own for name, own in chosen.items()}
    listed = _entries(raw.get("agents") or {}, "agents")
    raw["agents"] = {}
    for name, entry in (_entries(agents, "agents") if agents else listed).items():
        entry = entry or listed.get(name) or name
        title = f"python:{name_of(name)}" if callable(name) else str(name)
        if title in raw["agents"]:
            raise InputError(f"two agents are called {title}: name them in a dict")
        raw["agents"][title] = dict(entry) if isinstance(entry, Mapping) else {"model": entry}
    raw["sweep"] = raw.get("sweep") or {}

    for key, value in top_level.items():
        if value is not None:
            raw[key] = value
            for options in raw["studies"].values() if key in Sizes.model_fields else ():
                options.pop(key, None)
    raw = with_settings(raw, settings)
    every_study = study_entries(raw["studies"])
    raw["studies"] = {name: every_study[name] for name in chosen or every_study}

    config = validated(Config, raw, where)
    config._listed = listed
    config.sweep = dict(flattened(config.sweep))
    if isinstance(models := config.sweep.get(MODEL), list | tuple) and models:
        entries = config.agents or {"agent": {}}
        for name, entry in entries.items():
            _require_replaceable(name, entry.get(MODEL), models)
        config.agents = {name: {MODEL: models[0]} | entry for name, entry in entries.items()}
    if not config.agents:
        raise InputError(
            "no agent is named; give `agents=` one such as random, or see `curiogym list`"
        )
    for name, options in config.agents.items():
        config.agents[name] = agent_options(options, f"agents.{name}")
    return config


def _battery(raw: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Its entries, less any size that the config sets for all studies."""
    sizes = raw.keys() & Sizes.model_fields.keys()
    return {name: without(entry, *sizes) for name, entry in battery.STUDIES.items()}


def _require_replaceable(name: str, model: Any, models: Sequence[Any]) -> None:
    is_code = callable(model) or (
        ":" in str(model) and issubclass(agent_class(str(model)), UserAgent)
    )
    if is_code and model not in models:
        raise InputError(
            f"sweep.model would replace your own code in agents.{name}; to give that code each "
            "model in turn, let it take a parameter `model`, and sweep params.model"
        )


def read_config(source: ConfigSource) -> tuple[dict[str, Any], str]:
    """A file's or dict's contents, and what to call it in a message."""
    if source is None or isinstance(source, Mapping):
        return dict(source or {}), "config"
    return read_yaml(Path(source)), str(source)


def with_settings(raw: dict[str, Any], settings: Mapping[str, Any] | None) -> dict[str, Any]:
    """A copy of a config, with a value at each dotted path."""
    if not isinstance(settings or {}, Mapping):
        raise InputError("`settings=` must map dotted paths to values, such as {'seed': 1}")
    for path, value in (settings or {}).items():
        raw = with_value(raw, path, value)
    return raw


def parse_settings(settings: Iterable[str]) -> dict[str, Any]:
    """`KEY=VALUE` texts as a dict. A value is YAML, so `[a, b]` is a list and `0.5` a number."""
    parsed = {}
    for setting in settings:
        path, equals, text = setting.partition("=")
        if not equals or not path:
            raise InputError(f"--set takes KEY=VALUE, such as seed=1, not {setting!r}")
        # YAML would cut a sentence at a # or split it at a colon, so plain words stay as typed.
        is_yaml = text.lstrip().startswith(("[", "{", '"', "'")) or len(text.split()) == 1
        parsed[path] = parse_yaml(text, f"--set {path}") if is_yaml else text
    return parsed


def _entries(entries: Any, section: str) -> dict[Any, Any]:
    """A section as a dict. It may be written as a list of names, or as one name."""
    if isinstance(entries, Mapping):
        return dict(entries)
    names = entries if isinstance(entries, list | tuple) else [entries]
    if not all(isinstance(name, str) or callable(name) for name in names):
        raise InputError(f"`{section}` must be a list of names, or map each name to its options")
    return dict.fromkeys(names)


def study_entries(section: Any) -> dict[str, dict[str, Any]]:
    """Each study's options under the study's own name. `source` says where a user's own is."""
    studies: dict[str, dict[str, Any]] = {}
    for key, entry in _entries(section, "studies").items():
        if entry is not None and not isinstance(entry, Mapping):
            raise InputError(
                f"studies.{key} must hold options, such as {{repeats: 5}}, not {entry!r}"
            )
        options = dict(entry or {})
        kind = study_class(source := options.get("source", key))
        if kind.name in BUILT_IN and kind is not study_class(kind.name):
            raise InputError(
                f"{source} takes the name of the built-in {kind.name}; give it another"
            )
        if kind.name in studies:
            raise InputError(f"two studies are called {kind.name}; a sweep plays one in two ways")
        studies[kind.name] = options if kind.name == source else options | {"source": source}
    return studies
