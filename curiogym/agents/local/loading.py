"""Loading a model and its tokenizer."""

from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging

from curiogym.agents.hf import TRAINED_BASE, LocalAgent
from curiogym.errors import InputError


def load(agent: LocalAgent) -> tuple[Any, Any]:
    """The model, on its device, and the tokenizer."""
    name = agent.target
    if name.startswith((".", "/", "~")) and not Path(name).expanduser().is_dir():
        raise InputError(f"{agent.model}: there is no such folder")
    source = str(Path(name).expanduser()) if name.startswith("~") else name
    device = agent.device
    if device == "auto":
        device = str(torch.accelerator.current_accelerator(check_available=True) or "cpu")
    hub = {"revision": agent.revision, "trust_remote_code": agent.trust_remote_code}
    logging.disable_progress_bar()  # it would draw over the run's own
    try:
        tokenizer = AutoTokenizer.from_pretrained(source, **hub)
        if not tokenizer.chat_template:
            raise ValueError("it has no chat template; use an instruction-tuned model")
        base = Path(source) / TRAINED_BASE
        has_own_base = (Path(source) / "adapter_config.json").exists() and base.is_dir()
        model = AutoModelForCausalLM.from_pretrained(
            base if has_own_base else source,
            dtype=_dtype(agent.dtype, device),
            device_map=device,
            **hub,
        )
        if has_own_base:
            model.load_adapter(source)
    except (OSError, ValueError, RuntimeError, AssertionError) as error:
        raise InputError(f"cannot load {agent.model}: {str(error).splitlines()[0]}") from error
    return model, tokenizer


def has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    capabilities = torch.cpu.get_capabilities() if device.type == "cpu" else {}
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def _dtype(dtype: str, device: str) -> str:
    """On a GPU, "auto" is the checkpoint's type. A CPU gets bfloat16 only where it is native."""
    if dtype != "auto" or device != "cpu":
        return dtype
    return "bfloat16" if has_fast_bfloat16(torch.device(device)) else "float32"
