"""Keeping the KV caches of the episodes in flight within a budget."""

import asyncio
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch

from curiogym.agents.local.passes import GROWTH, Cache

GIGABYTE = 10**9
DEFAULT_GIGABYTES = 4  # off a CUDA device; on one, half of the memory that is free


class CacheBudget:
    """Episodes get room in the order in which they began. The oldest always does.

    One that no longer fits loses its caches and waits. It reads its tokens again later, so the
    budget changes the speed and not the results.
    """

    def __init__(self, model: Any, gigabytes: float | None) -> None:
        layers = model.config.get_text_config().per_layer_config
        self.bytes_a_token = 2 * sum(map(_key_width, layers)) * model.dtype.itemsize
        budget = gigabytes * GIGABYTE if gigabytes else _default_bytes(model)
        self.tokens = int(budget / self.bytes_a_token)
        # Both seats of an episode are in one task, and get room together or they could deadlock.
        self._episodes: dict[object, list[Cache]] = {}

    @contextmanager
    def cache(self) -> Iterator[Cache]:
        episode, cache = asyncio.current_task(), Cache()
        self._episodes.setdefault(episode, []).append(cache)
        try:
            yield cache
        finally:
            cache.clear()
            self._episodes[episode].remove(cache)
            if not self._episodes[episode]:
                del self._episodes[episode]

    def make_room(self, wanted: Mapping[Cache, int], reserved: int) -> set[Cache]:
        """The caches that must wait, now emptied. `wanted` has the lengths about to be reached."""
        room, waiting = self.tokens - reserved, set()
        for age, caches in enumerate(self._episodes.values()):
            for cache in caches:
                cache.longest = max(cache.longest, wanted.get(cache, 0))
                room -= cache.longest + GROWTH
            if room < 0 and age:
                waiting.update(caches)
        for cache in waiting:
            cache.clear()
        return waiting


def _key_width(layer: Any) -> int:
    """How many numbers a token's keys take in a layer with this config."""
    heads = getattr(layer, "num_attention_heads", 1)
    size = getattr(layer, "head_dim", None) or layer.hidden_size // heads
    return int((getattr(layer, "num_key_value_heads", None) or heads) * size)


def _default_bytes(model: Any) -> float:
    """Each GPU caches its own layers, so the fullest one sets the budget."""
    gpus = {weights.device for weights in model.parameters() if weights.device.type == "cuda"}
    if not gpus:
        return DEFAULT_GIGABYTES * GIGABYTE
    return len(gpus) * min(torch.cuda.mem_get_info(gpu)[0] for gpu in gpus) / 2
