"""Forward passes that extend several conversations at once, each from its own KV cache."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

ATTENTION = "curiogym_packed"
GROWTH = 128  # tokens by which a cache grows at a time


def shared_length(first: Sequence[Any], second: Sequence[Any]) -> int:
    """How many tokens two sequences start with in common."""
    if second[: len(first)] == first:
        return len(first)
    pairs = enumerate(zip(first, second, strict=False))
    return next((at for at, (one, other) in pairs if one != other), len(second))


@dataclass(eq=False)
class Cache:
    """The tokens that the model has read of one conversation, and what it kept of them."""

    tokens: list[int] = field(default_factory=list)
    # For a packed pass: each layer's keys and values, as (heads, capacity, size).
    layers: list[list[torch.Tensor]] = field(default_factory=list)
    native: Any = None
    longest: int = 0  # the most tokens that it has been asked to hold

    def clear(self) -> None:
        self.tokens, self.layers, self.native = [], [], None

    def copy_from(self, other: "Cache", length: int) -> None:
        self.layers = [[part[:, :length].clone() for part in layer] for layer in other.layers]
        self.tokens = other.tokens[:length]  # last, as the copy may run out of memory


Work = list[tuple[Cache, list[int]]]  # each cache, and the new tokens to read after it


def as_input(model: Any, values: list[int]) -> torch.Tensor:
    """A batch of one, where the model takes its input. Offloaded weights are on no device."""
    device = model.get_input_embeddings().weight.device
    return torch.tensor([values], device="cpu" if device.type == "meta" else device)


def is_out_of_memory(error: Exception) -> bool:
    """Only CUDA has a class for it. The words are those of MPS and of the CPU."""
    said = any(words in str(error) for words in ("out of memory", "can't allocate memory"))
    return isinstance(error, torch.OutOfMemoryError) or said


def rope_switch(model: Any) -> int | None:
    """The length past which LongRoPE encodes every position anew, so that cached keys are stale."""
    rope = getattr(model.config.get_text_config(), "rope_parameters", None) or {}
    return rope["original_max_position_embeddings"] if rope.get("rope_type") == "longrope" else None


def packed_pass(model: Any, work: Work) -> torch.Tensor:
    """Read each list of new tokens after its cache, and give the logits that follow each.

    All go through the model as one row with no padding. Only attention tells them apart.
    """
    tokens = [token for _, new in work for token in new]
    positions = [len(cache.tokens) + at for cache, new in work for at in range(len(new))]
    config = model.config.get_text_config()
    usual = config._attn_implementation
    config._attn_implementation = ATTENTION
    try:
        logits: torch.Tensor = model(
            input_ids=as_input(model, tokens),
            position_ids=as_input(model, positions),
            use_cache=False,
            logits_to_keep=last_positions(work),
            packing=_Packing(work),
        ).logits
    finally:
        config._attn_implementation = usual
    for cache, new in work:
        cache.tokens += new
    return logits[0]


def last_positions(work: Work) -> list[int]:
    """Where each conversation ends in a packed row. Unlike a tensor, a list indexes any device."""
    return [end - 1 for end in accumulate(len(new) for _, new in work)]


def native_pass(model: Any, work: Work) -> torch.Tensor:
    """The same, one conversation at a time, with the model's own cache."""
    rows, switch = [], rope_switch(model)
    for cache, new in work:
        tokens = cache.tokens + new
        if switch and len(cache.tokens) <= switch < len(tokens):
            cache.clear()
        inputs = as_input(model, tokens[len(cache.tokens) :])
        output = model(input_ids=inputs, cache=cache.native, use_cache=True, logits_to_keep=1)
        cache.tokens, cache.native = tokens, output.cache
        rows.append(output.logits[0, -1])
    return torch.stack(rows)


def whole_pass(model: Any, work: Work) -> torch.Tensor:
    """The same, with no cache: each conversation is read from its start."""
    rows = []
    only_last = {"logits_to_keep": 1} if model._supports_logits_to_keep() else {}
    for cache, new in work:
        inputs = as_input(model, cache.tokens + new)
        rows.append(model(input_ids=inputs, use_cache=False, **only_last).logits[0, -1])
        cache.tokens += new
    return torch.stack(rows)


class _Packing:
    """Attention for one packed pass. The layers call it in order."""

    def __init__(self, work: Work) -> None:
        self._work = work
        self._layer = 0
        self._masks: dict[tuple[object, ...], torch.Tensor] = {}

    def attend(
        self,
        query: torch.Tensor,
        key: torch.Tensor,
        value: torch.Tensor,
        scale: float | None,
        window: int | None,
    ) -> torch.Tensor:
        lengths = [len(new) for _, new in self._work]
        split = (tensor[0].split(lengths, dim=1) for tensor in (query, key, value))
        outputs = []
        for (cache, _), queries, *new in zip(self._work, *split, strict=True):
            keys, values = self._store(cache, new)
            heads, count, size = queries.shape
            start = max(len(cache.tokens) - window + 1, 0) if window else 0
            # Query heads that share a key head become further rows, so no key is copied.
            groups = heads // keys.shape[0]
            output = scaled_dot_product_attention(
                queries.reshape(1, -1, groups * count, size),
                keys[None, :, start:],
                values[None, :, start:],
                attn_mask=self._mask(queries, keys.shape[1] - start, groups, window),
                scale=scale,
            )
            outputs.append(output.reshape(heads, count, -1))
        self._layer += 1
        return torch.cat(outputs, dim=1).transpose(0, 1)[None].contiguous()

    def _store(self, cache: Cache, new: list[torch.Tensor]) -> list[torch.Tensor]:
        """Append this layer's new keys and values, and give all of them."""
        past = len(cache.tokens)
        end = past + new[0].shape[1]
        if self._layer == len(cache.layers):
            cache.layers.append([part[:, :0] for part in new])
        stored = cache.layers[self._layer]
        for index, part in enumerate(new):
            if stored[index].shape[1] < end:
                larger = part.new_empty(part.shape[0], end + GROWTH, part.shape[2])
                larger[:, :past] = stored[index][:, :past]
                stored[index] = larger
            stored[index][:, past:end] = part
        return [part[:, :end] for part in stored]

    def _mask(
        self, queries: torch.Tensor, keys: int, groups: int, window: int | None
    ) -> torch.Tensor | None:
        count = queries.shape[1]
        if count == 1:
            return None
        shape = (count, keys, groups, window, queries.device)
        if shape not in self._masks:
            positions = torch.arange(keys, device=queries.device)
            distance = positions[-count:, None] - positions
            hidden = (distance < 0) | (distance >= (window or keys))
            mask = queries.new_zeros(count, keys).masked_fill_(hidden, -torch.inf)
            self._masks[shape] = mask.repeat(groups, 1)
        return self._masks[shape]


def _attention(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    *,
    packing: _Packing,
    scaling: float | None = None,
    sliding_window: int | None = None,
    **others: Any,
) -> tuple[torch.Tensor, None]:
    extras = [attention_mask, *map(others.get, ("softcap", "s_aux", "position_bias"))]
    if any(extra is not None for extra in extras):
        raise NotImplementedError(f"hf: cannot batch the attention of {type(module).__name__}")
    return packing.attend(query, key, value, scaling, sliding_window), None


AttentionInterface.register(ATTENTION, _attention)
