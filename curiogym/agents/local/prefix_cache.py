"""Episodes of a study start alike, so what the model made of recent first prompts is kept."""

from collections import OrderedDict

import torch

from curiogym.agents.local.passes import Cache, shared_length

WORTH_SHARING = 24  # tokens
MAX_CACHES = 64
MAX_NUMBERS = 50_000_000  # in the distributions that are kept


class PrefixCache:
    """The caches of first prompts, to copy from, and the distributions that followed them.

    The caches hold at most `room` tokens. What has gone unused for longest is dropped first.
    """

    def __init__(self, room: int) -> None:
        self._room = room
        self._caches: list[Cache] = []
        self._next_token: OrderedDict[tuple[int, ...], torch.Tensor] = OrderedDict()

    @property
    def tokens(self) -> int:
        return sum(len(cache.tokens) for cache in self._caches)

    def distribution(self, prompt: list[int]) -> torch.Tensor | None:
        """What followed this very prompt, if it is remembered."""
        if (key := tuple(prompt)) in self._next_token:
            self._next_token.move_to_end(key)
        return self._next_token.get(key)

    def nearest(self, prompt: list[int]) -> tuple[Cache, int]:
        """The cache with most of a prompt, and how much. The last token is left to be read."""
        found = ((cache, shared_length(cache.tokens, prompt[:-1])) for cache in self._caches)
        cache, length = max(found, key=lambda pair: pair[1], default=(Cache(), 0))
        if length:
            self._caches.remove(cache)
            self._caches.append(cache)
        return cache, length

    def remember(self, cache: Cache, distribution: torch.Tensor) -> None:
        """Keep a first prompt that `cache` has just read."""
        self._next_token[tuple(cache.tokens)] = distribution.clone()
        if len(self._next_token) * len(distribution) > MAX_NUMBERS:
            self._next_token.popitem(last=False)
        if self.nearest(cache.tokens)[1] < len(cache.tokens) - WORTH_SHARING:
            self._caches.append(Cache())
            self._caches[-1].copy_from(cache, len(cache.tokens))
            while len(self._caches) > MAX_CACHES or self.tokens > self._room:
                del self._caches[0]
