"""Loading the model, passing it through each stage, and saving it so that `hf:DIR` loads it."""

import copy
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import datasets
import torch
from accelerate.state import AcceleratorState
from accelerate.utils import release_memory
from peft import LoraConfig, PeftModel, get_peft_model
from transformers import AutoConfig, set_seed

from curiogym.agents.hf import LocalAgent
from curiogym.agents.local.loading import has_fast_bfloat16, load
from curiogym.agents.local.options import TRAINED_BASE
from curiogym.agents.local.rendering import end_tokens, with_date
from curiogym.errors import InputError, require_extra
from curiogym.training.chats import Chat
from curiogym.training.config import TrainingConfig
from curiogym.training.distill import DistillTrainer, distill_arguments, run_distill
from curiogym.training.folder import state_of
from curiogym.training.grpo import grpo_arguments, run_grpo
from curiogym.training.monitor import Evaluate, Monitor
from curiogym.training.rollouts import Rollouts
from curiogym.training.sft import run_sft, saves_whole_model, sft_arguments, trains_every_weight
from curiogym.training.trl_settings import configured, switch_telemetry_off, trainer_defaults


class Arguments(NamedTuple):
    """PEFT's config and TRL's three, or `None` for each that is not used."""

    lora: Any
    sft: Any
    distill: Any
    grpo: Any


def arguments(
    config: TrainingConfig, rollouts: Rollouts, defaults: dict[str, Any], processes: int, gpus: int
) -> Arguments:
    agent = config.player
    if agent.is_adapter and ("lora" in config.model_fields_set or trains_every_weight(config)):
        own = _adapters_own(agent)
        if not config.lora or trains_every_weight(config) or own != config.lora:
            raise InputError(
                f"{agent.model} is an adapter, which goes on with its own LoRA settings; leave out "
                "`lora` and `sft.full`"
            )
    if agent.device_map:
        raise InputError(
            "agent.device_map: training keeps the whole model on each process's own device; "
            "leave it out"
        )
    for_grpo = defaults if config.lora else defaults | {"learning_rate": 1e-6}
    for_distill = defaults if config.lora else defaults | {"learning_rate": 1e-5}
    return Arguments(
        config.lora and configured(LoraConfig, "lora", config.lora, {}, task_type="CAUSAL_LM"),
        config.sft and sft_arguments(config, config.sft, defaults, gpus),
        config.distill
        and distill_arguments(config, config.distill, rollouts, for_distill, processes),
        config.grpo and grpo_arguments(config, config.grpo, rollouts, for_grpo, processes),
    )


def _adapters_own(agent: LocalAgent) -> dict[str, Any]:
    """The `lora` that it was trained with, if curiogym trained it."""
    return dict(state_of(Path(agent.source)).get("config", {}).get("lora") or {})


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
        gpus = state.num_processes if state.device.type == "cuda" else 0
        if gpus == 1 and (visible := torch.cuda.device_count()) > 1:
            raise InputError(
                f"{visible} GPUs need a process each: start with `accelerate launch -m curiogym "
                "train ...`, or choose one with CUDA_VISIBLE_DEVICES=0"
            )
        bfloat16 = self._agent.dtype in ("auto", "bfloat16") and has_fast_bfloat16(state.device)
        defaults = trainer_defaults(state.device, bfloat16, list(config.report_to))
        self._arguments = partial(arguments, config, rollouts, defaults, state.num_processes, gpus)
        self._lora, self._sft, self._distill, self._grpo = self._arguments()
        if self._grpo and self._grpo.use_vllm:
            require_extra("vllm", "grpo.args.use_vllm", "vllm")

    def run(self, evaluate: Evaluate | None) -> None:
        config, agent = self._config, self._agent
        is_played = bool(config.distill or config.grpo)
        if saves_whole_model(config):
            base = config.out / TRAINED_BASE if is_played else config.out
            if not (base / "tokenizer_config.json").exists():
                self._whole_model_sft(base)
                self._release()
            agent = agent.model_copy(update={"model": f"hf:{base.resolve()}", "revision": None})
            if is_played:
                self._on_one_model(agent, evaluate, with_sft=False)
        else:
            self._on_one_model(agent, evaluate, with_sft=bool(config.sft))
        self._release()

    def _whole_model_sft(self, folder: Path) -> None:
        model, tokenizer = self._load(self._agent, adapt=False)
        trainer = run_sft(model, _dated(tokenizer), self._sft, self._chats, self._agent, self._say)
        whole = trainer.accelerator.get_state_dict(model) if trainer.is_fsdp_enabled else None
        self._save(model, tokenizer, folder, whole)

    def _on_one_model(self, agent: Any, evaluate: Evaluate | None, with_sft: bool) -> None:
        """A stage that has finished loads its last checkpoint, and does no more."""
        config, rollouts, say = self._config, self._rollouts, self._say
        model, tokenizer = self._load(agent, adapt=bool(self._lora))
        dated, every = _dated(tokenizer), config.evaluation and config.evaluation.every

        def watch(trainer: Any, first_step: int) -> Monitor:
            return Monitor(trainer, rollouts, first_step, evaluate if every else None, every or 0)

        if with_sft:
            run_sft(model, dated, self._sft, self._chats, agent, say)
            _release_from_trainer(model)
        if config.distill:
            trainer = DistillTrainer(model, dated, self._distill, config.distill, rollouts, agent)
            watch(trainer, 0)
            run_distill(trainer, say)
            del trainer
            _release_from_trainer(model)
        if config.grpo:
            first_step = config.distill.steps if config.distill else 0
            run_grpo(model, dated, self._grpo, config.grpo, rollouts, say, first_step, watch)
        self._save(model, tokenizer, config.out)

    def _release(self) -> None:
        """A trainer and its model refer to each other, so they outlive their stage unless freed."""
        release_memory()
        if self._sft and self._sft.fsdp:  # Accelerate would go on to shard GRPO's model too
            os.environ.pop("ACCELERATE_USE_FSDP", None)
            AcceleratorState._reset_state()
            _, _, self._distill, self._grpo = self._arguments()

    def _load(self, agent: Any, adapt: bool) -> tuple[Any, Any]:
        adapter = agent.source if agent.is_adapter else None
        if adapter:
            own = LoraConfig.from_pretrained(adapter)
            base = agent.trained_base or own.base_model_name_or_path
            under = {"model": f"hf:{base}", "revision": own.revision}
            agent = agent.model_copy(update=under)
        if not adapt:  # bfloat16 weights would round small updates away
            agent = agent.model_copy(update={"dtype": "float32"})
        elif Path(agent.source).is_dir():  # the adapter records this path, and outlives the cwd
            agent = agent.model_copy(update={"model": f"hf:{Path(agent.source).resolve()}"})
        model, tokenizer = load(agent)
        # TRL's generation stops at these, as does whoever loads the saved model.
        ends = end_tokens(model, tokenizer, agent.chat_template_kwargs)
        model.generation_config.eos_token_id = ends
        if not adapt:
            return model, tokenizer
        set_seed(self._config.seed)
        if adapter:
            return PeftModel.from_pretrained(model, adapter, is_trainable=True), tokenizer
        return with_adapter(model, self._lora, agent.revision), tokenizer

    def _save(self, model: Any, tokenizer: Any, folder: Path, weights: Any = None) -> None:
        if self._state.is_main_process:
            only = {"selected_adapters": ["default"]} if isinstance(model, PeftModel) else {}
            model.save_pretrained(folder, state_dict=weights, **only)
            if folder == self._config.out / TRAINED_BASE:
                self._declare_first_dtype(model, folder)
            tokenizer.save_pretrained(folder)  # last, so that it marks the weights as whole
        self._state.wait_for_everyone()

    def _declare_first_dtype(self, model: Any, folder: Path) -> None:
        """It was trained in float32. Under an adapter, it need take no more than it first did."""
        hub = self._agent.model_dump(include={"revision", "trust_remote_code"})
        model.config.dtype = AutoConfig.from_pretrained(self._agent.source, **hub).dtype
        model.config.save_pretrained(folder)


def with_adapter(model: Any, lora: Any, revision: str | None = None) -> Any:
    try:
        return get_peft_model(model, lora, revision=revision)
    except ValueError as error:
        raise InputError(f"lora: {str(error).splitlines()[0]}") from None


def _dated(tokenizer: Any) -> Any:
    """A copy with the date that episodes see, for the prompts that TRL renders itself."""
    dated, source = copy.copy(tokenizer), tokenizer.chat_template
    is_named = isinstance(source, dict)  # then one of them may be for tools
    dated.chat_template = (
        {k: with_date(source[k]) for k in source} if is_named else with_date(source)
    )
    return dated


def _release_from_trainer(model: torch.nn.Module) -> None:
    """A trainer replaces `forward` on the model that it is given, and the next must do so anew."""
    for module in model.modules():
        for patched in ("forward", "_original_forward"):
            vars(module).pop(patched, None)
    release_memory()
