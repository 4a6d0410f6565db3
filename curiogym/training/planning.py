"""What a training would take, worked out with no model, GPU or download."""

import math
import os
import re
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM

from curiogym.envs.core.registry import study_class
from curiogym.sims.config import resolve_config, study_entries
from curiogym.sims.plan import Cell, make_plan
from curiogym.training.chats import read_chats
from curiogym.training.config import TrainingConfig
from curiogym.training.grpo import batching, steps_of
from curiogym.training.pipeline import evaluation_config, rollouts_of
from curiogym.training.sft import trains_every_weight
from curiogym.training.stages import arguments
from curiogym.training.trl_settings import switch_telemetry_off, trainer_defaults

# Bytes for each weight that is trained: itself and its gradient in float32, and Adam's two moments.
TRAINED, WITH_ADAFACTOR = 16, 8
Row = dict[str, Any]


def plan_training(config: TrainingConfig, gpus: int | None) -> list[Row]:
    """A row for each stage. A count is `None` where it rests on data that is not at hand."""
    switch_telemetry_off()
    if gpus is None:
        gpus = int(os.environ.get("WORLD_SIZE", 0)) or torch.cuda.device_count()
    studies, assumed = _offline(config.studies)
    offline = config.model_copy(update={"studies": studies})
    rollouts = rollouts_of(offline)
    # TRL checks a batch against the processes that are running, of which there is one here.
    built = arguments(offline, rollouts, trainer_defaults(torch.device("cpu"), False), 1, gpus)
    counts = [assumed.get(name, len(tasks)) for name, tasks in rollouts.tasks.items()]
    memory, processes, rows = _Memory(config, gpus), max(gpus, 1), []
    has_traces = any(hasattr(study, "problems") for study in rollouts.studies.values())

    if sft := config.sft:
        found = (
            len(read_chats(sft.data)) if sft.data.exists() else counts[0] if has_traces else None
        )
        chats = found and math.ceil(round(sft.share * found, 6))
        args = built.sft
        at_once = args.per_device_train_batch_size * args.gradient_accumulation_steps * processes
        steps = chats and math.ceil(args.num_train_epochs * math.ceil(chats / at_once))
        note = "" if sft.data.exists() else f"{sft.data} is not there yet"
        row = _row("sft", args.max_steps if args.max_steps > 0 else steps, chats, note)
        rows.append(row | memory.of(args, trains_every_weight(config)))
        if has_traces and found and chats:  # GRPO plays the problems that SFT left
            counts = [found - chats or chats]
    if grpo := config.grpo:
        batching(grpo, processes)
        steps = grpo.steps if None in counts else steps_of(grpo, [c or 0 for c in counts])
        note = f"vLLM adds {built.grpo.vllm_gpu_memory_utilization:.0%} of each GPU"
        is_colocated = built.grpo.use_vllm and built.grpo.vllm_mode == "colocate"
        row = _row(
            "grpo", steps, steps and steps * grpo.groups * grpo.group_size, note * is_colocated
        )
        rows.append(row | memory.of(built.grpo, not config.lora))
    if config.evaluation:
        run = evaluation_config(config)
        studies, assumed = _offline(run["studies"])
        cells = make_plan(resolve_config(run | {"studies": studies}))
        sizes = [_size(cell, assumed, run["tasks"]) for cell in cells]
        episodes = None if None in sizes else sum(filter(None, sizes))
        rows.append(_row("evaluation", 0, episodes, "") | memory.of(None, False))
    return rows


def _row(stage: str, steps: int | None, episodes: int | None, note: str) -> Row:
    return {"stage": stage, "steps": steps, "episodes": episodes, "memory_gb": None, "note": note}


def _size(cell: Cell, assumed: dict[str, int | None], limit: int | None) -> int | None:
    known = [assumed.get(cell.study.name, cell.tasks), limit]
    tasks = min(filter(None, known), default=None)
    return tasks and tasks * cell.repeats


def _offline(section: Any) -> tuple[dict[str, Any], dict[str, int | None]]:
    """The studies with a stand-in for any download, and the task counts of those that have one."""
    studies, assumed = study_entries(section), {}
    for name, entry in studies.items():
        if found := study_class(entry.get("source", name)).stand_in(entry):
            studies[name], assumed[name] = found
    return studies, assumed


class _Memory:
    """What weights, gradients and the optimiser take in each process, before any activations."""

    def __init__(self, config: TrainingConfig, gpus: int) -> None:
        agent, self._gpus = config.player, gpus
        self._weights = _weight_count(agent.target)
        is_wide = agent.dtype == "float32" or (agent.dtype == "auto" and not gpus)
        self._frozen = 4 if is_wide else 2

    def of(self, args: Any, trains_every_weight: bool) -> Row:
        each: float = self._frozen
        if trains_every_weight:
            each = WITH_ADAFACTOR if args.optim == "adafactor" else TRAINED
            each /= max(self._gpus, 1) if args.fsdp else 1
        return {"memory_gb": self._weights and round(self._weights * each / 1e9, 1)}


def _weight_count(model: str) -> float | None:
    """From the model's config if that is on this machine, or else from a size in its name."""
    try:
        config = AutoConfig.from_pretrained(model, local_files_only=True, trust_remote_code=False)
        with torch.device("meta"):
            return float(AutoModelForCausalLM.from_config(config).num_parameters())
    except (OSError, ValueError):
        size = re.search(r"(?<![\dx.])(\d+(?:\.\d+)?)([BM])\b", Path(model).name, re.IGNORECASE)
        return size and float(size[1]) * {"B": 1e9, "M": 1e6}[size[2].upper()]
