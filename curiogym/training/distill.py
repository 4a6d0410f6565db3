"""The distillation stage: the model learns to make a study's best moves."""

import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from trl import SFTConfig, SFTTrainer

from curiogym.agents.local.options import LocalOptions
from curiogym.errors import InputError
from curiogym.sims.config.plan import digest
from curiogym.sims.store.folder import LOSS_CURVE, replacing
from curiogym.training.config import Distill, TrainingConfig
from curiogym.training.imitation import differ, losses
from curiogym.training.lessons import Lesson, Teacher
from curiogym.training.reading import TreeReader
from curiogym.training.rollouts import Rollouts
from curiogym.training.trl_settings import configured, refuse_unused, train
from curiogym.training.values import require_values

AT_ONCE = 2  # episodes in one pass, by default. Attention over more costs a CPU more than it saves
# Those of TRL's settings that are about a data set of texts, or about its own loss.
UNUSED = (
    "dataset_* packing* padding_free pad_* eos_token max_length truncation_mode shuffle_dataset "
    "completion_only_loss assistant_only_loss chat_template_path loss_type label_* fsdp* deepspeed "
    "num_train_epochs router_aux_loss_coef use_liger_kernel"
)


def episodes_at_once(distill: Distill, processes: int) -> int:
    own, rest = divmod(distill.episodes, processes)
    at_once = distill.args.get("per_device_train_batch_size", math.gcd(own, AT_ONCE))
    if rest or not isinstance(at_once, int) or at_once < 1 or own % at_once:
        raise InputError(
            f"distill.episodes must be a multiple of the batch size times {processes} processes"
        )
    if distill.contrast and at_once % 2:
        raise InputError("distill.contrast needs an even batch size, so that twins share a batch")
    if distill.contrast_steps and not distill.contrast:
        raise InputError("distill.contrast_steps needs a distill.contrast above 0")
    return at_once


def distill_arguments(
    config: TrainingConfig,
    distill: Distill,
    rollouts: Rollouts,
    defaults: dict[str, Any],
    processes: int,
) -> Any:
    for study in rollouts.studies.values():
        require_values(study, "distill")
    refuse_unused(distill.args, UNUSED, "distill.args", "distillation")
    at_once = episodes_at_once(distill, processes)
    # On a CPU, checkpointing would only make it go back through layers that it does not train.
    usual = {
        "per_device_train_batch_size": at_once,
        "activation_checkpointing": not defaults["use_cpu"],
    }
    return configured(
        SFTConfig,
        "distill.args",
        distill.args,
        defaults | usual,
        output_dir=str(config.out / "checkpoints" / "distill"),
        seed=config.seed,
        max_steps=distill.steps,
        gradient_accumulation_steps=distill.episodes // processes // at_once,
        train_sampling_strategy="sequential",
        dataset_kwargs={"skip_prepare_dataset": True},
        remove_unused_columns=False,
        logging_steps=1,
    )


class DistillTrainer(SFTTrainer):  # type: ignore[misc]
    """Its loss is the cross-entropy from the best replies, summed over an episode's turns,
    mixed with any contrast between twins.

    A row of the data set names an episode, which is played when its turn comes.
    """

    def __init__(
        self,
        model: Any,
        tokenizer: Any,
        args: Any,
        distill: Distill,
        rollouts: Rollouts,
        agent: LocalOptions,
    ) -> None:
        episodes = rollouts.dataset(
            distill.steps * distill.episodes, args.seed, distill.episodes, in_pairs=True
        )
        super().__init__(model, args, _prompts, episodes, processing_class=tokenizer)
        self.model_accepts_loss_kwargs = False  # so the trainer averages over a step's batches
        self.teacher = Teacher(model, tokenizer, agent, distill.shuffle_targets)
        self._reader, self._rollouts = TreeReader(self), rollouts
        self._agent, self._distill = agent, distill

    def compute_loss(self, model: Any, inputs: dict[str, Any], *unused: Any, **others: Any) -> Any:
        groups = [json.loads(prompt) for prompt in inputs["prompts"]]
        is_over = self.state.global_step >= (self._distill.contrast_steps or math.inf)
        episodes, share = self._lessons(groups), 0 if is_over else self._distill.contrast
        for one, other in zip(episodes[::2], episodes[1::2], strict=False) if share else ():
            if differ(one[0], other[0]):
                self.teacher.add(one[0], other[0].best)
                self.teacher.add(other[0], one[0].best)
        found = losses(episodes, lambda own: self._reader.scores(model, own).plain, share > 0)
        each = (1 - share) * found.cross_entropy + share * found.contrast
        self._rollouts.record_mastery(groups, found.flawless.tolist())
        for (name, *_), loss in zip(groups, each.tolist(), strict=True):
            self._rollouts.note(f"loss_in/{name}", loss)
        return each.mean()

    def _lessons(self, groups: list[Any]) -> list[list[Lesson]]:
        draws = [np.random.default_rng(digest(seed, "own")).random() for *_, seed in groups]
        own = [
            group
            for group, draw in zip(groups, draws, strict=True)
            if draw < self._distill.own_share
        ]
        played = iter(self._rollouts.played_by(self, self._agent, own) if own else ())
        episodes = []
        for name, task, seed in groups:
            if [name, task, seed] in own:
                moves = next(played)[0][0].moves
                episodes.append([self.teacher.lesson(moves.study, turn) for turn in moves.turns])
            else:
                study, _ = self._rollouts.forms[name].drawn(seed, task)
                episodes.append(list(self.teacher.play(study, task, seed)))
        return episodes


def _prompts(rows: list[dict[str, str]]) -> dict[str, list[str]]:
    return {"prompts": [row["prompt"] for row in rows]}


def run_distill(trainer: DistillTrainer, say: Callable[[str], None]) -> None:
    """Train its model in place, and write the loss curve beside the checkpoints' folder."""

    def on_step(state: Any) -> None:
        steps = pd.DataFrame(entry for entry in state.log_history if "loss" in entry)
        if state.is_world_process_zero:
            with replacing(Path(trainer.args.output_dir).parents[1] / LOSS_CURVE) as path:
                steps.filter(regex="^(step$|loss|level/)").set_index("step").to_csv(path)
        loss = steps["loss"].iloc[-1]
        say(f"Distillation step {state.global_step}/{state.max_steps}: loss {loss:.3f}")

    train(trainer, on_step)
