"""Loading the model, passing it through SFT and GRPO, and saving it so that `hf:DIR` loads it."""

import copy
from collections.abc import Callable
from pathlib import Path
from typing import Any

import datasets
import torch
from peft import LoraConfig, PeftModel, get_peft_model
from transformers import set_seed

from curiogym.agents.local.loading import has_fast_bfloat16, load
from curiogym.agents.local.options import TRAINED_BASE
from curiogym.agents.local.rendering import with_date
from curiogym.errors import InputError
from curiogym.training.chats import Chat
from curiogym.training.config import TrainingConfig
from curiogym.training.grpo import grpo_arguments, run_grpo
from curiogym.training.rollouts import Rollouts
from curiogym.training.sft import run_sft, sft_arguments
from curiogym.training.trl_settings import configured, switch_telemetry_off, trainer_defaults


class Stages:
    """Making this checks every argument, before any model loads. `state` is Accelerate's."""

    def __init__(
        self,
        config: TrainingConfig,
        rollouts: Rollouts,
        chats: list[Chat],
        state: Any,
        say: Callable[[str], None],
    ) -> None:
        switch_telemetry_off()
        datasets.disable_progress_bars()
        self._config, self._rollouts, self._chats = config, rollouts, chats
        self._state, self._say = state, say
        self._agent = config.player.model_copy(update={"device": str(state.device)})
        if (Path(self._agent.target) / "adapter_config.json").exists():
            raise InputError(
                f"{self._agent.model} is an adapter; training starts from a whole model"
            )
        if self._agent.device_map:
            raise InputError(
                "agent.device_map: training keeps the whole model on each process's own device; "
                "leave it out"
            )
        bfloat16 = self._agent.dtype in ("auto", "bfloat16") and has_fast_bfloat16(state.device)
        defaults = trainer_defaults(state.device, bfloat16)
        self._lora = config.lora and configured(
            LoraConfig, "lora", config.lora, {}, task_type="CAUSAL_LM"
        )
        self._sft = config.sft and sft_arguments(config, config.sft, defaults)
        if not config.lora:
            defaults["learning_rate"] = 1e-6
        self._grpo = config.grpo and grpo_arguments(
            config, config.grpo, rollouts, defaults, state.num_processes
        )

    def run(self) -> None:
        config, agent = self._config, self._agent
        adapt = bool(self._lora)
        if config.sft and config.sft.full and adapt:
            base = config.out / TRAINED_BASE if config.grpo else config.out
            if not (base / "tokenizer_config.json").exists():
                model, tokenizer = self._load(agent, adapt=False)
                run_sft(model, _dated(tokenizer), self._sft, self._chats, agent, self._say)
                self._save(model, tokenizer, base)
                del model
            if not config.grpo:
                return
            agent = agent.model_copy(update={"model": f"hf:{base.resolve()}", "revision": None})
            model, tokenizer = self._load(agent, adapt)
        else:
            model, tokenizer = self._load(agent, adapt)
            if config.sft:  # if it has finished, its last checkpoint is loaded and that is all
                run_sft(model, _dated(tokenizer), self._sft, self._chats, agent, self._say)
                model = _without_trainers_patches(model)
        if config.grpo:
            run_grpo(model, _dated(tokenizer), self._grpo, config.grpo, self._rollouts, self._say)
        self._save(model, tokenizer, config.out)

    def _load(self, agent: Any, adapt: bool) -> tuple[Any, Any]:
        if not adapt:  # bfloat16 weights would round small updates away
            return load(agent.model_copy(update={"dtype": "float32"}))
        if Path(agent.target).is_dir():  # the adapter records this path, and outlives the cwd
            agent = agent.model_copy(update={"model": f"hf:{Path(agent.target).resolve()}"})
        model, tokenizer = load(agent)
        set_seed(self._config.seed)
        return get_peft_model(model, self._lora, revision=agent.revision), tokenizer

    def _save(self, model: Any, tokenizer: Any, folder: Path) -> None:
        if self._state.is_main_process:
            only = {"selected_adapters": ["default"]} if isinstance(model, PeftModel) else {}
            model.save_pretrained(folder, **only)
            tokenizer.save_pretrained(folder)  # last, so that it marks the weights as whole
        self._state.wait_for_everyone()


def _dated(tokenizer: Any) -> Any:
    """A copy with the date that episodes see, for the prompts that TRL renders itself."""
    dated = copy.copy(tokenizer)
    dated.chat_template = with_date(tokenizer.get_chat_template())
    return dated


def _without_trainers_patches(model: torch.nn.Module) -> Any:
    """A trainer replaces `forward` on the model that it is given, and the next must do so anew."""
    for module in model.modules():
        for patched in ("forward", "_original_forward"):
            vars(module).pop(patched, None)
    return model
