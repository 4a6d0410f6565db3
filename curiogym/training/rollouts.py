"""Whole episodes for TRL's `GRPOTrainer`, played by the same loop as a run's."""

import asyncio
import json
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack
from itertools import count, islice
from typing import TYPE_CHECKING, Any

import numpy as np

from curiogym.agents.base import Agent, AsyncPolicy, Players, Resources
from curiogym.agents.hf import LocalAgent
from curiogym.agents.local.options import MAX_TOKENS
from curiogym.agents.registry import partner_agents
from curiogym.agents.threads import run_blocking
from curiogym.envs.core.registry import study_class
from curiogym.envs.core.study import SUBJECT, Study
from curiogym.errors import EpisodeError, InputError, RunStoppedError, require_extra, validated
from curiogym.imports import load_object
from curiogym.sims.config import Sizes, study_entries
from curiogym.sims.describing import code_of
from curiogym.sims.episode import Seat, play_episode, seat_rng
from curiogym.sims.fingerprint import Fingerprint, fingerprint
from curiogym.sims.plan import digest

if TYPE_CHECKING:
    from curiogym.agents.local.conversation import Segment

# A run's seeds are 48 bits plus a repeat, so no training seed is ever evaluated on.
FIRST_TRAINING_SEED = 2**49


class Rollouts:
    """A `rollout_func`, with the data set and the reward function that go with it.

    Args:
        studies: a name, a class, a list of them, or a dict from each to its options. Each is
            played in its training form: with its own pool of words or problems, if it has one.
        reward: a function from an episode's record to a number. By default, the study's reward.
        mode: "choice" opens each reply with the question's prefix, samples freely after it, and
            stops once it has a label. "text" samples the whole reply.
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
        self.studies: dict[str, Study] = {}
        self.tasks: dict[str, list[int]] = {}
        for name, entry in study_entries(studies).items():
            self.studies[name], self.tasks[name] = _training_form(name, entry)
        self.agent = validated(LocalAgent, {**options, "model": "hf:_", "mode": mode}, "agent")
        self._score = load_object(reward) if isinstance(reward, str) else reward
        self._partners = {name: partner_agents(study) for name, study in self.studies.items()}
        for name, partners in self._partners.items():
            for partner in partners.values():
                partner.check(self.studies[name])

    def fingerprints(self) -> dict[str, Fingerprint]:
        """Those of the user's own reward, studies and partners, by their places in a config."""
        found = {"grpo.reward": None if self._score is None else fingerprint(self._score)}
        for name, study in self.studies.items():
            found[f"studies.{name}"] = code_of(study)
            found |= {f"studies.{name}.{s}": code_of(a) for s, a in self._partners[name].items()}
        return {path: code for path, code in found.items() if code}

    def dataset(self, groups: int, seed: int = 0) -> Any:
        """A row for each group: one task and seed. The studies take turns, as do their tasks."""
        from datasets import Dataset

        return Dataset.from_dict({"prompt": [json.dumps(g) for g in self.groups(groups, seed)]})

    def groups(self, groups: int, seed: int) -> list[tuple[str, int, int]]:
        """The study, task and environment seed of each group."""

        def of_study(name: str) -> Iterator[tuple[str, int, int]]:
            for repeat in count():
                order = np.random.default_rng(digest(seed, name, repeat))
                for task in map(int, order.permutation(self.tasks[name])):
                    yield name, task, FIRST_TRAINING_SEED + digest(seed, name, task) + repeat

        in_turn = (group for row in zip(*map(of_study, self.studies), strict=True) for group in row)
        return list(islice(in_turn, groups))

    @staticmethod
    def reward(episode_reward: list[float], **unused: Any) -> list[float]:
        """The trainer's `reward_funcs`: it hands on what each episode earned."""
        return episode_reward

    def __call__(self, prompts: Sequence[str], trainer: Any) -> dict[str, list[Any]]:
        """One episode for each prompt. The trainer has already repeated each for its group."""
        try:
            played = run_blocking(self._play_all(prompts, trainer))
        except EpisodeError as error:
            raise RunStoppedError(f"a training episode failed: {error}") from error
        starts = [(segment, segment.sampled.index(1)) for segment, _ in played]
        return {
            "prompt_ids": [segment.tokens[:at] for segment, at in starts],
            "completion_ids": [segment.tokens[at:] for segment, at in starts],
            "logprobs": [segment.log_probabilities[at:] for segment, at in starts],
            "env_mask": [segment.sampled[at:] for segment, at in starts],
            "episode_reward": [record["reward"] for _, record in played],
            "episode": [record for _, record in played],
        }

    async def play(
        self,
        group: Sequence[Any],
        policy: AsyncPolicy,
        sampling_seed: int,
        partners: Mapping[str, Players],
    ) -> dict[str, Any]:
        """The record of one episode with `policy` as the subject, and its training reward."""
        name, task, seed = group
        study = self.studies[name]
        agents: dict[str, Agent] = {SUBJECT: self.agent, **self._partners[name]}
        async with AsyncExitStack() as stack:
            seats = {
                seat: Seat(
                    await stack.enter_async_context(partners[seat](study))
                    if seat != SUBJECT
                    else policy,
                    seat_rng(agent, seat, seed, digest(sampling_seed, seat)),
                    agent.system_prompt(),
                )
                for seat, agent in agents.items()
            }
            played = await play_episode(study, task, seed, seats)
        record = {"study": name, "task": task, "seed": seed, **played}
        if self._score is not None:
            reward = self._score(record)
            if not isinstance(reward, int | float | np.number) or not math.isfinite(reward):
                raise InputError(f"the reward function returned {reward!r:.80}, not a number")
            record["reward"] = float(reward)
        return record

    async def _play_all(
        self, prompts: Sequence[str], trainer: Any
    ) -> list[tuple["Segment", dict[str, Any]]]:
        from curiogym.agents.local.conversation import Conversation
        from curiogym.agents.local.engine import Engine

        args = trainer.args
        sampling = {"temperature": args.temperature, "top_p": args.top_p}
        limit = args.max_completion_length or self.agent.max_tokens or MAX_TOKENS
        kwargs = dict(getattr(args, "chat_template_kwargs", None) or {})
        kwargs |= self.agent.chat_template_kwargs
        agent = self.agent.model_copy(
            update={**sampling, "max_tokens": limit, "chat_template_kwargs": kwargs}
        )
        batch = (args.seed, trainer.state.global_step, trainer.accelerator.process_index)
        model = trainer.accelerator.unwrap_model(trainer.model)

        async def one(index: int, prompt: str) -> tuple["Segment", dict[str, Any]]:
            group, seed = json.loads(prompt), digest(*batch, index, prompt)
            with engine.cache() as cache:
                conversation = Conversation(engine, agent, cache, among_labels=False)
                record = await self.play(group, conversation, seed, partners[group[0]])
            # TRL takes one sequence. Where a template has rewritten earlier turns there are
            # several, and one drawn by chance still has just the context that sampling saw.
            return conversation.segments[seed % len(conversation.segments)], record

        async with Resources() as resources:
            partners = {name: await self._open_partners(name, resources) for name in self.studies}
            engine = Engine(model, trainer.processing_class, agent.cache_gb, agent.timeout)
            await resources.enter_async_context(engine)
            return await asyncio.gather(*(one(*numbered) for numbered in enumerate(prompts)))

    async def _open_partners(self, name: str, resources: Resources) -> dict[str, Players]:
        from curiogym.agents.local.loading import load

        partners = self._partners[name]
        for seat, agent in partners.items():
            if isinstance(agent, LocalAgent) and not agent.loaded:  # once, not at every step
                partners[seat] = agent.model_copy(update={"loaded": load(agent)})
        return {seat: await agent.open(resources) for seat, agent in partners.items()}


def with_controls(kind: type[Study], options: Mapping[str, Any]) -> dict[str, Any]:
    """Without them a reward teaches a cue, so they are on unless the config says otherwise."""
    return {"controls": True, **options} if kind.has_controls else dict(options)


def _training_form(name: str, entry: Mapping[str, Any]) -> tuple[Study, list[int]]:
    where = f"studies.{name}"
    options = dict(entry)
    kind = study_class(options.pop("source", name))
    sizes = validated(Sizes, {"tasks": options.pop("tasks", None)}, where)
    for option, value in kind.training_options.items():
        if options.setdefault(option, value) != value:
            raise InputError(f"{where}.{option} is always {value!r} in training; leave it out")
    study = validated(kind, with_controls(kind, options), where)
    return study, list(range(study.task_count()))[: sizes.tasks]
