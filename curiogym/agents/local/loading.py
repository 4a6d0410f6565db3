"""Loading a model and its tokenizer."""

import gc
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import torch
from huggingface_hub import try_to_load_from_cache
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging

from curiogym.agents.local.options import LocalOptions
from curiogym.errors import InputError

hub_commits: WeakKeyDictionary[Any, str] = WeakKeyDictionary()  # of the models loaded here


def load(agent: LocalOptions) -> tuple[Any, Any]:
    """The model, on its devices, and the tokenizer."""
    source = agent.source
    if source.startswith((".", "/", "~")) and not Path(source).is_dir():
        raise InputError(f"{agent.model}: there is no such folder")
    device = agent.device
    if device == "auto":
        device = str(torch.accelerator.current_accelerator(check_available=True) or "cpu")
    hub = {"revision": agent.revision, "trust_remote_code": agent.trust_remote_code}
    logging.disable_progress_bar()  # it would draw over the run's own
    try:
        tokenizer = AutoTokenizer.from_pretrained(source, **hub)
        if not tokenizer.chat_template:
            raise ValueError("it has no chat template; use an instruction-tuned model")
        weights = partial(
            AutoModelForCausalLM.from_pretrained,
            agent.trained_base or source,
            dtype=_dtype(agent.dtype, device),
            **hub,
        )
        model = _placed(weights, agent, device)
        if agent.trained_base:
            model.load_adapter(source)
    except torch.OutOfMemoryError as error:
        raise InputError(
            f"{agent.model} does not fit in memory; use a smaller `dtype`, or spread it with "
            "`device_map: auto`"
        ) from error
    except (OSError, ValueError, RuntimeError, AssertionError) as error:
        raise InputError(f"cannot load {agent.model}: {str(error).splitlines()[0]}") from error
    if not Path(source).is_dir():
        cached = try_to_load_from_cache(source, "tokenizer_config.json", revision=agent.revision)
        if isinstance(cached, str):
            hub_commits[model] = Path(cached).parent.name
    return model, tokenizer


def _placed(weights: Callable[..., Any], agent: LocalOptions, device: str) -> Any:
    """One device is faster than several, so `device: auto` spreads only what one cannot hold."""
    if agent.device_map or agent.device != "auto" or torch.cuda.device_count() < 2:
        return weights(device_map=agent.device_map or device)
    with suppress(torch.OutOfMemoryError):
        return weights(device_map=device)
    gc.collect()  # the weights that did fit would count as memory in use
    torch.cuda.empty_cache()
    return weights(device_map="auto")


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
