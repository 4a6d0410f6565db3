"""run.json: what was asked for, what played, and what it measures."""

import platform
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from curiogym.agents.base import Agent, PromptedAgent
from curiogym.agents.python import UserAgent
from curiogym.agents.registry import partner_agents
from curiogym.envs.core.game import READER_VERSION
from curiogym.envs.core.study import Study
from curiogym.redaction import public_options
from curiogym.sims.config import Config
from curiogym.sims.dotted import without
from curiogym.sims.fingerprint import Fingerprint, fingerprint, followed_by
from curiogym.sims.plan import Cell, Variant, digest

FORMAT = 1
LIBRARIES = ("curiogym", "gymnasium", "numpy", "scipy", "pandas", "openai", "torch", "transformers")
Manifest = dict[str, Any]


def describe_run(config: Config, cells: Sequence[Cell]) -> Manifest:
    """The manifest of a run that is about to start."""
    studies = {each.key: describe_study(each) for each in dict.fromkeys(c.study for c in cells)}
    agents = {each.key: _describe_agent(each) for each in dict.fromkeys(c.agent for c in cells)}
    resolved = {
        **config.model_dump(mode="json", exclude={"studies", "agents", "sweep"}),
        "studies": {
            cell.study.name: {
                "tasks": cell.tasks,
                "repeats": cell.repeats,
                **_source(config.studies[cell.study.name]),
                **unswept(studies[cell.study.key]),
            }
            for cell in cells
        },
        "agents": {each["name"]: unswept(each) | each["operational"] for each in agents.values()},
        "sweep": _sweep(config, [*studies.values(), *agents.values()]),
    }
    planned = [
        {"study": c.study.key, "agent": c.agent.key, "tasks": c.tasks, "repeats": c.repeats}
        for c in cells
    ]
    return new_manifest(resolved, studies, agents, planned)


def new_manifest(
    config: dict[str, Any],
    studies: dict[str, Any],
    agents: dict[str, Any],
    cells: list[dict[str, Any]],
) -> Manifest:
    """A manifest of today's format, made with today's libraries."""
    versions = {"python": platform.python_version()}
    for library in LIBRARIES:
        with suppress(PackageNotFoundError):
            versions[library] = version(library)
    return {
        "format": FORMAT,
        "config": config,
        "versions": [versions],
        "studies": studies,
        "agents": agents,
        "cells": cells,
    }


def describe_study(variant: Variant[Study]) -> dict[str, Any]:
    """All that a report needs to know of a study, so that it never needs the study's code."""
    study = variant.made
    return {
        "name": variant.name,
        "factors": variant.factors,
        "options": public_options(study.model_dump(mode="json")),
        "version": study.version,
        "materials": f"{digest(study.phrases, study.materials()):012x}",
        "code": code_of(study),
        "about": study.about(),
        "analysis": study.analysis,
        "partners": {seat: _player(agent) for seat, agent in partner_agents(study).items()},
        "task_count": study.task_count(),
        "notes": list(study.notes()),
        "measures": [
            measure.model_dump(mode="json", exclude_defaults=True) for measure in study.measures()
        ],
    }


def code_of(made: Study | Agent) -> Fingerprint | None:
    """The fingerprint of a study or an agent, if it is the user's own code."""
    if isinstance(made, Agent):
        return fingerprint(made.source()) if isinstance(made, UserAgent) else None
    return None if type(made).__module__.startswith("curiogym.") else fingerprint(type(made))


def note_state_after_play(manifest: Manifest, cells: Sequence[Cell]) -> None:
    """Record what playing has made of the user's objects, so that this process can resume."""
    entries: dict[int, tuple[dict[str, Any], Study | Agent]] = {}
    for cell in cells:
        study = manifest["studies"][cell.study.key]
        entries[id(study)] = study, cell.study.made
        for seat, agent in cell.seats.items():
            entry = study["partners"].get(seat) or manifest["agents"][cell.agent.key]
            entries[id(entry)] = entry, agent
    for entry, made in entries.values():
        if now := code_of(made):
            entry["code"] = followed_by(entry["code"], now)


def _describe_agent(variant: Variant[Agent]) -> dict[str, Any]:
    return {"name": variant.name, "factors": variant.factors, **_player(variant.made)}


def _player(agent: Agent) -> dict[str, Any]:
    return {
        "options": public_options(agent.model_dump(mode="json", exclude=set(agent.operational))),
        "materials": agent.materials(),
        "code": code_of(agent),
        "server": agent.server(),
        "reader": READER_VERSION if isinstance(agent, PromptedAgent) else None,
        "operational": agent.model_dump(mode="json", include=set(agent.operational)),
    }


def _source(entry: dict[str, Any]) -> dict[str, str]:
    return {"source": entry["source"]} if isinstance(entry.get("source"), str) else {}


def _sweep(config: Config, variants: list[dict[str, Any]]) -> dict[str, list[Any]]:
    """The values of each factor that some entry takes, as those entries understood them."""
    sweep: dict[str, list[Any]] = {factor: [] for factor in config.sweep}
    for variant in variants:
        for factor, value in variant["factors"].items():
            if value not in sweep[factor]:
                sweep[factor].append(value)
    return sweep


def unswept(variant: dict[str, Any]) -> dict[str, Any]:
    """The options that all the variants of one name share."""
    options: dict[str, Any] = variant["options"]
    for factor in variant.get("factors", {}):
        options = without(options, factor)
    return options
