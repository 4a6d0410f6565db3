"""Choosing how to run a model: the fastest way that is tested for it and matches a plain pass."""

import logging
from collections.abc import Callable
from enum import StrEnum
from typing import Any
from weakref import WeakKeyDictionary

import torch
from transformers import DynamicLayer

from curiogym.agents.local.passes import (
    Cache,
    Work,
    as_input,
    is_out_of_memory,
    native_pass,
    packed_pass,
    rope_switch,
)

# A short sample cannot show a long sliding window, nor in 16 bits a recurrent state that is
# slightly off. So a model type is listed only if the tests run it, well past its window.
BATCHED_TYPES = {
    *("llama", "mistral", "mixtral", "olmo2", "olmo3", "phi3", "smollm3"),
    *("qwen2", "qwen3", "qwen3_moe", "gemma", "gemma3_text", "gemma4_text", "granite"),
}
OWN_CACHE_TYPES = {"gemma2", "gpt_oss", "lfm2", "phi3", "qwen3_5_text"}

SAMPLE = (
    ("User: Which window do you open?\nAssistant: A", "\nUser: A fish. Now?\nAssistant: B"),
    ("User: Name a colour.\nAssistant: Green", "\nUser: And one more?\nAssistant: Red"),
    ("User: Rate it from 1 to 7.\nAssistant: 4", "\nUser: Why?\nAssistant: Unsure"),
)
# The error allowed in the logits, as a share of their spread over the vocabulary. Rounding
# gives about 1e-6 in float32 and 0.015 in bfloat16; attention to the wrong tokens gives over 1.
TOLERANCE_32_BITS = 2e-3
TOLERANCE_16_BITS = 0.1


class ForwardPath(StrEnum):
    BATCHED = "batched"
    OWN_CACHE = "own cache"
    NO_CACHE = "no cache"


_chosen: WeakKeyDictionary[Any, ForwardPath] = WeakKeyDictionary()


def forward_path(model: Any, tokenizer: Any) -> ForwardPath:
    """The path for a model in evaluation mode. It is probed once, however long it then trains."""
    if model not in _chosen:
        with torch.no_grad(), torch.random.fork_rng(devices=[]):
            _chosen[model] = _choose(model, tokenizer)
        if _chosen[model] is ForwardPath.NO_CACHE:
            logging.getLogger(__name__).warning(
                "No cache is known to be right for this %s model, so it reads the whole "
                "conversation again for each token. That is exact, and slow.",
                model.config.model_type,
            )
    return _chosen[model]


def is_batched(model: Any) -> bool:
    """Whether a probe has found that the model's tokens meet only in plain causal attention."""
    return _chosen.get(model) is ForwardPath.BATCHED


def _choose(model: Any, tokenizer: Any) -> ForwardPath:
    is_remote_code = not type(model.get_decoder()).__module__.startswith("transformers.")
    kind = None if is_remote_code else model.config.get_text_config().model_type
    # A packed row has one longest position, by which such a model would scale them all.
    may_pack = kind in BATCHED_TYPES and rope_switch(model) is None
    if may_pack and _agrees(model, tokenizer, packed_pass, [Cache() for _ in SAMPLE]):
        return ForwardPath.BATCHED
    caches = [Cache() for _ in SAMPLE]
    if _agrees(model, tokenizer, native_pass, caches) and (
        kind in OWN_CACHE_TYPES or _keeps_every_key(caches[0].native)
    ):
        return ForwardPath.OWN_CACHE
    return ForwardPath.NO_CACHE


def _keeps_every_key(native: Any) -> bool:
    """Whether a transformers cache has only full attention: no window, and no recurrent state."""
    return {type(layer) for layer in getattr(native, "layers", ())} == {DynamicLayer}


def _agrees(
    model: Any, tokenizer: Any, forward: Callable[[Any, Work], torch.Tensor], caches: list[Cache]
) -> bool:
    """Whether reading the sample as an episode would, in turns and tokens, changes no logits."""
    steps = [_steps(tokenizer, turns) for turns in SAMPLE]
    try:
        found = torch.stack(
            [
                forward(model, list(zip(caches, new, strict=True))).float()
                for new in zip(*steps, strict=True)
            ]
        )
    except Exception as error:
        if is_out_of_memory(error):
            raise
        return False
    expected = torch.stack([_plain_logits(model, pieces) for pieces in steps], dim=1)
    errors = (found - expected).std(dim=-1) / expected.std(dim=-1)
    # Accelerate marks a float32 model whose forward it runs in mixed precision.
    in_16_bits = model.dtype.itemsize < 4 or hasattr(model, "_original_forward")
    # The median, since rounding alone can send one token to another of a mixture's experts.
    worst = errors.median(dim=1).values.max()
    return bool(worst <= (TOLERANCE_16_BITS if in_16_bits else TOLERANCE_32_BITS))


def _steps(tokenizer: Any, turns: tuple[str, ...]) -> list[list[int]]:
    """Each turn's tokens, with its last as a step of its own."""
    encoded = [tokenizer.encode(turn, add_special_tokens=False) for turn in turns]
    return [piece for tokens in encoded for piece in (tokens[:-1], tokens[-1:])]


def _plain_logits(model: Any, pieces: list[list[int]]) -> torch.Tensor:
    """The logits after each piece, from one pass over them all."""
    tokens = [token for piece in pieces for token in piece]
    ends = [sum(map(len, pieces[: at + 1])) - 1 for at in range(len(pieces))]
    logits: torch.Tensor = model(input_ids=as_input(model, tokens), use_cache=False).logits
    return logits[0, ends].float()
