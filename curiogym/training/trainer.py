"""A `GRPOTrainer` that reads what episodes have in common only once.

The episodes of a step share their instructions, and those of a group share every turn up to
their first different reply. Laid out as a tree, they take far fewer tokens for the same gradient.
"""

from contextlib import nullcontext
from typing import Any, NamedTuple

import torch
from trl import GRPOTrainer
from trl.models.utils import disable_gradient_checkpointing

from curiogym.agents.local.probe import is_batched

MAX_NODES = 4096  # attention over the tree grows with the square of this
SMALL = 2048  # nodes whose activations a CPU does better to keep than to compute again
MAX_SCORED = 1024  # each takes a row as long as the vocabulary


class Tree(NamedTuple):
    """Token sequences with their common starts merged. `nodes` maps each back into the tree."""

    tokens: list[int]
    parents: list[int]
    nodes: list[list[int]]


def merge(sequences: list[list[int]], present: list[list[int]]) -> Tree:
    """Padding, where `present` is 0, takes no node."""
    tree = Tree([], [], [])
    children: dict[tuple[int, int], int] = {}
    for sequence, mask in zip(sequences, present, strict=True):
        node, path = -1, []
        for token, is_present in zip(sequence, mask, strict=True):
            if is_present:
                parent, node = node, children.setdefault((node, token), len(children))
                if node == len(tree.tokens):
                    tree.tokens.append(token)
                    tree.parents.append(parent)
            path.append(node)
        tree.nodes.append(path)
    return tree


class TreeTrainer(GRPOTrainer):  # type: ignore[misc]
    """Any batch or model that does not suit a tree is left to TRL."""

    _sampled: torch.Tensor | None = None

    def _compute_loss(self, model: Any, inputs: dict[str, Any]) -> Any:
        if "tool_mask" in inputs and self._takes_any_mask():
            self._sampled = (inputs["completion_mask"] * inputs["tool_mask"]).bool()
        try:
            return super()._compute_loss(model, inputs)
        finally:
            self._sampled = None

    def _takes_any_mask(self) -> bool:
        config = self.model.config.get_text_config()
        return (
            is_batched(self.model)
            and config._attn_implementation == "sdpa"
            and not getattr(config, "sliding_window", None)
            and not self.aux_loss_enabled
        )

    def _get_per_token_logps_and_entropies(
        self,
        model: Any,
        ids: torch.Tensor,
        present: torch.Tensor,
        keep: int,
        *more: Any,
        **options: Any,
    ) -> Any:
        sampled = self._sampled
        suits = sampled is not None and int(sampled.sum()) <= MAX_SCORED
        tree = merge(ids.tolist(), present.tolist()) if suits else None
        if sampled is None or tree is None or len(tree.tokens) > MAX_NODES:
            return super()._get_per_token_logps_and_entropies(
                model, ids, present, keep, *more, **options
            )

        sees = torch.eye(len(tree.tokens), dtype=torch.bool)
        for node, parent in enumerate(tree.parents):
            if parent >= 0:
                sees[node] |= sees[parent]
        before = torch.tensor(tree.nodes, device=ids.device)[:, -keep - 1 : -1][sampled]
        keeps = ids.device.type == "cpu" and len(tree.tokens) <= SMALL
        settings = self.args.gradient_checkpointing_kwargs
        with disable_gradient_checkpointing(self.model, settings) if keeps else nullcontext():
            logits = model(
                input_ids=torch.tensor([tree.tokens], device=ids.device),
                position_ids=(sees.sum(dim=1) - 1)[None].to(ids.device),
                attention_mask=sees[None, None].to(ids.device),
                logits_to_keep=before,
                use_cache=False,
            ).logits[0]
        log_probabilities = (logits.float() / self.temperature).log_softmax(dim=-1)
        chosen = log_probabilities.gather(1, ids[:, -keep:][sampled][:, None])[:, 0]
        entropy = -(log_probabilities.exp() * log_probabilities).sum(dim=-1)
        blank = chosen.new_zeros(sampled.shape)
        return blank.masked_scatter(sampled, chosen), blank.masked_scatter(sampled, entropy), None
