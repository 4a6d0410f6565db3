"""Forward passes that extend several conversations at once, each from its own KV cache."""

from dataclasses import dataclass, field
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

ATTENTION = "curiogym_packed"
GROWTH = 128  # tokens by which a cache grows at a time


def shared_length(first: list[int], second: list[int]) -> int:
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
        self.tokens = other.tokens[:length]
        self.layers = [[part[:, :length].clone() for part in layer] for layer in other.layers]


def can_pack(model: Any) -> bool:
    """Whether tokens meet only in plain causal attention, so that sequences can share a row."""
    config = model.config.get_text_config()
    layer_types = set(getattr(config, "layer_types", None) or ())
    rope = str(getattr(config, "rope_parameters", ""))
    return bool(
        model._supports_attention_backend
        and model._supports_sdpa
        and layer_types <= {"full_attention", "sliding_attention"}
        # These rescale every position by the longest one in the pass.
        and not any(f"'{kind}'" in rope for kind in ("dynamic", "longrope"))
    )


def packed_pass(model: Any, work: list[tuple[Cache, list[int]]]) -> torch.Tensor:
    """Read each list of new tokens after its cache, and give the logits that follow each.

    All go through the model as one row with no padding. Only attention tells them apart.
    """
    tokens = [token for _, new in work for token in new]
    positions = [len(cache.tokens) + at for cache, new in work for at in range(len(new))]
    ends = torch.tensor([len(new) for _, new in work], device=model.device).cumsum(0) - 1
    usual = model.config._attn_implementation
    model.config._attn_implementation = ATTENTION
    try:
        logits: torch.Tensor = model(
            input_ids=torch.tensor([tokens], device=model.device),
            position_ids=torch.tensor([positions], device=model.device),
            use_cache=False,
            logits_to_keep=ends,
            packing=_Packing(work),
        ).logits
    finally:
        model.config._attn_implementation = usual
    for cache, new in work:
        cache.tokens += new
    return logits[0]


def native_pass(model: Any, work: list[tuple[Cache, list[int]]]) -> torch.Tensor:
    """The same for any other model: one conversation at a time, with the model's own cache."""
    rows = []
    for cache, new in work:
        inputs = torch.tensor([new], device=model.device)
        output = model(input_ids=inputs, cache=cache.native, use_cache=True, logits_to_keep=1)
        cache.native = output.cache
        cache.tokens += new
        rows.append(output.logits[0, -1])
    return torch.stack(rows)


class _Packing:
    """Attention for one packed pass. The layers call it in order."""

    def __init__(self, work: list[tuple[Cache, list[int]]]) -> None:
        self._work = work
        self._layer = 0
        self._masks: dict[tuple[int, int, int, int | None], torch.Tensor] = {}

    def attend(
        self,
        query: torch.Tensor,
        key: torch.Tensor,
        value: torch.Tensor,
        scale: float | None,
        window: int | None,
    ) -> torch.Tensor:
        lengths = [len(new) for _, new in self._work]
        split = (each[0].split(lengths, dim=1) for each in (query, key, value))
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
        shape = (count, keys, groups, window)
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
