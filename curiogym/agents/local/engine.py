"""One loaded model, serving all the episodes in flight in shared forward passes."""

import asyncio
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Self

import torch

from curiogym.agents.local.passes import Cache, can_pack, native_pass, packed_pass, shared_length
from curiogym.errors import EpisodeError, RunStoppedError

TOKENS_PER_PASS = 1024
OPENINGS_KEPT = 12
WORTH_SHARING = 24  # tokens


@dataclass(eq=False)
class _Request:
    cache: Cache
    tokens: list[int]
    result: asyncio.Future[torch.Tensor]
    opening: bool


class Engine:
    """Gives next-token log-probabilities, and batches whoever is waiting for them.

    Use it with `async with`, and change no weights meanwhile: caches would be stale. It leaves
    the model as it found it, so it can wrap one that is being trained.
    """

    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model = model
        self.tokenizer = tokenizer
        config = model.config.get_text_config()
        self.context: int | None = getattr(config, "max_position_embeddings", None)
        ends = model.generation_config.eos_token_id
        self.end_tokens = {*(ends if isinstance(ends, list) else [ends]), tokenizer.eos_token_id}
        self.packs = can_pack(model)
        self._waiting: list[_Request] = []
        self._wanted = asyncio.Event()
        # Episodes of a study start alike, so recent first prompts are kept to copy from.
        self._openings: deque[Cache] = deque(maxlen=OPENINGS_KEPT)

    async def __aenter__(self) -> Self:
        self._training = [module for module in self.model.modules() if module.training]
        self.model.eval()
        self._thread = ThreadPoolExecutor(1)
        self._server = asyncio.create_task(self._serve())
        return self

    async def __aexit__(self, *error: object) -> None:
        self._server.cancel()
        await asyncio.gather(self._server, return_exceptions=True)
        self._thread.shutdown()
        self._openings.clear()
        for module in self._training:
            module.training = True

    async def log_probabilities(self, cache: Cache, tokens: list[int]) -> torch.Tensor:
        """The distribution of the token after `tokens`. Only what `cache` lacks is read."""
        if self.context and len(tokens) > self.context:
            raise EpisodeError(
                f"the conversation has outgrown the model's context of {self.context} tokens"
            )
        opening = not cache.tokens
        kept = min(shared_length(cache.tokens, tokens), len(tokens) - 1)
        if kept < len(cache.tokens) and not self.packs:  # not every native cache can rewind
            kept, cache.native = 0, None
        del cache.tokens[kept:]
        result = asyncio.get_running_loop().create_future()
        self._waiting.append(_Request(cache, tokens, result, opening and self.packs))
        self._wanted.set()
        return await result

    async def _serve(self) -> None:
        loop = asyncio.get_running_loop()
        while True:
            await self._wanted.wait()
            await self._let_others_join()
            self._waiting = [request for request in self._waiting if not request.result.done()]
            try:
                if batch := self._next_batch():
                    work = [(request.cache, new) for request, new in batch]
                    rows = await loop.run_in_executor(self._thread, self._forward, work)
                    for (request, _), row in zip(batch, rows, strict=True):
                        self._finish(request, row)
            except Exception as error:
                for request in self._waiting:
                    if not request.result.done():
                        request.result.set_exception(RunStoppedError(f"the model failed: {error}"))
            if not self._waiting:
                self._wanted.clear()

    async def _let_others_join(self) -> None:
        """Episodes that have just been answered need a few turns of the loop to ask again."""
        quiet = 0
        while quiet < 4:
            waiting = len(self._waiting)
            await asyncio.sleep(0)
            quiet = quiet + 1 if len(self._waiting) == waiting else 0

    def _next_batch(self) -> list[tuple[_Request, list[int]]]:
        batch: list[tuple[_Request, list[int]]] = []
        room = TOKENS_PER_PASS
        for request in self._waiting:
            if room == 0:
                break
            if request.opening and not request.cache.tokens:
                source, known = self._best_opening(request.tokens)
                # Wait a pass rather than read what another episode is about to read.
                alike = (shared_length(other.tokens, request.tokens) for other, _ in batch)
                if max(alike, default=0) >= known + WORTH_SHARING:
                    continue
                request.cache.copy_from(source, known)
            start = len(request.cache.tokens)
            batch.append((request, request.tokens[start : start + room]))
            room -= len(batch[-1][1])
        return batch

    def _best_opening(self, tokens: list[int]) -> tuple[Cache, int]:
        found = ((each, shared_length(each.tokens, tokens[:-1])) for each in self._openings)
        return max(found, key=lambda pair: pair[1], default=(Cache(), 0))

    def _forward(self, work: list[tuple[Cache, list[int]]]) -> torch.Tensor:
        with torch.no_grad():
            logits = (packed_pass if self.packs else native_pass)(self.model, work)
        if logits.isnan().any():
            raise FloatingPointError("its output is not a number; try dtype float32 or bfloat16")
        return logits.float().log_softmax(dim=-1)

    def _finish(self, request: _Request, row: torch.Tensor) -> None:
        tokens = request.tokens
        if len(request.cache.tokens) < len(tokens) or request.result.done():
            return
        if request.opening and self._best_opening(tokens)[1] < len(tokens) - WORTH_SHARING:
            self._openings.append(Cache())
            self._openings[-1].copy_from(request.cache, len(tokens))
        request.result.set_result(row)
