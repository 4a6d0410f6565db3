"""Making an agent from its name and options."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from curiogym.agents.base import Agent
from curiogym.agents.baselines import BASELINES, Baseline, is_baseline
from curiogym.envs.core.study import SCRIPTED, SELF, Study
from curiogym.envs.core.turn import name_of
from curiogym.errors import InputError, unknown, validated

# kind: its class, how it is written, and what it is
KINDS = {
    "hf": ("agents.hf:LocalAgent", "MODEL", "transformers in this process: a hub name or a folder"),
    "openai": ("agents.servers.kinds:OpenAIAgent", "MODEL", "any OpenAI-compatible server"),
    "vllm": (
        "agents.servers.kinds:VllmAgent",
        "MODEL",
        "a vLLM server, with its own constrained choice",
    ),
    "llamacpp": (
        "agents.servers.kinds:LlamaCppAgent",
        "MODEL",
        "llama-server, with a grammar for choices",
    ),
    "python": ("agents.python:PythonAgent", "FILE_OR_MODULE:NAME", "your own policy"),
    "autogen": (
        "adapters.autogen.agent:AutoGenAgent",
        "FILE_OR_MODULE:NAME",
        "your own AutoGen agent or team",
    ),
}


def agent_class(model: str) -> type[Agent]:
    """The class that plays `model`, which is a baseline's name or KIND:TARGET."""
    if is_baseline(model):
        return Baseline
    kind, colon, target = model.partition(":")
    if not colon:
        if "/" in model:
            raise InputError(f"unknown agent {model!r}; did you mean 'hf:{model}'?")
        raise unknown("agent", model, [*BASELINES, *(f"{k}:{v[1]}" for k, v in KINDS.items())])
    if kind.endswith(".py"):
        raise InputError(f"unknown agent {model!r}; did you mean 'python:{model}'?")
    if kind not in KINDS:
        raise unknown("kind of agent", kind, KINDS, repr(model))
    if not target:
        raise InputError(f"agent {model!r} is incomplete: write {kind}:{KINDS[kind][1]}")
    found: type[Agent] = resolve_name(f"curiogym.{KINDS[kind][0]}")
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
