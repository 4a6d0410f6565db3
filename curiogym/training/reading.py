"""Reading trees of tokens with a trainer's model, in as little time and memory as it allows."""

import logging
import math
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

import torch
from torch.utils.checkpoint import checkpoint
from trl.models.utils import disable_gradient_checkpointing

from curiogym.agents.local.probe import is_batched
from curiogym.training.tree import MAX_NODES, MAX_SCORED, Query, Scores, grow, read

# Nats by which a tree may differ from a plain reading, on average, through rounding alone.
TOLERANCE_32_BITS, TOLERANCE_16_BITS = 2e-3, 0.15


class TreeReader:
    """Its first reading also checks that this model reads a tree as it does a plain sequence."""

    def __init__(self, trainer: Any, temperature: float = 1, wants_aux_loss: bool = False) -> None:
        self._trainer, self._wants_aux_loss = trainer, wants_aux_loss
        self._one = partial(read, temperature=temperature, wants_aux_loss=wants_aux_loss)
        self._reach: float | None = None

    def scores(self, model: Any, queries: Sequence[Query]) -> Scores:
        if self._reach is None:
            self._reach = self.checked_reach(max((query.context for query in queries), key=len))
        return self._read(model, queries, self._reach)

    def checked_reach(self, tokens: list[int]) -> float:
        """The longest context that may branch: none, unless a tree gives the plain scores."""
        model = self._trainer.model
        config = model.config.get_text_config()
        if not is_batched(model) or config._attn_implementation != "sdpa" or self._wants_aux_loss:
            return 0
        reach = getattr(config, "sliding_window", None) or math.inf
        whole = tokens[: int(min(reach, MAX_NODES // 2))]
        half = len(whole) // 2
        contexts = [whole, whole[:half] + whole[half:][::-1], whole[:half] + whole[:-half]]
        queries = [Query(own, list(enumerate(own))[half:]) for own in contexts]
        was_training = model.training
        model.eval()
        with torch.no_grad():
            tree, plain = (self._read(model, queries, own).tempered for own in (reach, 0))
        model.train(was_training)
        in_16_bits = model.dtype.itemsize < 4 or self._trainer.accelerator.mixed_precision != "no"
        error = float((tree - plain).abs().mean())
        if error <= (TOLERANCE_16_BITS if in_16_bits else TOLERANCE_32_BITS):
            return reach
        logging.getLogger(__name__).warning(
            "Reading episodes as a tree is off by %.2g nats for this model, so each is read by "
            "itself. That is exact, and slower.",
            error,
        )
        return 0

    def _read(self, model: Any, queries: Sequence[Query], reach: float) -> Scores:
        base, trees = self._trainer.accelerator.unwrap_model(model), list(grow(queries, reach))
        one = partial(self._one, base=base)
        # A CPU does better to keep few activations than to compute them again.
        keeps = base.device.type == "cpu" and sum(len(tree.tokens) for tree in trees) <= MAX_NODES
        is_wide = sum(len(tree.rows) for tree in trees) > MAX_SCORED
        settings = self._trainer.args.gradient_checkpointing_kwargs
        plainly = keeps or not torch.is_grad_enabled()
        with disable_gradient_checkpointing(base, settings) if plainly else nullcontext():
            # Each process must go through the distributed wrapper equally often: just once.
            found = [one(model, trees[0])]
            for tree in trees[1:]:
                again = is_wide and not plainly
                found.append(
                    checkpoint(one, base, tree, use_reentrant=False) if again else one(base, tree)
                )
        order = torch.tensor([slot for tree in trees for slot in tree.slots]).argsort()
        *scores, aux_loss = (torch.cat(parts) for parts in zip(*found, strict=True))
        plain, tempered, entropy = (values[order.to(base.device)] for values in scores)
        return Scores(plain, tempered, entropy, aux_loss)
