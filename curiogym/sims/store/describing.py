"""From a plan to its manifest."""

import inspect
from collections.abc import Mapping, Sequence
from typing import Any

from curiogym.agents.base import Agent, PromptedAgent
from curiogym.agents.python import UserAgent
from curiogym.envs import battery
from curiogym.envs.core.checked_measures import checked_measures
from curiogym.envs.core.game import READER_VERSION
from curiogym.envs.core.options import model_of
from curiogym.envs.core.registry import is_users
from curiogym.envs.core.study import Study, question_of
from curiogym.envs.core.turn import Player
from curiogym.envs.core.wording import TOOL_PHRASES
from curiogym.redaction import public_options
from curiogym.sims.config.plan import Cell, Variant, digest
from curiogym.sims.config.run_config import Config
from curiogym.sims.store.fingerprint import fingerprint
from curiogym.sims.store.manifest import AgentSpec, CellSpec, Manifest, Spec, StudySpec


def describe_run(config: Config, cells: Sequence[Cell]) -> Manifest:
    """The manifest of a run that is about to start."""
    partners = {cell.study: cell.partners for cell in cells}
    studies = {study.key: describe_study(study, seats) for study, seats in partners.items()}
    agents = {
        agent.key: _describe_agent(agent.made, name=agent.name, factors=agent.factors)
        for agent in dict.fromkeys(cell.agent for cell in cells)
    }
    resolved = {
        **config.model_dump(mode="json", exclude={"studies", "agents", "sweep"}),
        "studies": {
            cell.study.name: {"tasks": cell.tasks, "repeats": cell.repeats}
            | _source(config.studies[cell.study.name])
            | studies[cell.study.key].unswept()
            for cell in cells
        },
        "agents": {spec.name: spec.unswept() | spec.operational for spec in agents.values()},
        "sweep": _sweep(config, [*studies.values(), *agents.values()]),
    }
    is_battery = config.studies == battery.STUDIES and not any(s.factors for s in partners)
    planned = [
        CellSpec(
            study=cell.study.key,
            agent=cell.agent.key,
            tasks=cell.tasks,
            repeats=cell.repeats,
            battery=battery.VERSION if is_battery and config.tasks is None else None,
        )
        for cell in cells
    ]
    return Manifest(config=resolved, studies=studies, agents=agents, cells=planned)


def describe_study(variant: Variant[Study], partners: Mapping[str, Agent]) -> StudySpec:
    study = variant.made
    # Most studies never say these, so they count only once they are replaced.
    phrases = {key: text for key, text in study.phrases.items() if TOOL_PHRASES.get(key) != text}
    return StudySpec(
        name=variant.name,
        factors=variant.factors,
        options=public_options(study.model_dump(mode="json")),
        materials=f"{digest(phrases, study.materials()):012x}",
        code=code_of(study),
        version=study.version,
        about=question_of(study),
        analysis=study.analysis if isinstance(study.analysis, str) else None,
        is_self_report=study.is_self_report,
        partners={
            seat: _describe_agent(agent, name=model_of(study.partners[seat]))
            for seat, agent in partners.items()
        },
        task_count=study.task_count(),
        notes=list(study.notes()),
        measures=checked_measures(study),
        shortcuts=what_they_do(study.shortcuts()),
        heuristics=what_they_do(study.heuristics()),
    )


def what_they_do(players: Mapping[str, Player]) -> dict[str, str]:
    return {name: (inspect.getdoc(own) or "").partition("\n")[0] for name, own in players.items()}


def code_of(made: Study | Agent) -> str | None:
    """The fingerprint of a study or an agent, if it is the user's own code."""
    if isinstance(made, Agent):
        return fingerprint(made.source()) if isinstance(made, UserAgent) else None
    return fingerprint(type(made)) if is_users(made) else None


def _describe_agent(agent: Agent, **identity: Any) -> AgentSpec:
    return AgentSpec(
        **identity,
        options=public_options(agent.model_dump(mode="json", exclude=set(agent.operational))),
        materials=agent.materials(),
        code=code_of(agent),
        server=agent.server(),
        reader=READER_VERSION if isinstance(agent, PromptedAgent) else None,
        operational=agent.model_dump(mode="json", include=set(agent.operational)),
    )


def _source(entry: dict[str, Any]) -> dict[str, str]:
    return {"source": entry["source"]} if isinstance(entry.get("source"), str) else {}


def _sweep(config: Config, specs: list[Spec]) -> dict[str, list[Any]]:
    """The values of each factor that some entry takes, as those entries understood them."""
    sweep: dict[str, list[Any]] = {factor: [] for factor in config.sweep}
    for factor, value in (pair for spec in specs for pair in spec.factors.items()):
        if value not in sweep[factor]:
            sweep[factor].append(value)
    return sweep
