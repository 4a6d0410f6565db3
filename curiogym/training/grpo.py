"""The GRPO stage."""

import json
import math
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

from curiogym.agents.base import opening
from curiogym.agents.local.options import MAX_TOKENS
from curiogym.agents.threads import run_blocking
from curiogym.envs.core.game import Game, scripted_rollout
from curiogym.envs.core.study import SUBJECT, Study, own_baselines
from curiogym.envs.core.turn import Reply, Turn
from curiogym.errors import InputError
from curiogym.sims.config.plan import digest
from curiogym.sims.store.folder import CURVE, replacing
from curiogym.training.config import Grpo, TrainingConfig
from curiogym.training.rollouts import Rollouts
from curiogym.training.trainer import EpisodeTrainer
from curiogym.training.trl_settings import configured, refuse_unused, train
from curiogym.training.values import require_values

UNUSED = "num_train_epochs max_tool_* label_* length_column_name train_sampling_* data_seed"
# Those of TRL's settings that are about its own generation, or about several reward functions.
UNUSED_WITH_EPISODES = (
    "top_k min_p repetition_penalty generation_kwargs cache_implementation vllm_* ds3_* "
    "use_transformers_* transformers_* pad_to_multiple_of use_liger_kernel reward_weights "
    "multi_objective_aggregation off_policy_mask_threshold"
)


def batching(grpo: Grpo, processes: int) -> tuple[int, int]:
    """How many episodes a process reads at once, and how many such batches make its step."""
    own, rest = divmod(episodes := grpo.groups * grpo.group_size, processes)
    if rest:
        raise InputError(f"{processes} processes cannot share {episodes} episodes a step evenly")
    usual = grpo.group_size if grpo.generation == "episodes" else 4  # a group is read as one tree
    at_once = grpo.args.get("per_device_train_batch_size", math.gcd(own, usual))
    if not isinstance(at_once, int) or at_once < 1 or own % at_once:
        raise InputError(f"per_device_train_batch_size must divide the {own} episodes of a step")
    return at_once, own // at_once


def steps_of(grpo: Grpo, tasks: Sequence[int]) -> int:
    """`tasks` has each study's count. The studies take turns, so the longest sets an epoch."""
    return grpo.steps or math.ceil(grpo.epochs * max(tasks) * len(tasks) / grpo.groups)


def grpo_arguments(
    config: TrainingConfig, grpo: Grpo, rollouts: Rollouts, defaults: dict[str, Any], processes: int
) -> Any:
    """TRL's config. One step is one batch of fresh episodes, so every update is on-policy."""
    agent, (at_once, batches) = config.player, batching(grpo, processes)
    if agent.temperature == 0:
        raise InputError("GRPO needs a temperature above 0, or a group's episodes are all alike")
    if grpo.args.get("use_vllm") and grpo.generation != "trl":
        raise InputError("vLLM generates only under `grpo.generation: trl`, for one-turn episodes")
    if grpo.generation == "trl" and (grpo.credit != "episode" or grpo.label_bonus):
        raise InputError(
            "`grpo.generation: trl` samples freely, so it takes no credit or label_bonus"
        )
    if grpo.generation == "trl" and agent.mode == "tools":
        raise InputError("`grpo.generation: trl` offers no tools, so it takes no agent.mode: tools")
    if grpo.label_bonus and agent.mode != "choice":
        raise InputError("grpo.label_bonus is about the labels, so it needs agent.mode: choice")
    if grpo.generation == "trl" and not all(map(_has_one_turn, rollouts.studies.values())):
        raise InputError("`grpo.generation: trl` takes only studies with one seat and one turn")
    if grpo.generation == "episodes" and (grpo.args.get("fsdp") or grpo.args.get("deepspeed")):
        raise InputError(
            "grpo.args: whole episodes are played by a whole model, so none is sharded"
        )
    refuse_unused(grpo.args, UNUSED, "grpo.args", "this command")
    if grpo.generation == "episodes":
        refuse_unused(grpo.args, UNUSED_WITH_EPISODES, "grpo.args", "`grpo.generation: episodes`")
    elif not grpo.args.get("use_vllm"):
        refuse_unused(grpo.args, "vllm_*", "grpo.args", "TRL, without `use_vllm`")
    if grpo.generation == "trl" and any(form.levels for form in rollouts.forms.values()):
        raise InputError("`grpo.generation: trl` writes its prompts ahead, so it takes no levels")
    for study in rollouts.studies.values() if grpo.credit == "exact" else ():
        require_values(study, "grpo.credit: exact")
    if grpo.credit == "exact" and grpo.reward is not None:
        raise InputError("`grpo.credit: exact` goes by action_values, so it takes no grpo.reward")
    return configured(
        GRPOConfig,
        "grpo.args",
        grpo.args,
        defaults
        | {"loss_type": "grpo", "disable_dropout": True, "per_device_train_batch_size": at_once}
        | {"chat_template_kwargs": agent.chat_template_kwargs or None},
        output_dir=str(config.out / "checkpoints" / "grpo"),
        seed=config.seed,
        max_steps=steps_of(grpo, [len(tasks) for tasks in rollouts.tasks.values()]),
        num_generations=grpo.group_size,
        gradient_accumulation_steps=batches,
        temperature=agent.temperature,
        top_p=agent.top_p,
        max_completion_length=agent.max_tokens or MAX_TOKENS,
        mask_truncated_completions=False,  # an episode need not end with an end token
        shuffle_dataset=False,
        logging_steps=1,
    )


def _has_one_turn(study: Study) -> bool:
    """As far as one scripted episode shows. A question that is asked again may never be so."""
    game = Game(study, 0, 0)
    turns = scripted_rollout(game, own_baselines(study).get("curious", study.by_chance))
    is_new = [not game.seats[seat].asked_again for seat, _ in islice(turns, 3)]
    return not study.partners and sum(is_new) == 1


def run_grpo(
    model: Any,
    tokenizer: Any,
    args: Any,
    grpo: Grpo,
    rollouts: Rollouts,
    say: Callable[[str], None],
    first_step: int,
    watch: Callable[[Any, int], object],
) -> None:
    """Train `model` in place, and write the reward curve beside the checkpoints' folder.

    `watch` is given the trainer, and `first_step`: the steps that distillation took.
    """
    plan = args.max_steps * grpo.groups, args.seed, grpo.groups, first_step
    if grpo.generation == "episodes":
        dataset = rollouts.dataset(*plan)
        own = {"rollout_func": rollouts, "objective": grpo}
        trainer = EpisodeTrainer(
            model, rollouts.reward, args, dataset, processing_class=tokenizer, **own
        )
    else:
        dataset, reward = _one_turn(
            rollouts, rollouts.groups(*plan), args.seed, grpo.shuffle_rewards, model, tokenizer
        )
        trainer = GRPOTrainer(model, reward, args, dataset, processing_class=tokenizer)
    if trainer.ref_model is not None:  # TRL loads it from disk, as it was before any earlier stage
        trainer.accelerator.unwrap_model(trainer.ref_model).load_state_dict(model.state_dict())
    watch(trainer, first_step)

    def on_step(state: Any) -> None:
        curve = _curve(state.log_history, grpo.groups)
        if state.is_world_process_zero:
            with replacing(Path(args.output_dir).parents[1] / CURVE) as path:
                curve.to_csv(path, index=False)
        last = curve.iloc[-1]
        say(
            f"GRPO step {state.global_step}/{args.max_steps}: reward {_by_study(last)}, "
            f"{last.flat_groups:.0f} of {grpo.groups} groups with no spread, {last.seconds:.0f} s"
        )
        if curve.flat_groups.min() == grpo.groups:
            if len(curve) >= grpo.patience:
                raise InputError(
                    f"{_nothing_to_learn(curve, rollouts, grpo)}; or raise grpo.patience"
                )
            if state.global_step == args.max_steps:
                say(f"Warning: {_nothing_to_learn(curve, rollouts, grpo)}.")

    train(trainer, on_step)


def _curve(history: list[dict[str, float]], groups: int) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "step": entry["step"],
            "reward": entry["reward"],
            "reward_sd": entry["reward_std"],
            "groups": groups,
            "flat_groups": round(entry["frac_reward_zero_std"] * groups),
            "seconds": round(entry.get("step_time", math.nan), 1),
        }
        | {
            name: value
            for name, value in entry.items()
            if name.startswith(("reward_in/", "level/"))
        }
        for entry in history
        if "reward" in entry
    )


def _by_study(step: pd.Series) -> str:
    own = step.filter(like="reward_in/").dropna()
    named = (f"{value:.2f} in {name.partition('/')[2]}" for name, value in own.items())
    return ", ".join(named) if len(step.filter(like="reward_in/")) > 1 else f"{step.reward:.2f}"


def _nothing_to_learn(curve: pd.DataFrame, rollouts: Rollouts, grpo: Grpo) -> str:
    unpaid = [name for name, study in rollouts.studies.items() if study.reward == "payoff"]
    advice = "make the task easier or harder, or start with SFT"
    if unpaid and grpo.reward is None and not curve.reward.any():
        advice = f"if {unpaid[0]} has no payoff, give it `reward: curiosity`; or {advice}"
    return (
        f"nothing can be learned: in all {curve.groups.sum()} groups so far, every episode earned "
        f"the same as the rest of its group (mean {curve.reward.mean():.2f}); {advice}"
    )


def _one_turn(
    rollouts: Rollouts, groups: Sequence[Any], seed: int, shuffle: bool, model: Any, tokenizer: Any
) -> tuple[Any, Callable[..., list[float]]]:
    """TRL generates, with vLLM if asked to, and each reply is then played as an episode."""
    system = rollouts.agent.system_prompt()
    rows = [
        {
            "prompt": opening(system)
            + Game(rollouts.forms[group[0]].drawn(group[2])[0], *group[1:]).seats[SUBJECT].messages,
            "group": json.dumps(group),
        }
        for group in groups
    ]
    ends = {*np.atleast_1d(model.generation_config.eos_token_id), tokenizer.eos_token_id}

    async def earned(group: str, tokens: list[int]) -> float:
        stopped = tokens[-1] in ends
        text = tokenizer.decode(tokens[:-1] if stopped else tokens)
        replies = [Reply(text, finish_reason="stop" if stopped else "length")]

        async def policy(turn: Turn) -> Reply:
            if not replies:
                raise InputError("`grpo.generation: trl` takes only episodes of one turn")
            return replies.pop()

        record, _ = await rollouts.play(json.loads(group), {SUBJECT: policy}, 0, {})
        return float(record["reward"])

    def reward(
        group: list[str], completion_ids: list[list[int]], trainer_state: Any, **unused: Any
    ) -> list[float]:
        rewards = [run_blocking(earned(*pair)) for pair in zip(group, completion_ids, strict=True)]
        if shuffle:
            np.random.default_rng(digest(seed, trainer_state.global_step)).shuffle(rewards)
        return rewards

    return Dataset.from_list(rows), reward
