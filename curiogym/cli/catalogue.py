"""What `curiogym list` says of the studies and the agents."""

import inspect
from typing import Any

from curiogym.agents.base import PERSONAS
from curiogym.agents.baselines import BASELINES
from curiogym.agents.registry import agent_class, agent_kinds
from curiogym.envs import battery
from curiogym.envs.core.checked_measures import checked_measures
from curiogym.envs.core.registry import study_class, study_targets
from curiogym.envs.core.study import Study, question_of
from curiogym.errors import InputError, validated
from curiogym.sims.store.describing import what_they_do

SHOWN = {"name", "about", "primary", "kind", "chance"}  # of a measure


def catalogue() -> dict[str, Any]:
    studies = [
        {"study": name, "question": question_of(kind := study_class(name)), "options": _own(kind)}
        for name in study_targets()
    ]
    agents: list[Any] = [{"agent": n, "about": own, "options": []} for n, own in BASELINES.items()]
    for name, (_, about, target) in agent_kinds().items():
        try:
            fields = agent_class(f"{name}:{target}").model_fields
        except InputError as error:  # one broken package hides no other kind
            fields, about = {}, str(error)
        options = [option for option in fields if option not in ("model", "loaded")]
        agents.append({"agent": f"{name}:{target}", "about": about, "options": options})
    return {
        "studies": studies,
        "shared_options": list(Study.model_fields),
        "agents": agents,
        "personas": list(PERSONAS),
        "battery": {"version": battery.VERSION, "studies": battery.STUDIES},
    }


def study_entry(source: str, options: dict[str, Any]) -> dict[str, Any]:
    """A study's rules, and what it has under these options."""
    kind = study_class(source)
    study = validated(kind, options, kind.name)
    values = study.model_dump(mode="json")
    return {
        "study": kind.name,
        "rules": inspect.cleandoc(kind.__doc__ or ""),
        "options": {name: values[name] for name in (*_own(kind), *Study.model_fields)},
        "tasks": study.task_count(),
        "wordings": list(kind.wordings),
        "measures": [measure.model_dump(include=SHOWN) for measure in checked_measures(study)],
        "baselines": {
            f"{role}:{name}": does
            for role, own in (("shortcut", study.shortcuts()), ("heuristic", study.heuristics()))
            for name, does in what_they_do(own).items()
        },
        "battery": battery.STUDIES.get(kind.name),
    }


def _own(kind: type[Study]) -> list[str]:
    return [option for option in kind.model_fields if option not in Study.model_fields]
