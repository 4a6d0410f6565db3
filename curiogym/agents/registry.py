"""Making an agent from its name and options."""

from collections.abc import Mapping
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import Any, NamedTuple

from curiogym.agents.base import Agent
from curiogym.agents.baselines import BASELINES, Baseline, is_baseline
from curiogym.envs.core.study import SCRIPTED, SELF, Study
from curiogym.envs.core.turn import name_of
from curiogym.errors import InputError, unknown, validated

ENTRY_POINTS = "curiogym.agents"


class Kind(NamedTuple):
    source: str  # its class, as MODULE:NAME
    about: str
    target: str = "MODEL"  # what follows the colon


_SERVERS, _CODE = "curiogym.agents.servers.kinds", "FILE_OR_MODULE:NAME"
BUILT_IN = {
    "hf": Kind(
        "curiogym.agents.hf:LocalAgent", "transformers in this process: a hub name or a folder"
    ),
    "openai": Kind(f"{_SERVERS}:OpenAIAgent", "any OpenAI-compatible server"),
    "vllm": Kind(f"{_SERVERS}:VllmAgent", "a vLLM server, with its own constrained choice"),
    "llamacpp": Kind(f"{_SERVERS}:LlamaCppAgent", "llama-server, with a grammar for choices"),
    "inspect": Kind(
        "curiogym.adapters.inspect_agent.agent:InspectAgent",
        "any model that Inspect AI can call",
        "PROVIDER/MODEL",
    ),
    "python": Kind("curiogym.agents.python:PythonAgent", "your own policy", _CODE),
    "autogen": Kind(
        "curiogym.adapters.autogen.agent:AutoGenAgent", "your own AutoGen agent or team", _CODE
    ),
}


def agent_kinds() -> dict[str, Kind]:
    """Ours, and those that packages announce, which cannot replace ours."""
    points = (point for point in entry_points(group=ENTRY_POINTS) if point.name not in BUILT_IN)
    return BUILT_IN | {point.name: Kind(point.value, f"from {point.module}") for point in points}


def agent_class(model: str) -> type[Agent]:
    """The class that plays `model`, which is a baseline's name or KIND:TARGET."""
    if is_baseline(model):
        return Baseline
    kind, colon, target = model.partition(":")
    if not colon:
        if "/" in model:
            raise InputError(f"unknown agent {model!r}; did you mean 'hf:{model}'?")
        forms = (f"{name}:{entry.target}" for name, entry in agent_kinds().items())
        raise unknown("agent", model, [*BASELINES, *forms])
    if kind.endswith(".py"):
        raise InputError(f"unknown agent {model!r}; did you mean 'python:{model}'?")
    if not (entry := BUILT_IN.get(kind) or agent_kinds().get(kind)):
        raise unknown("kind of agent", kind, agent_kinds(), repr(model))
    if not target:
        raise InputError(f"agent {model!r} is incomplete: write {kind}:{entry.target}")
    try:
        found = resolve_name(entry.source)
    except Exception as error:  # a package's own code
        raise InputError(f"{kind}: cannot be loaded from {entry.source} ({error!r})") from error
    if not (isinstance(found, type) and issubclass(found, Agent)):
        raise InputError(f"{kind}: names {entry.source}, which is no subclass of Agent")
    return found


def agent_options(entry: Any, where: str) -> dict[str, Any]:
    """An entry as a dict of options. It may be just a `model`, and that may be a callable."""
    options = dict(entry) if isinstance(entry, Mapping) else {"model": entry}
    model = options.get("model")
    if callable(model):
        options.update(model=f"python:{name_of(model)}", loaded=model)
    elif not isinstance(model, str):
        raise InputError(f"{where} needs a `model`, such as 'random' or 'openai:gpt-4o-mini'")
    return options


def make_agent(entry: Any, where: str = "the agent") -> Agent:
    """An agent with its options checked."""
    options = agent_options(entry, where)
    return validated(agent_class(options["model"]), options, where)


def partner_agents(study: Study, roster: Mapping[str, Any] | None = None) -> dict[str, Agent]:
    """The agent in each of a study's seats but the subject's. A seat may name one in `roster`."""
    named = {name: entry for name, entry in (roster or {}).items() if entry and _is_label(name)}
    agents: dict[str, Agent] = {}
    for seat, entry in study.partners.items():
        where = f"studies.{study.name}.{seat}"
        options = agent_options(entry, where)
        if (model := options["model"]) in named:
            del options["model"]
            options = agent_options(named[model], f"agents.{model}") | options
        elif named and _is_label(model) and "/" not in model:
            raise unknown("agent", model, [*named, SCRIPTED, *BASELINES], where)
        if options == {"model": SELF}:  # a placeholder: whoever seats the subject seats this too
            agents[seat] = Baseline(model=SELF)
        elif options == {"model": SCRIPTED}:
            agents[seat] = Baseline(model=f"{SCRIPTED}_{seat}")
        else:
            agents[seat] = make_agent(options, where)
    return agents


def _is_label(name: object) -> bool:
    """Whether a name is the config's own, and no model's."""
    return isinstance(name, str) and ":" not in name and name not in (SCRIPTED, SELF, *BASELINES)
