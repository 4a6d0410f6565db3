"""Every study as an Inspect AI task, and Inspect's logs as episodes for a run folder."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.log import EvalSample, read_eval_log, read_eval_log_samples
from inspect_ai.model import get_model
from inspect_ai.scorer import SampleScore, Score, Target, mean, metric, scorer
from inspect_ai.solver import Generate, TaskState, solver
from pydantic import BaseModel, ValidationError

from curiogym.adapters.inspect_agent.messages import reply_of, to_inspect
from curiogym.agents.base import Resources
from curiogym.agents.baselines import Baseline
from curiogym.agents.lanes import Lanes
from curiogym.analysis.base import analysis_of
from curiogym.analysis.load.trials import trial_table
from curiogym.analysis.scores.measures import score, statistic_of
from curiogym.analysis.stats.weights import with_task_weights
from curiogym.envs import BUILT_IN
from curiogym.envs.core.game import READER_VERSION
from curiogym.envs.core.measure import primary_of
from curiogym.envs.core.study import SELF, question_of
from curiogym.envs.core.turn import Reply, Turn
from curiogym.errors import EpisodeError, InputError
from curiogym.redaction import public_options
from curiogym.sims.config.plan import Cell, digest, make_plan
from curiogym.sims.config.run_config import resolve_config
from curiogym.sims.run.episode import SeatedPolicy, play_episode, seat_rng
from curiogym.sims.store.describing import describe_run, describe_study
from curiogym.sims.store.manifest import AgentSpec, Manifest
from curiogym.sims.store.records import Identity, Play

KEY = "curiogym"  # in a log's metadata, the manifest; in a sample's store, the episode
# Settings that change no reply. Inspect leaves the same ones out of a task's identity.
OPERATIONAL = {"max_connections", "adaptive_connections", "batch", "cache", "cache_prompt"}
OPERATIONAL |= {"max_retries", "max_transient_retries", "timeout", "attempt_timeout"}
OPERATIONAL |= {"stream_idle_timeout"}


@task
def study(
    source: str, repeats: int = 10, tasks: int | None = None, seed: int = 0, **options: Any
) -> Task:
    """Any study, by its name or as FILE:CLASS."""
    return _task(source, repeats, tasks, seed, options)


def _task(source: str, repeats: int, tasks: int | None, seed: int, options: dict[str, Any]) -> Task:
    """A sample for each task and repeat, with the seed that `curiogym run` gives it."""
    config = resolve_config(
        None, {source: options}, "first", repeats=repeats, tasks=tasks, seed=seed
    )
    (cell,) = make_plan(config)
    for seat in (seat for seat, agent in cell.partners.items() if not isinstance(agent, Baseline)):
        raise InputError(f"in Inspect, {seat} must be scripted, a baseline or `self`")
    samples = [
        Sample(
            question_of(cell.study.made) or source, id=f"{job.task}/{job.repeat}", metadata=place
        )
        for job in cell.jobs()
        if (place := {"task": job.task, "repeat": job.repeat, "seed": job.seed})
    ]
    manifest = describe_run(config, [cell]).model_dump(mode="json")
    return Task(samples, solver=_player(cell), scorer=_scorer(cell), metadata={KEY: manifest})


def _register(name: str) -> None:
    def built_in(
        repeats: int = 10, tasks: int | None = None, seed: int = 0, **options: Any
    ) -> Task:
        return _task(name, repeats, tasks, seed, options)

    task(name=name)(built_in)


for _name in BUILT_IN:
    _register(_name)


def _player(cell: Cell) -> Any:
    @solver(name="episode")
    def episode() -> Any:
        lanes = Lanes()  # for all the samples, which Inspect plays side by side
        lanes.add(*cell.lanes())

        async def solve(state: TaskState, generate: Generate) -> TaskState:
            async def model(turn: Turn) -> Reply:
                # Episodes share prompts, so a cache would give one reply as several.
                state.output = await get_model().generate(to_inspect(turn.messages), cache=False)
                return reply_of(state.output)

            made, place = cell.study.made, state.metadata
            seats = {seat: SeatedPolicy(model, np.random.default_rng(0)) for seat in made.seats}
            async with lanes.playing(*cell.lanes()), Resources() as resources:
                resources.lanes = lanes
                for seat, agent in cell.partners.items():
                    if agent.model != SELF:
                        player = (await agent.open(resources))(made)
                        rng = seat_rng(agent, seat, place["seed"], digest(place["seed"], seat))
                        seats[seat] = SeatedPolicy(await resources.enter_async_context(player), rng)
                play = await play_episode(
                    made, place["task"], place["seed"], seats, place["repeat"]
                )
            state.store.set(KEY, play)
            state.messages = to_inspect(
                [*play["messages"], {"role": "user", "content": play["closing"]}]
            )
            return state

        return solve

    return episode()


def _scorer(cell: Cell) -> Any:
    """A sample's score is its reward. The primary measure needs all the samples' trials."""
    spec = describe_study(cell.study, cell.partners)
    measure, analysis = primary_of(spec.measures), analysis_of(cell.study.made)

    @metric(name="primary")
    def primary() -> Any:
        def compute(scores: list[SampleScore]) -> dict[str, float]:
            rows = pd.DataFrame(
                {**(own.sample_metadata or {}), "episode": own.sample_id, **trial}
                for own in scores
                for trial in (own.score.metadata or {})["trials"]
            )
            trials = with_task_weights(analysis([spec], {}).derived(trial_table(rows, rows)))
            if not (measure and (statistic := statistic_of(measure, analysis.statistics))):
                return {"invalid_rate": trials["invalid"].mean()}
            estimate, invalid, _ = score(trials, measure, statistic)
            found = {measure.name: estimate.value, "invalid_rate": invalid}
            return {name: np.nan if value is None else value for name, value in found.items()}

        return compute

    @scorer(metrics=[primary(), mean()], name="reward")
    def reward() -> Any:
        async def earned(state: TaskState, target: Target) -> Score:
            if (play := state.store.get(KEY)) is None:
                raise EpisodeError("a limit on messages, tokens or time cut the episode short")
            return Score(value=play["reward"], metadata={"trials": play["trials"]})

        return earned

    return reward()


def read_log(path: Path) -> tuple[Manifest, Iterator[tuple[Identity, Play]]]:
    """What a log says was played, and its episodes. This runs none of the study's code."""
    try:
        log = read_eval_log(str(path), header_only=True)
        header = log.eval
        manifest = Manifest.model_validate((header.metadata or {})[KEY])
    except Exception as error:  # Inspect's readers raise many kinds
        raise InputError(f"{path} is no Inspect log of a curiogym task ({error!r:.80})") from None
    if (header.config.epochs or 1) > 1:
        raise InputError(f"{path} has epochs, which replay the same seeds; use -T repeats=N")
    config = header.model_generate_config.merge(log.plan.config)  # the model's, then the eval's
    settings = config.model_dump(mode="json", exclude_none=True, exclude=OPERATIONAL)
    provider = {"base_url": header.model_base_url, "model_args": header.model_args}
    settings |= {key: value for key, value in provider.items() if value}
    name, (cell,) = header.model, manifest.cells
    agent = AgentSpec(name=name, options=public_options({"model": f"inspect:{name}", **settings}))
    cell.agent, agent.reader = name, READER_VERSION
    manifest.agents, manifest.config["agents"] = {name: agent}, {name: agent.options}

    def episodes() -> Iterator[tuple[Identity, Play]]:
        for sample in _samples(path):
            if any(event.event == "model" and event.cache == "read" for event in sample.events):
                raise InputError(
                    f"{path} has replies from Inspect's cache, in sample {sample.id}, which may be "
                    "copies of another episode's; run the task again"
                )
            identity: Any = {key: sample.metadata[key] for key in _Place.model_fields}
            identity |= {"id": f"{cell.study}/{name}/{sample.id}", "time": sample.started_at}
            identity |= {"study": cell.study, "study_variant": cell.study, "factors": {}}
            error = sample.error.message if sample.error else "it was not played to its end"
            play: Any = sample.store.get(KEY) or {"error": error, "usage": {}}
            yield identity | {"agent": name, "agent_variant": name}, play

    return manifest, episodes()


class _Place(BaseModel, strict=True):
    task: int
    repeat: int
    seed: int


class _Trial(BaseModel, strict=True):
    trial: int
    invalid: int
    truncated: int


class _Played(BaseModel, strict=True):
    messages: list[dict[str, Any]]
    turns: list[dict[str, Any]]
    trials: list[_Trial]
    reward: float | None


def _samples(path: Path) -> Iterator[EvalSample]:
    """Each is checked, since one damaged episode in a folder would stop all its reports."""
    try:
        for sample in read_eval_log_samples(str(path), all_samples_required=False):
            _Place.model_validate(sample.metadata)
            if KEY in sample.store:
                _Played.model_validate(sample.store[KEY])
            yield sample
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(map(str, problem["loc"]))
        raise InputError(f"{path} is damaged at `{field}`: {problem['msg'].lower()}") from None
    except Exception as error:
        raise InputError(f"{path} is damaged ({error!r:.80})") from None
