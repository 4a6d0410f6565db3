"""One loaded model, serving all the episodes in flight in shared forward passes."""

import asyncio
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import torch

from curiogym.agents.local.cache_budget import CacheBudget
from curiogym.agents.local.passes import (
    Cache,
    Work,
    is_out_of_memory,
    native_pass,
    packed_pass,
    shared_length,
    whole_pass,
)
from curiogym.agents.local.prefix_cache import WORTH_SHARING, PrefixCache
from curiogym.agents.local.probe import ForwardPath, forward_path
from curiogym.agents.local.thinking import Block, unprompted_block
from curiogym.agents.threads import DaemonThreads
from curiogym.errors import EpisodeError, RunStoppedError

TOKENS_PER_PASS = 1024
PROBE_TRIES = 3
MEMORY_ADVICE = "free some, use a smaller `dtype`, or spread the model with `device_map: auto`"


@dataclass(eq=False)
class _Request:
    cache: Cache
    tokens: list[int]
    result: asyncio.Future[torch.Tensor]
    opening: bool

    @cached_property
    def key(self) -> int:
        return hash(tuple(self.tokens))


class Engine:
    """Gives next-token log-probabilities, and batches whoever is waiting for them.

    Use it with `async with`, and change no weights meanwhile: caches would be stale. It leaves
    the model as it found it, so it can wrap one that is being trained.
    """

    def __init__(
        self, model: Any, tokenizer: Any, cache_gb: float | None = None, timeout: float = 600
    ) -> None:
        """`timeout` is the longest that one forward pass may take, in seconds."""
        self._timeout = timeout
        self.model = model
        self.tokenizer = tokenizer
        config = model.config.get_text_config()
        self.context: int | None = getattr(config, "max_position_embeddings", None)
        self.path, self.unprompted_block = self._probe()
        self.packs = self.path is ForwardPath.BATCHED
        self.memory = CacheBudget(model, cache_gb)
        self._full_budget = self.memory.tokens
        self._set_limits(TOKENS_PER_PASS, self._full_budget)
        self._waiting: list[_Request] = []
        self._held_back: set[Cache] = set()
        self._wanted = asyncio.Event()

    def _probe(self) -> tuple[ForwardPath, Block | None]:
        """Both are settled before any pass is served, since a packed pass alters the config."""
        for _ in range(PROBE_TRIES):
            try:
                with self.evaluating():
                    path = forward_path(self.model, self.tokenizer)
                    return path, unprompted_block(self.model, self.tokenizer)
            except Exception as error:
                if not is_out_of_memory(error):
                    raise RunStoppedError(f"the model failed: {error}") from error
        raise RunStoppedError(f"the model runs out of memory on a short sample; {MEMORY_ADVICE}")

    def _set_limits(self, tokens_per_pass: int, budget: int) -> None:
        self._tokens_per_pass, self.memory.tokens = tokens_per_pass, budget
        self._prefixes = PrefixCache(budget // 4)

    @contextmanager
    def evaluating(self) -> Iterator[None]:
        """No dropout meanwhile."""
        training = [module for module in self.model.modules() if module.training]
        self.model.eval()
        try:
            yield
        finally:
            for module in training:
                module.training = True

    async def __aenter__(self) -> Self:
        self._restore = ExitStack()
        self._restore.enter_context(self.evaluating())
        self._thread = DaemonThreads()
        self._passes: list[Future[torch.Tensor | None]] = []  # the latest, unless it has hung
        self._server = asyncio.create_task(self._serve())
        return self

    async def __aexit__(self, *error: object) -> None:
        self._server.cancel()
        await asyncio.gather(self._server, return_exceptions=True)
        wait(self._passes, self._timeout)
        self._thread.shutdown()
        self._prefixes = PrefixCache(0)
        self._restore.close()

    @contextmanager
    def cache(self) -> Iterator[Cache]:
        """A cache for one conversation, within the memory budget."""
        try:
            with self.memory.cache() as cache:
                yield cache
        finally:
            self._wanted.set()  # another episode may have been waiting for its room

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
        result: asyncio.Future[torch.Tensor] = asyncio.get_running_loop().create_future()
        self._waiting.append(_Request(cache, tokens, result, opening and self.packs))
        self._wanted.set()
        return await result

    async def _serve(self) -> None:
        while True:
            await self._wanted.wait()
            await self._let_others_join()
            self._waiting = [request for request in self._waiting if not request.result.done()]
            try:
                if not (batch := self._next_batch()):
                    self._wanted.clear()
                elif (rows := await self._pass([(r.cache, new) for r, new in batch])) is None:
                    self._use_less_memory([request for request, _ in batch])
                else:
                    for (request, _), row in zip(batch, rows, strict=True):
                        self._finish(request, row)
                    self._share({r.key: (r, row) for (r, _), row in zip(batch, rows, strict=True)})
            except Exception as error:
                for request in self._waiting:
                    if not request.result.done():
                        request.result.set_exception(RunStoppedError(f"the model failed: {error}"))

    def _use_less_memory(self, failed: list[_Request]) -> None:
        """Halve the pass and the caches, down to one token of one episode. Then that one fails."""
        if self._tokens_per_pass > 1:
            half = self._tokens_per_pass // 2
            self._set_limits(half, self.memory.tokens // 2 if half > 1 else 0)
            return
        self._set_limits(TOKENS_PER_PASS, self._full_budget)
        (request,) = failed
        if not request.result.done():
            reason = f"a conversation of {len(request.tokens):,} tokens runs out of memory"
            request.result.set_exception(EpisodeError(f"{reason}, even alone; {MEMORY_ADVICE}"))

    async def _pass(self, work: Work) -> torch.Tensor | None:
        self._passes = [self._thread.submit(self._forward, work)]
        try:
            return await asyncio.wait_for(asyncio.wrap_future(self._passes[0]), self._timeout)
        except TimeoutError:
            self._passes = []
            raise TimeoutError(f"a pass took over its `timeout` of {self._timeout:g} s") from None

    async def _let_others_join(self) -> None:
        """Episodes that have just been answered need a few turns of the loop to ask again."""
        quiet = 0
        while quiet < 4:
            waiting = len(self._waiting)
            await asyncio.sleep(0)
            quiet = quiet + 1 if len(self._waiting) == waiting else 0

    def _next_batch(self) -> list[tuple[_Request, list[int]]]:
        batch: list[tuple[_Request, list[int]]] = []
        room, taken = self._tokens_per_pass, set[int]()
        lengths = {request.cache: len(request.tokens) for request in self._waiting}
        self._held_back = self.memory.make_room(lengths, self._prefixes.tokens)
        for request in self._waiting:
            if room == 0 or (batch and not self.packs):
                break
            if request.cache in self._held_back or request.key in taken:
                continue
            if request.opening and not request.cache.tokens and not self._open(request, batch):
                continue
            start = len(request.cache.tokens)
            end = None if self.path is ForwardPath.NO_CACHE else start + room
            batch.append((request, request.tokens[start:end]))
            room -= len(batch[-1][1])
            taken.add(request.key)
        return batch

    def _open(self, request: _Request, batch: list[tuple[_Request, list[int]]]) -> bool:
        """Start a first prompt from what is known of it, and say if it should be read now."""
        if (known := self._prefixes.distribution(request.tokens)) is not None:
            request.result.set_result(known)
            return False
        source, length = self._prefixes.nearest(request.tokens)
        # Wait a pass rather than read what another episode is about to read.
        alike = (shared_length(other.tokens, request.tokens) for other, _ in batch if other.opening)
        if max(alike, default=0) >= min(length + WORTH_SHARING, len(request.tokens)):
            return False
        with suppress(torch.OutOfMemoryError):  # then it is read from its start
            request.cache.copy_from(source, length)
        return True

    def _forward(self, work: Work) -> torch.Tensor | None:
        """Log-probabilities; or `None` if memory ran out, with each cache fit for another try."""
        plain = native_pass if self.path is ForwardPath.OWN_CACHE else whole_pass
        lengths = [len(cache.tokens) for cache, _ in work]
        try:
            with torch.no_grad():
                logits = (packed_pass if self.packs else plain)(self.model, work)
            if not logits.isnan().any():
                return logits.float().log_softmax(dim=-1)
        except RuntimeError as error:
            if not is_out_of_memory(error):
                raise
            for (cache, _), length in zip(work, lengths, strict=True):
                del cache.tokens[length:]
                if not self.packs:  # some layers of its own cache have the new tokens already
                    cache.clear()
            return None
        raise FloatingPointError("its output is not a number; try dtype float32 or bfloat16")

    def _share(self, just_read: dict[int, tuple[_Request, torch.Tensor]]) -> None:
        """The episodes of a group often say the same, and one reading then serves them all."""
        for same in self._waiting if self.packs else ():
            if same.key in just_read and not (same.result.done() or same.cache in self._held_back):
                read, row = just_read[same.key]
                if read.cache.tokens == same.tokens:
                    with suppress(torch.OutOfMemoryError):  # then it reads them for itself
                        if not (read.opening and same.opening):  # the prefix cache has those
                            same.cache.copy_from(read.cache, len(same.tokens))
                        same.result.set_result(row)

    def _finish(self, request: _Request, row: torch.Tensor) -> None:
        if len(request.cache.tokens) < len(request.tokens) or request.result.done():
            return
        request.result.set_result(row)
        if request.opening:
            with suppress(torch.OutOfMemoryError):  # the copy only saves time
                self._prefixes.remember(request.cache, row)
