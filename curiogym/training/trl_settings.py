"""What the stages share: TRL's arguments with our defaults, checkpoints and progress."""

import dataclasses
import os
from collections.abc import Callable, Iterable, Mapping
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import huggingface_hub.constants
import torch
from transformers import PrinterCallback, TrainerCallback
from transformers.integrations import INTEGRATION_TO_CALLBACK, get_available_reporting_integrations

from curiogym.errors import InputError, unknown

# We load the model ourselves, and give no trainer data to evaluate on.
NEVER_USED = (
    "model_init_kwargs trust_remote_code do_* eval_* *_eval* load_best_model_at_end ddp_backend "
    "metric_for_best_model greater_is_better prediction_loss_only include_for_metrics "
    "resume_from_checkpoint"
)


def switch_telemetry_off() -> None:
    """TRL reports each trainer that is made, unless the user has said otherwise."""
    if "HF_HUB_DISABLE_TELEMETRY" not in os.environ:
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True  # it was read at import
    os.environ.setdefault("TRL_EXPERIMENTAL_SILENCE", "1")  # we pin the version


def configured(
    kind: Any, where: str, given: Mapping[str, Any], defaults: Mapping[str, Any], **fixed: Any
) -> Any:
    """One of TRL's or PEFT's config classes. `given` may replace `defaults`, but not `fixed`."""
    fields = {field.name: field for field in dataclasses.fields(kind) if field.init}
    for name in given:
        if name not in fields:
            raise unknown("option", name, fields, where)
        if name in fixed:
            raise InputError(f"{where}.{name} follows from the rest of the config; leave it out")
    refuse_unused(given, NEVER_USED, where, "this command")
    try:
        made = kind(**{**defaults, **given, **fixed})
    except (ValueError, TypeError) as error:
        raise InputError(f"{where}: {error}") from None
    for tracker in getattr(made, "report_to", ()):
        if tracker not in INTEGRATION_TO_CALLBACK:
            raise unknown("tracker", tracker, INTEGRATION_TO_CALLBACK, f"{where}.report_to")
        if tracker not in get_available_reporting_integrations():
            raise InputError(
                f"report_to names {tracker}, which is not installed: pip install {tracker}"
            )
    return made


def refuse_unused(given: Iterable[str], patterns: str, where: str, by: str) -> None:
    """`patterns` are names with spaces between them, in which * stands for anything."""
    for name in (name for name in given for pattern in patterns.split() if fnmatch(name, pattern)):
        raise InputError(f"{where}.{name} would be ignored by {by}; leave it out")


def trainer_defaults(device: torch.device, bfloat16: bool, trackers: list[str]) -> dict[str, Any]:
    return {
        "learning_rate": 2e-4,
        "per_device_train_batch_size": 4,
        "use_cpu": device.type == "cpu",
        "bf16": bfloat16,
        "save_steps": 10,
        "save_total_limit": 2,
        "report_to": trackers or "none",
        "disable_tqdm": True,
        "dataloader_pin_memory": device.type == "cuda",
    }


def train(trainer: Any, on_step: Callable[[Any], None]) -> None:
    """Train, from the last whole checkpoint if there is one. `on_step` gets the state."""

    class Steps(TrainerCallback):  # type: ignore[misc]
        def on_log(self, args: Any, state: Any, control: Any, **others: Any) -> None:
            if "loss" in state.log_history[-1]:
                on_step(state)

    trainer.remove_callback(PrinterCallback)
    trainer.add_callback(Steps())
    # The state is the last file of a checkpoint to be written.
    states = Path(trainer.args.output_dir).glob("checkpoint-*/trainer_state.json")
    whole = [path.parent for path in states if path.read_bytes().rstrip().endswith(b"}")]
    last = max(whole, key=lambda path: int(path.name.rpartition("-")[2]), default=None)
    trainer.train(resume_from_checkpoint=last and str(last))
