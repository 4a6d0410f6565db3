"""run.json: what was asked for, what it measures, and whether another run may add to it."""

import platform
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from curiogym.agents.base import Agent
from curiogym.agents.python import UserAgent
from curiogym.agents.registry import partner_agents
from curiogym.envs.study import Study
from curiogym.errors import InputError
from curiogym.sims.config import Config
from curiogym.sims.fingerprint import differ, fingerprint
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
                **_unswept(studies[cell.study.key]),
            }
            for cell in cells
        },
        "agents": {each["name"]: _unswept(each) | each["operational"] for each in agents.values()},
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
        "options": study.model_dump(mode="json"),
        "version": study.version,
        "materials": f"{digest(study.phrases, study.materials()):012x}",
        "code": None
        if type(study).__module__.startswith("curiogym.")
        else fingerprint(type(study)),
        "about": study.about(),
        "analysis": study.analysis,
        "partners": {seat: _player(agent) for seat, agent in partner_agents(study).items()},
        "task_count": study.task_count(),
        "notes": list(study.notes()),
        "measures": [
            measure.model_dump(mode="json", exclude_defaults=True) for measure in study.measures()
        ],
    }


def merge(
    old: Manifest, new: Manifest, played: Collection[tuple[str, str]], failing: Collection[str]
) -> Manifest:
    """`old` with `new` added. `played` has the (study, agent) keys that have episodes.

    Raises `InputError` where a name that has episodes would come to mean something else. The
    code of a study or agent named in `failing` may change, so that a crash can be mended.
    """
    if not played:
        return new
    if (before := old["config"]["seed"]) != (now := new["config"]["seed"]):
        _refuse(f"seed was {before}, and is now {now}")
    merged = {**new, "config": dict(new["config"])}
    merged["config"]["audit"] = any(each["config"].get("audit") for each in (old, new))
    for section, keys in zip(("studies", "agents"), zip(*played, strict=True), strict=True):
        kept = {key: each for key, each in old[section].items() if key in set(keys)}
        # Variants of one name agree among themselves, so one of them can stand for all.
        by_name = {each["name"]: each for each in kept.values()}
        for key, variant in new[section].items():
            if earlier := kept.get(key) or by_name.get(variant["name"]):
                for difference in _differences(earlier, variant, variant["name"] in failing):
                    or_rename = ", or another name" if section == "agents" else ""
                    _refuse(f"{section}.{variant['name']}{difference}", or_rename)
            if key in kept and kept[key].get("imported") != variant.get("imported"):
                _refuse(f"{key} was imported from other data")
        merged[section] = kept | new[section]
        entries = {name: old["config"][section][name] for name in by_name}
        merged["config"][section] = entries | new["config"][section]

    cells = {
        (c["study"], c["agent"]): c for c in old["cells"] if (c["study"], c["agent"]) in played
    }
    merged["cells"] = list((cells | {(c["study"], c["agent"]): c for c in new["cells"]}).values())
    sweep = {factor: list(values) for factor, values in old["config"]["sweep"].items()}
    for factor, values in new["config"]["sweep"].items():
        sweep[factor] = [each for each in sweep.get(factor, []) if each not in values] + values
    merged["config"]["sweep"] = sweep
    merged["versions"] = [v for v in old["versions"] if v not in new["versions"]] + new["versions"]
    return merged


def _describe_agent(variant: Variant[Agent]) -> dict[str, Any]:
    return {"name": variant.name, "factors": variant.factors, **_player(variant.made)}


def _player(agent: Agent) -> dict[str, Any]:
    return {
        "options": agent.model_dump(mode="json", exclude=set(agent.operational)),
        "materials": agent.materials(),
        "code": fingerprint(agent.source()) if isinstance(agent, UserAgent) else None,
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


def _unswept(variant: dict[str, Any]) -> dict[str, Any]:
    return {key: each for key, each in variant["options"].items() if key not in variant["factors"]}


def _differences(old: dict[str, Any], new: dict[str, Any], mending: bool) -> Iterator[str]:
    for factor in sorted(old["factors"].keys() ^ new["factors"].keys()):
        was = "swept, and now is not" if factor in old["factors"] else "not swept"
        yield f".{factor} was {was}"
    before, now = _unswept(old), _unswept(new)
    seats = old.get("partners", {}).keys() & new.get("partners", {}).keys() & now.keys()
    for seat in sorted(seats):
        then, today = ({"factors": {}, **each["partners"][seat]} for each in (old, new))
        yield from (f".{seat}{difference}" for difference in _differences(then, today, mending))
    for option in now:
        if option in before and before[option] != now[option] and option not in seats:
            yield f".{option} was {before[option]!r:.200}, and is now {now[option]!r:.200}"
    if old.get("version") != new.get("version"):
        yield f" was version {old['version']}, and is now version {new['version']}"
    if old["factors"] == new["factors"] and old.get("materials") != new.get("materials"):
        yield ": its wording, or the contents of its files, have changed"
    if differ(old.get("code"), new.get("code")) and not mending:
        yield ": its code has changed"


def _refuse(difference: str, or_rename: str = "") -> None:
    raise InputError(
        f"this folder's episodes were played differently: {difference}; "
        f"use another folder{or_rename}"
    )
