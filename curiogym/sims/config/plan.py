"""Expanding a config into the episodes that it asks for. Everything is checked here, up front."""

import hashlib
import heapq
import json
import math
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice, product
from typing import Any, Generic, NamedTuple, TypeVar

from curiogym.agents.base import Agent, PromptedAgent
from curiogym.agents.baselines import is_baseline
from curiogym.agents.lanes import Lane
from curiogym.agents.registry import (
    agent_class,
    agent_kinds,
    agent_options,
    make_agent,
    partner_agents,
)
from curiogym.envs import BUILT_IN
from curiogym.envs.core.checked_measures import checked_measures
from curiogym.envs.core.registry import study_class
from curiogym.envs.core.study import SELF, SUBJECT, Study
from curiogym.errors import InputError, unknown, validated
from curiogym.redaction import public_options
from curiogym.sims.config.dotted import head, value_at, without
from curiogym.sims.config.run_config import MODEL, Config, Sizes, with_settings

MAX_CELLS = 10_000
MAX_EPISODES = 10_000_000
COLUMNS = {
    "study",
    "agent",
    "seat",
    "episode",
    "task",
    "repeat",
    "trial",
    "measure",
    "value",
    "low",
    "high",
    "n",
    "invalid",
    "truncated",
    "invalid_rate",
    "truncated_rate",
    "failed",
    "note",
}
NOT_FACTORS = {"loaded", "price", "api_key_env", "concurrency", "version"}
Configured = TypeVar("Configured", Study, Agent)


def digest(*parts: object) -> int:
    """48 bits that depend only on the parts, in any process."""
    return int.from_bytes(hashlib.sha256(json.dumps(parts).encode()).digest()[:6])


@dataclass(frozen=True, eq=False)
class Variant(Generic[Configured]):
    """A study or an agent, with one value for each swept factor that it takes."""

    name: str
    factors: dict[str, Any]
    made: Configured

    @cached_property
    def key(self) -> str:
        """Its name in ids, such as `smol[persona=curious]`."""
        pairs = [f"{factor}={_brief(self.factors[factor])}" for factor in sorted(self.factors)]
        return f"{self.name}[{','.join(pairs)}]" if pairs else self.name


@dataclass(frozen=True, eq=False)
class Cell:
    """One variant of a study, played by one variant of an agent."""

    study: Variant[Study]
    agent: Variant[Agent]
    tasks: int
    repeats: int
    run_seed: int
    partners: Mapping[str, Agent]

    @property
    def seats(self) -> dict[str, Agent]:
        own = self.agent.made
        return {SUBJECT: own} | {s: own if a.model == SELF else a for s, a in self.partners.items()}

    def lanes(self) -> list[Lane | None]:
        return [agent.lane() for agent in self.seats.values()]

    @property
    def keys(self) -> tuple[str, str]:
        return self.study.key, self.agent.key

    @property
    def names(self) -> tuple[str, str]:
        """The study's and the agent's, which all the cells of their sweep share."""
        return self.study.name, self.agent.name

    @property
    def size(self) -> int:
        return self.tasks * self.repeats

    @property
    def episodes_a_job(self) -> int:
        """How many episodes are played as one: a meta-episode's, or else 1."""
        return self.agent.made.meta_episode_repeats * self.tasks or 1

    def jobs(self) -> Iterator["Job"]:
        return (Job(self, task, n) for n in range(self.repeats) for task in range(self.tasks))

    def meta_episode(self, repeat: int) -> Iterator["Job"]:
        """Its episodes. Tasks are shuffled, so that counting tells a player nothing."""
        for own in range(repeat, repeat + self.agent.made.meta_episode_repeats):
            ranks = {
                task: digest(self.run_seed, self.study.name, own, task)
                for task in range(self.tasks)
            }
            yield from (Job(self, task, own) for task in sorted(ranks, key=ranks.__getitem__))


class Job(NamedTuple):
    """One episode to play. Handed out to be played, a meta-episode's first stands for all of it."""

    cell: Cell
    task: int
    repeat: int

    @property
    def id(self) -> str:
        return f"{self.cell.study.key}/{self.cell.agent.key}/{self.task}/{self.repeat}"

    @property
    def seed(self) -> int:
        """The same for every agent and condition. Repeats are consecutive, to counterbalance."""
        return digest(self.cell.run_seed, self.cell.study.name, self.task) + self.repeat


def make_plan(config: Config) -> list[Cell]:
    """Every cell of a run."""
    study_classes = {
        name: study_class(entry.get("source", name)) for name, entry in config.studies.items()
    }
    entries = list(_with_each_model(config))
    agent_classes = [agent_class(entry["model"]) for _, entry, _ in entries]
    _check_sweep(config.sweep, list(study_classes.values()), agent_classes)

    agents = []
    for (name, entry, model), taker in zip(entries, agent_classes, strict=True):
        taken = {f: v for f, v in config.sweep.items() if f != MODEL and taker.takes(f, entry)}
        made = _variants(name, entry, taken, partial(make_agent, where=f"agents.{name}"))
        agents += [Variant(name, model | variant.factors, variant.made) for variant in made]
    _check_agents(agents, config.sweep)
    cells = []
    for name, entry in config.studies.items():
        kind = study_classes[name]
        where = f"studies.{kind.name}"
        for key in entry:
            if key not in (valid := ["source", *Sizes.model_fields, *kind.model_fields]):
                raise unknown("option", key, valid, where)
        own_sizes = {key: entry.get(key, getattr(config, key)) for key in Sizes.model_fields}
        sizes = validated(Sizes, own_sizes, where)
        options = {key: value for key, value in entry.items() if key in kind.model_fields}
        make = partial(validated, kind, where=where)
        sweep = config.sweep
        if config.audit and "wording" in sweep:  # each study is audited in those that it has
            lacking = {w for other in study_classes.values() for w in other.wordings} - {
                *kind.wordings
            }
            own = [wording for wording in sweep["wording"] if str(wording) not in lacking]
            sweep = sweep | {"wording": own or sweep["wording"]}
        for study in _variants(kind.name, options, _taken(sweep, kind), make):
            tasks = min(study.made.task_count(), sizes.tasks or study.made.task_count())
            checked_measures(study.made)
            if tasks < 1:
                raise InputError(f"{where} needs a task")
            partners = partner_agents(study.made, config.roster)
            cells += [Cell(study, a, tasks, sizes.repeats, config.seed, partners) for a in agents]

    for cell in cells:  # after every name, so that a missing extra or key hides no misspelling
        for player in cell.seats.values():
            player.check(cell.study.made)
        _check_meta_episodes(cell)
    if config.budget is not None:
        _check_prices(cells)
    if (episodes := sum(cell.size for cell in cells)) > MAX_EPISODES:
        raise InputError(f"{episodes:,} episodes is over the limit of {MAX_EPISODES:,} a run")
    return cells


def missing_jobs(cells: Iterable[Cell], done: Container[str]) -> Iterator[Job]:
    """The jobs not yet done, with all cells advancing evenly: a run cut short is still balanced."""

    def by_progress(cell: Cell) -> Iterator[tuple[float, Job]]:
        firsts = islice(enumerate(cell.jobs()), 0, None, cell.episodes_a_job)
        return ((n / cell.size, job) for n, job in firsts if job.id not in done)

    merged = heapq.merge(*map(by_progress, cells), key=lambda pair: pair[0])
    return (job for _, job in merged)


def _with_each_model(config: Config) -> Iterator[tuple[str, dict[str, Any], dict[str, str]]]:
    """Each agent's name and options, and its factor `model` if that is swept.

    Baselines stay as they are, unless there is no other agent.
    """
    models = config.sweep.get(MODEL)
    others = {name for name, entry in config.agents.items() if not is_baseline(entry[MODEL])}
    for name, entry in config.agents.items():
        if not (isinstance(models, list | tuple) and models and name in (others or config.agents)):
            yield name, entry, {}
            continue
        for model in models:
            own = agent_options(without(entry, "loaded") | {MODEL: model}, "sweep.model")
            yield name, own, {MODEL: own[MODEL]}


def _check_agents(agents: Sequence[Variant[Agent]], sweep: Mapping[str, Any]) -> None:
    if len({agent.key for agent in agents}) < len(agents):
        raise InputError("the sweep over model lists a name twice")
    having = [agent for agent in agents if "params" in type(agent.made).model_fields]
    for factor in (factor for factor in sweep if having and head(factor) == "params"):
        if not any(factor in agent.factors for agent in having):
            raise InputError(f"sweep.{factor}: no policy here has a parameter of that name")


def _check_meta_episodes(cell: Cell) -> None:
    if (life := cell.agent.made.meta_episode_repeats) and cell.repeats % life:
        raise InputError(
            f"{cell.agent.name} lives for {life} repeats, so those of {cell.study.name} must be a "
            f"multiple of that, and not {cell.repeats}"
        )
    for seat in (seat for seat, agent in cell.partners.items() if agent.meta_episode_repeats):
        raise InputError(f"studies.{cell.study.name}.{seat} has a `life`, which only a subject may")


def _variants(
    name: str,
    options: Mapping[str, Any],
    taken: Mapping[str, Any],
    make: Callable[[dict[str, Any]], Configured],
) -> list[Variant[Configured]]:
    variants = []
    for values in product(*taken.values()):
        made = make(with_settings(dict(options), dict(zip(taken, values, strict=True))))
        understood = made.model_dump(mode="json", include=set(map(head, taken)))
        swept = {factor: value_at(understood, factor) for factor in taken}
        variants.append(Variant(name, public_options(swept) if swept else {}, made))
    if len({variant.key for variant in variants}) < len(variants):
        hint = "; keys are not stored, so they all look alike" * ("[secret]" in variants[-1].key)
        raise InputError(f"the sweep over {', '.join(taken)} lists a value twice{hint}")
    return variants


def _taken(sweep: Mapping[str, Any], kind: type[Study] | type[Agent]) -> dict[str, list[Any]]:
    fields = kind.model_fields.keys() - ({MODEL} if issubclass(kind, Agent) else set())
    return {factor: values for factor, values in sweep.items() if head(factor) in fields}


def _check_sweep(
    sweep: Mapping[str, Any], studies: list[type[Study]], agents: list[type[Agent]]
) -> None:
    def factors(kinds: Iterable[type[Study] | type[Agent]]) -> set[str]:
        return {field for kind in kinds for field in kind.model_fields} - NOT_FACTORS

    for factor, values in sweep.items():
        if (option := head(factor)) not in factors([*studies, *agents]):
            # It may be meant for an entry of the config that this run leaves out.
            others: list[Any] = [*map(study_class, BUILT_IN)]
            for kind in agent_kinds():
                with suppress(InputError):  # a package's may be broken
                    others.append(agent_class(f"{kind}:_"))
            if option not in (valid := factors([*studies, *agents, *others])):
                raise unknown("factor", option, sorted(valid), "sweep")
        if inner := [other for other in sweep if other.startswith(f"{factor}.")]:
            raise InputError(f"the sweep has both {factor} and {inner[0]}, which is part of it")
        if factor in COLUMNS:
            raise InputError(f"sweep.{factor} would clash with a column of the results; rename it")
        if option in factors(studies) & factors(agents):
            study = next(kind.name for kind in studies if option in kind.model_fields)
            raise InputError(
                f"sweep.{factor} is an option of an agent and also of {study}, so a row could not "
                "say whose value it shows; rename the study's option"
            )
        if not isinstance(values, list | tuple) or not values:
            raise InputError(f"sweep.{factor} must be a list of values, such as [a, b]")

    def variants(kinds: Iterable[type[Study] | type[Agent]]) -> int:
        return sum(math.prod(map(len, _taken(sweep, kind).values())) for kind in kinds)

    if (cells := variants(studies) * variants(agents)) > MAX_CELLS:
        raise InputError(f"the sweep has {cells:,} combinations, over the limit of {MAX_CELLS:,}")


def _check_prices(cells: Iterable[Cell]) -> None:
    for cell in cells:
        for agent in cell.seats.values():
            if isinstance(agent, PromptedAgent) and agent.price is None and not agent.is_local:
                raise InputError(
                    f"a budget needs a price for {agent.model}, such as "
                    "`price: {input: 0.15, output: 0.6}` for a million tokens; or set token_budget"
                )


def _brief(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, sort_keys=True)
    plain = len(text) <= 40 and text.isprintable() and "=" not in text
    return text if plain else f"#{digest(text):012x}"
