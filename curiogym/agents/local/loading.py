"""Loading a model and its tokenizer."""

from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging

from curiogym.agents.hf import LocalAgent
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
        model = AutoModelForCausalLM.from_pretrained(
            source, dtype=_dtype(agent.dtype, device), device_map=device, **hub
        )
    except (OSError, ValueError, RuntimeError, AssertionError) as error:
        raise InputError(f"cannot load {agent.model}: {str(error).splitlines()[0]}") from error
    return model, tokenizer


def _dtype(dtype: str, device: str) -> str:
    """On a GPU, "auto" is the checkpoint's type. A CPU gets bfloat16 only where it is native."""
    if dtype != "auto" or device != "cpu":
        return dtype
    capabilities = torch.cpu.get_capabilities()
    native = capabilities.get("avx512_bf16") or capabilities.get("amx_bf16")
    return "bfloat16" if native else "float32"
