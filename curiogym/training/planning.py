"""What a training would take, worked out with no model, GPU or download."""

import math
import re
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from accelerate.state import AcceleratorState
from transformers import AutoConfig, AutoModelForCausalLM

from curiogym.envs.core.registry import study_class
from curiogym.envs.core.worked import WorkedStudy
from curiogym.sims.config.plan import Cell, make_plan
from curiogym.sims.config.run_config import resolve_config, study_entries
from curiogym.sims.store.resuming import require_resumable
from curiogym.training.chats import read_chats, share_of
from curiogym.training.config import Grpo, Sft, TrainingConfig
from curiogym.training.distill import episodes_at_once
from curiogym.training.folder import changes_in, recipe_of, state_of
from curiogym.training.grpo import batching, steps_of
from curiogym.training.pipeline import evaluation_config, rollouts_of, sft_chats
from curiogym.training.rollouts import Rollouts
from curiogym.training.sft import trains_every_weight
from curiogym.training.stages import arguments, with_adapter
from curiogym.training.trl_settings import switch_telemetry_off, trainer_defaults

# Bytes for each weight that is trained: itself and its gradient in float32, and Adam's two moments.
TRAINED, WITH_ADAFACTOR = 16, 8
StagePlan = dict[str, Any]


def plan_training(config: TrainingConfig, gpus: int | None, same_policy: bool) -> list[StagePlan]:
    """A row for each stage. A count is `None` where it rests on data that is not at hand."""
    switch_telemetry_off()
    gpus = torch.cuda.device_count() if gpus is None else gpus
    studies, assumed = _offline(config.studies)
    offline = config.model_copy(update={"studies": studies})
    rollouts = rollouts_of(offline)
    try:  # TRL checks a batch against the processes that are running, of which there is one here
        defaults = trainer_defaults(torch.device("cpu"), False, list(config.report_to))
        built = arguments(offline, rollouts, defaults, 1, gpus)
    finally:  # or a later training in this process would stay on the CPU
        AcceleratorState._reset_state(reset_partial_state=True)
    counts = [assumed.get(name, len(tasks)) for name, tasks in rollouts.tasks.items()]
    _check_folder(config, rollouts, bool(assumed), same_policy)
    skeleton = _without_weights(config.player.source)
    weights = skeleton.num_parameters() if skeleton else _size_in_name(config.player.target)
    memory, rows = _Memory(config, weights, gpus), []
    if skeleton and built.lora:
        with torch.device("meta"):
            with_adapter(skeleton, built.lora)

    if config.sft:
        has_traces = any(isinstance(study, WorkedStudy) for study in rollouts.studies.values())
        found = counts[0] if has_traces else None
        found = len(read_chats(config.sft.data)) if config.sft.data.exists() else found
        row = _sft_row(config.sft, built.sft, found, gpus)
        rows.append(row | memory.of(built.sft, trains_every_weight(config)))
        if has_traces and found:  # GRPO plays the problems that SFT left
            counts = [found - row["episodes"] or found]
    if config.distill:
        steps, each = config.distill.steps, config.distill.episodes
        episodes_at_once(config.distill, max(gpus, 1))
        row = _row("distill", steps, steps * each, _launch(gpus))
        rows.append(row | memory.of(built.distill, not config.lora))
    if config.grpo:
        row = _grpo_row(config.grpo, built.grpo, counts, gpus)
        rows.append(row | memory.of(built.grpo, not config.lora))
    if config.evaluation:
        run = evaluation_config(config)
        studies, assumed = _offline(run["studies"])
        cells = make_plan(resolve_config(run | {"studies": studies}))
        sizes = [_size(cell, assumed, run["tasks"]) for cell in cells]
        episodes = None if None in sizes else sum(filter(None, sizes))
        rows.append(_row("evaluation", 0, episodes) | memory.of(None, False))
    return rows


def _check_folder(
    config: TrainingConfig, rollouts: Rollouts, has_stand_ins: bool, same_policy: bool
) -> None:
    """What rests on a download, or on data that is not there yet, is left for the training."""
    is_at_hand = not has_stand_ins and (not config.sft or config.sft.data.exists())
    recipe = recipe_of(config, rollouts, sft_chats(config, rollouts) if is_at_hand else [])
    if not is_at_hand:
        del recipe["data"]
        recipe["studies"] = state_of(config.out).get("config", {}).get("studies")
    require_resumable(changes_in(config.out, recipe, rollouts) or [], same_policy)


def _sft_row(sft: Sft, args: Any, found: int | None, gpus: int) -> StagePlan:
    chats = found and share_of(found, sft.share)
    at_once = args.per_device_train_batch_size * args.gradient_accumulation_steps * max(gpus, 1)
    steps = chats and math.ceil(args.num_train_epochs * math.ceil(chats / at_once))
    absent = f"{sft.data} is not there yet" * (not sft.data.exists())
    return _row(
        "sft", args.max_steps if args.max_steps > 0 else steps, chats, _launch(gpus), absent
    )


def _grpo_row(grpo: Grpo, args: Any, counts: list[int | None], gpus: int) -> StagePlan:
    batching(grpo, max(gpus, 1))
    steps = grpo.steps if None in counts else steps_of(grpo, list(filter(None, counts)))
    notes = [_launch(gpus)]
    if args.use_vllm:
        share = f"vLLM adds {args.vllm_gpu_memory_utilization:.0%} of each GPU"
        notes += [share * (args.vllm_mode == "colocate"), "install vLLM" * (not find_spec("vllm"))]
    return _row("grpo", steps, steps and steps * grpo.groups * grpo.group_size, *notes)


def _launch(gpus: int) -> str:
    return f"{gpus} GPUs need `accelerate launch`" * (gpus > 1)


def _row(stage: str, steps: int | None, episodes: int | None, *notes: str) -> StagePlan:
    note = "; ".join(filter(None, notes))
    return {"stage": stage, "steps": steps, "episodes": episodes, "memory_gb": None, "note": note}


def _size(cell: Cell, assumed: dict[str, int | None], limit: int | None) -> int | None:
    known = [assumed.get(cell.study.name, cell.tasks), limit]
    tasks = min(filter(None, known), default=None)
    return tasks and tasks * cell.repeats


def _offline(section: Any) -> tuple[dict[str, Any], dict[str, int | None]]:
    """The studies with a stand-in for any download, and the task counts of those that have one."""
    studies, assumed = study_entries(section), {}
    for name, entry in studies.items():
        kind = study_class(entry.get("source", name))
        if issubclass(kind, WorkedStudy) and (found := kind.stand_in(entry)):
            studies[name], assumed[name] = found
    return studies, assumed


class _Memory:
    """What weights, gradients and the optimiser take in each process, before any activations."""

    def __init__(self, config: TrainingConfig, weights: float | None, gpus: int) -> None:
        agent, self._weights, self._gpus = config.player, weights, gpus
        is_wide = agent.dtype == "float32" or (agent.dtype == "auto" and not gpus)
        self._frozen = 4 if is_wide else 2

    def of(self, args: Any, trains_every_weight: bool) -> StagePlan:
        each: float = self._frozen
        if trains_every_weight:
            each = WITH_ADAFACTOR if args.optim == "adafactor" else TRAINED
            each /= max(self._gpus, 1) if args.fsdp else 1
        return {"memory_gb": self._weights and round(self._weights * each / 1e9, 1)}


def _without_weights(model: str) -> Any:
    """The model's modules, if its config is on this machine."""
    try:
        config = AutoConfig.from_pretrained(model, local_files_only=True, trust_remote_code=False)
        with torch.device("meta"):
            return AutoModelForCausalLM.from_config(config)
    except (OSError, ValueError):
        return None


def _size_in_name(model: str) -> float | None:
    size = re.search(r"(?<![\dx.])(\d+(?:\.\d+)?)([BM])\b", Path(model).name, re.IGNORECASE)
    return size and float(size[1]) * {"B": 1e9, "M": 1e6}[size[2].upper()]
