"""What `curiogym list` says of the studies and the agents."""

import inspect
import json
from typing import Any

from curiogym.agents.base import PERSONAS
from curiogym.agents.baselines import BASELINES
from curiogym.agents.registry import agent_class, agent_kinds
from curiogym.cli.console import add_row, as_text, new_table, print_lines, terminal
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


def print_catalogue(known: dict[str, Any]) -> None:
    studies = new_table("study", "what it asks", "own options")
    agents = new_table("agent", "what it is", "options")
    for table, rows in ((studies, known["studies"]), (agents, known["agents"])):
        for name, about, options in map(dict.values, rows):
            add_row(table, name, about, ", ".join(options))
    shared, personas = (", ".join(known[key]) for key in ("shared_options", "personas"))
    console = terminal()
    console.print(studies, f"Every study also takes: {shared}. `curiogym list STUDY` says more.\n")
    console.print(agents, f"shortcut:NAME and heuristic:NAME play others. Personas: {personas}.")


def print_study(entry: dict[str, Any]) -> None:
    def written(options: dict[str, Any]) -> str:
        return ", ".join(f"{name}={json.dumps(value)}" for name, value in options.items())

    measures, baselines = (
        new_table("measure", "chance", "meaning"),
        new_table("baseline", "what it does"),
    )
    for own in entry["measures"]:
        role = f" (primary, {own['kind']})" * own["primary"]
        chance = "" if own["chance"] is None else f"{own['chance']:.3g}"
        add_row(measures, own["name"] + role, chance, own["about"])
    for row in entry["baselines"].items():
        add_row(baselines, *row)
    lines = [*entry["rules"].splitlines(), "", f"Options: {written(entry['options'])}."]
    lines.append(f"Tasks: {entry['tasks']:,}. Wordings: {', '.join(entry['wordings'])}.")
    lines += [f"In the battery: {written(entry['battery'])}."] if entry["battery"] else []
    print_lines(*map(as_text, lines))
    terminal().print(measures, *[baselines] * bool(baselines.rows))


def _own(kind: type[Study]) -> list[str]:
    return [option for option in kind.model_fields if option not in Study.model_fields]
