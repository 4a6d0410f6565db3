"""Whole episodes for TRL's `GRPOTrainer`, played by the same loop as a run's."""

import asyncio
import json
import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import AsyncExitStack
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from curiogym.agents.base import Agent, AsyncPolicy, Players, Resources
from curiogym.agents.hf import LocalAgent
from curiogym.agents.local.options import MAX_TOKENS, LocalOptions
from curiogym.agents.registry import partner_agents
from curiogym.agents.threads import run_blocking
from curiogym.envs.core.study import SELF, SUBJECT
from curiogym.envs.core.turn import Reply, Turn
from curiogym.errors import EpisodeError, InputError, RunStoppedError, require_extra, validated
from curiogym.imports import load_object
from curiogym.sims.config.plan import digest
from curiogym.sims.config.run_config import study_entries
from curiogym.sims.run.episode import SeatedPolicy, play_episode, seat_rng
from curiogym.sims.store.describing import code_of
from curiogym.sims.store.fingerprint import fingerprint
from curiogym.sims.store.records import seats_of
from curiogym.training.curriculum import TrainingStudy
from curiogym.training.mixing import Phase, check_curriculum, in_turn, tasks_of, weights_by_step
from curiogym.training.values import Moves

if TYPE_CHECKING:
    from curiogym.agents.local.conversation import Segment

IN_FLIGHT_ON_A_CPU = 16  # episodes; more would take more memory, and be no faster


class Trajectory(NamedTuple):
    """What the model read and wrote in one seat of an episode."""

    seat: str
    segments: list["Segment"]
    moves: Moves


Played = tuple[list[Trajectory], dict[str, Any]]  # and the episode's record


class Rollouts:
    """A `rollout_func`, with the data set and the reward function that go with it.

    Args:
        studies: a name, a class, a list of them, or a dict from each to its options. Each is
            played in its training form: with its own pool of materials, and with the wording and
            order drawn afresh for each group. An entry may also have `vary`, `hold_out`,
            `weight`, `levels` and `mastery`.
        reward: a function from an episode's record to a number. By default, the study's reward.
        mode: "choice" opens each reply with the question's prefix. `EpisodeTrainer` then samples
            among the labels or calls; TRL's own samples freely, until there is a label. "text"
            samples the whole reply, as does "tools", where the chat template offers the tools.
        options: further options of `hf:`, such as `persona` and `system`. Temperature, top_p and
            the token limit of one reply are the trainer's, as are any `chat_template_kwargs`
            that are not given here.
    """

    def __init__(
        self,
        studies: Any,
        reward: Callable[[dict[str, Any]], float] | str | None = None,
        mode: str = "choice",
        **options: Any,
    ) -> None:
        require_extra("train", "training", "trl", "peft", "datasets")
        self.forms = {name: TrainingStudy(name, e) for name, e in study_entries(studies).items()}
        self.studies = {name: form.study for name, form in self.forms.items()}
        self.tasks = {name: form.tasks for name, form in self.forms.items()}
        self.agent = validated(LocalAgent, {**options, "model": "hf:_", "mode": mode}, "agent")
        self._score = load_object(reward) if isinstance(reward, str) else reward
        # Each is given the record of every episode, and its sampling seed.
        self.listeners: dict[str, Callable[[dict[str, Any], int], None]] = {}
        self._notes: list[tuple[str, float]] = []
        self.follow(())
        self.partners = {name: partner_agents(study) for name, study in self.studies.items()}
        for name, partners in self.partners.items():
            for seat in partners.keys() - self.own_seats(name):
                partners[seat].check(self.studies[name])

    def fingerprints(self) -> dict[str, str]:
        """Those of the user's own reward, studies and partners, by their places in a config."""
        found = {"grpo.reward": None if self._score is None else fingerprint(self._score)}
        for name, study in self.studies.items():
            found[f"studies.{name}"] = code_of(study)
            found |= {f"studies.{name}.{s}": code_of(a) for s, a in self.partners[name].items()}
        return {path: code for path, code in found.items() if code}

    def follow(self, curriculum: Sequence[Phase]) -> None:
        """Let its stages replace the studies' own weights."""
        self._weights = {name: form.weight for name, form in self.forms.items()}
        self._curriculum = curriculum
        check_curriculum(curriculum, self._weights)

    def dataset(
        self,
        groups: int,
        seed: int = 0,
        per_step: int = 1,
        first_step: int = 0,
        in_pairs: bool = False,
    ) -> Any:
        """A row for each of the `groups`."""
        from datasets import Dataset

        rows = self.groups(groups, seed, per_step, first_step, in_pairs)
        return Dataset.from_dict({"prompt": [json.dumps(group) for group in rows]})

    def groups(
        self, groups: int, seed: int, per_step: int = 1, first_step: int = 0, in_pairs: bool = False
    ) -> list[tuple[str, int, int]]:
        """The study, task and environment seed of each group. Studies take turns by their weights.

        `in_pairs` keeps tasks 2k and 2k + 1 together, since twins teach most side by side.
        """
        size, steps = 1 + in_pairs, weights_by_step(self._curriculum, self._weights)
        weights = (own for own in islice(steps, first_step, None) for _ in range(per_step // size))
        # A later stage draws other tasks and seeds than the first did.
        salted = digest(seed, first_step) if first_step else seed
        blocks = {name: tasks_of(name, tasks, salted, size) for name, tasks in self.tasks.items()}
        return list(islice(chain.from_iterable(next(blocks[n]) for n in in_turn(weights)), groups))

    def note(self, name: str, value: float) -> None:
        """A figure for the training's log, which has each name's mean over a step."""
        self._notes.append((name, value))

    def take_notes(self) -> list[tuple[str, float]]:
        notes, self._notes = self._notes, []
        return notes

    def record_mastery(self, groups: Sequence[Sequence[Any]], flawless: Sequence[float]) -> None:
        """Every process must call this at once, so that all move up a level together."""
        from accelerate.utils import gather_object

        for (name, task, _), own in gather_object(list(zip(groups, flawless, strict=True))):
            if levels := self.forms[name].levels:
                levels.record(task, own)

    @staticmethod
    def reward(episode_reward: list[float], **unused: Any) -> list[float]:
        """The trainer's `reward_funcs`: it hands on what each episode earned."""
        return episode_reward

    def __call__(self, prompts: Sequence[str], trainer: Any) -> dict[str, list[Any]]:
        """One episode for each prompt. The trainer has already repeated each for its group.

        An `EpisodeTrainer` is handed every seat's `trajectories`. TRL's own takes one sequence an
        episode, so where a template has rewritten earlier turns it gets one of them, at random.
        """
        is_ours = hasattr(trainer, "trajectories")
        if self.is_self_play and not is_ours:
            raise InputError("a seat of `self` needs curiogym's EpisodeTrainer, and not TRL's")
        args, groups = trainer.args, list(map(json.loads, prompts))
        sampling = {"temperature": args.temperature, "top_p": args.top_p}
        sampling["max_tokens"] = args.max_completion_length or self.agent.max_tokens or MAX_TOKENS
        kwargs = dict(getattr(args, "chat_template_kwargs", None) or {})
        sampling["chat_template_kwargs"] = kwargs | self.agent.chat_template_kwargs
        played = self.played_by(trainer, self.agent.model_copy(update=sampling), groups, is_ours)
        if any(form.levels for form in self.forms.values()):
            flawless = [
                bool(self.forms[record["study"]].levels) and trajectories[0].moves.is_flawless()
                for trajectories, record in played
            ]
            self.record_mastery(groups, flawless)
        if is_ours:
            trainer.trajectories = [trajectories for trajectories, _ in played]
        columns: dict[str, list[Any]] = defaultdict(list)
        for number, (trajectories, record) in enumerate(played):
            segments = trajectories[0].segments
            segment = segments[digest(record["seed"], number) % len(segments)]
            mask = [min(reply, 1) for reply in segment.sampled]
            start = mask.index(1)
            columns["prompt_ids"].append(segment.tokens[:start])
            columns["completion_ids"].append(segment.tokens[start:])
            columns["logprobs"].append(segment.log_probabilities[start:])
            columns["env_mask"].append(mask[start:])
            columns["episode_reward"].append(record["reward"])
            columns["episode"].append(record)
        return dict(columns)

    def played_by(
        self, trainer: Any, agent: LocalOptions, groups: Sequence[Any], among_labels: bool = True
    ) -> list[Played]:
        """An episode of each group, by the trainer's model as it is now."""
        try:
            return run_blocking(self._play_all(groups, trainer, agent, among_labels))
        except EpisodeError as error:
            raise RunStoppedError(f"a training episode failed: {error}") from error

    async def play(
        self,
        group: Sequence[Any],
        policies: Mapping[str, AsyncPolicy],
        sampling_seed: int,
        partners: Mapping[str, Players],
    ) -> tuple[dict[str, Any], dict[str, Moves]]:
        """One episode's record, and the moves of each seat in `policies` that made any."""
        name, task, seed = group
        study, drawn = self.forms[name].drawn(seed, task)
        turns: dict[str, list[Turn]] = {seat: [] for seat in policies}
        policies = {seat: _keeping(turns[seat], policy) for seat, policy in policies.items()}
        agents: dict[str, Agent] = self.partners[name] | dict.fromkeys(policies, self.agent)
        async with AsyncExitStack() as stack:
            seats = {
                seat: SeatedPolicy(
                    policies.get(seat) or await stack.enter_async_context(partners[seat](study)),
                    seat_rng(agent, seat, seed, digest(sampling_seed, seat)),
                    agent.system_prompt(),
                )
                for seat, agent in agents.items()
            }
            played = await play_episode(study, task, seed, seats)
        identity = {"study": name, "task": task, "seed": seed, "options": dict(drawn)}
        rewards = {seat: seats[seat].rewards for seat in policies if seats[seat].rewards}
        for seat in rewards if self._score else ():
            side: Any = seats_of(played)[seat]
            side["reward"] = self._scored({**identity, **played, **side, "seat": seat})
            rewards[seat] = [0.0] * (len(rewards[seat]) - 1) + [side["reward"]]
        record = {**identity, **played}
        for listener in self.listeners.values():
            listener(record, sampling_seed)
        answers = {seat: [turn["answer"] for turn in seats[seat].turns] for seat in rewards}
        return record, {s: Moves(study, turns[s], answers[s], rewards[s]) for s in rewards}

    def _scored(self, record: dict[str, Any]) -> float:
        assert self._score is not None
        reward = self._score(record)
        if not isinstance(reward, int | float | np.number) or not math.isfinite(reward):
            raise InputError(f"the reward function returned {reward!r:.80}, not a number")
        return float(reward)

    async def _play_all(
        self, groups: Sequence[Any], trainer: Any, agent: LocalOptions, among_labels: bool
    ) -> list[Played]:
        from curiogym.agents.local.conversation import Conversation
        from curiogym.agents.local.engine import Engine

        batch = (trainer.args.seed, trainer.state.global_step, trainer.accelerator.process_index)
        model = trainer.accelerator.unwrap_model(trainer.model)
        in_flight = asyncio.Semaphore(
            IN_FLIGHT_ON_A_CPU if model.device.type == "cpu" else len(groups)
        )

        async def one(index: int, group: Any) -> Played:
            seed = digest(*batch, index, json.dumps(group))
            lanes = [partner.lane() for partner in self.partners[group[0]].values()]
            async with resources.lanes.playing(*lanes), in_flight, AsyncExitStack() as stack:
                own = {
                    seat: Conversation(
                        engine, agent, stack.enter_context(engine.cache()), among_labels
                    )
                    for seat in self.own_seats(group[0])
                }
                record, moves = await self.play(group, own, seed, partners[group[0]])
            return [Trajectory(s, own[s].segments, moves[s]) for s in moves], record

        async with Resources() as resources:
            partners = {name: await self._open_partners(name, resources) for name in self.studies}
            engine = Engine(model, trainer.processing_class, agent.cache_gb, agent.timeout)
            await resources.enter_async_context(engine)
            return await asyncio.gather(*(one(*numbered) for numbered in enumerate(groups)))

    @property
    def is_self_play(self) -> bool:
        return any(len(self.own_seats(name)) > 1 for name in self.studies)

    def own_seats(self, name: str) -> list[str]:
        return [SUBJECT, *(s for s, agent in self.partners[name].items() if agent.model == SELF)]

    async def _open_partners(self, name: str, resources: Resources) -> dict[str, Players]:
        from curiogym.agents.local.loading import load

        partners = self.partners[name]
        for seat, agent in partners.items():
            if isinstance(agent, LocalAgent) and not agent.loaded:  # once, not at every step
                partners[seat] = agent.model_copy(update={"loaded": load(agent)})
        return {
            seat: await agent.open(resources)
            for seat, agent in partners.items()
            if agent.model != SELF
        }


def _keeping(turns: list[Turn], policy: AsyncPolicy) -> AsyncPolicy:
    async def kept(turn: Turn) -> Reply:
        turns.append(turn)
        return await policy(turn)

    return kept
