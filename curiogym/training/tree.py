"""Scoring tokens in many sequences, while reading what they have in common only once.

The episodes of a group share every turn up to their first different reply, and the labels of a
question share all that comes before them. Laid out as a tree, they take far fewer tokens for the
same gradient.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch

MAX_NODES = 1024  # attention over a tree grows with the square of its size, so several are made
MAX_SCORED = 1024  # each takes a row as long as the vocabulary


class Query(NamedTuple):
    """Some tokens to score, each as the one after so many of `context`."""

    context: list[int]
    scored: list[tuple[int, int]]  # how many, and the token


class Scores(NamedTuple):
    """For each scored token: its log-probability at temperature 1; and at the temperature of
    sampling, with the entropy there. `aux_loss` is that of a mixture of experts, if asked for."""

    plain: torch.Tensor
    tempered: torch.Tensor
    entropy: torch.Tensor
    aux_loss: torch.Tensor


@dataclass
class Tree:
    """Token sequences with their common starts merged. `slots` numbers what is scored in it."""

    tokens: list[int] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    depths: list[int] = field(default_factory=list)
    slots: list[int] = field(default_factory=list)
    scored: list[tuple[int, int]] = field(default_factory=list)  # a node, and the token after it
    rows: dict[int, int] = field(default_factory=dict)  # of the logits, by node
    _path: list[int] = field(default_factory=list)  # the nodes of the last sequence

    @property
    def is_chain(self) -> bool:
        return len(self._path) == len(self.tokens)

    def shared(self, context: list[int]) -> int:
        """Sequences come in sorted order, so the last has as much in common as any."""
        pairs = enumerate(zip(self._path, context, strict=False))
        fewest = min(len(self._path), len(context))
        return next((at for at, (node, token) in pairs if self.tokens[node] != token), fewest)

    def add(self, query: Query, shared: int, first_slot: int) -> None:
        del self._path[shared:]
        for token in query.context[len(self._path) :]:
            self.parents.append(self._path[-1] if self._path else -1)
            self.depths.append(len(self._path))
            self._path.append(len(self.tokens))
            self.tokens.append(token)
        for slot, (length, token) in enumerate(query.scored, first_slot):
            self.slots.append(slot)
            self.scored.append(
                (self.rows.setdefault(self._path[length - 1], len(self.rows)), token)
            )

    def mask(self) -> torch.Tensor:
        """Which nodes each may attend to: itself and its ancestors."""
        sees = torch.eye(len(self.tokens), dtype=torch.bool)
        for node, parent in enumerate(self.parents):
            if parent >= 0:
                sees[node] |= sees[parent]
        return sees


def grow(queries: Sequence[Query], longest_branching: float) -> Iterator[Tree]:
    """Trees of bounded size. A context over `longest_branching` is in one with no branches."""
    slots = [0]
    for query in queries:
        slots.append(slots[-1] + len(query.scored))
    tree, deepest = Tree(), 0
    for index in sorted(range(len(queries)), key=lambda index: queries[index].context):
        query, length = queries[index], len(queries[index].context)
        shared = tree.shared(query.context)
        grown, deepest = len(tree.tokens) + length - shared, max(deepest, length)
        # A context that is long by itself still takes short branches, such as its labels.
        fits = grown <= max(MAX_NODES, 1.5 * deepest) and deepest <= longest_branching
        has_room = len(tree.rows) + len(query.scored) <= MAX_SCORED or grown == len(tree.tokens)
        if tree.tokens and not ((fits or shared == len(tree.tokens)) and has_room):
            yield tree
            tree, deepest, shared = Tree(), length, 0
        tree.add(query, shared, slots[index])
    yield tree


def read(model: Any, tree: Tree, temperature: float, wants_aux_loss: bool, base: Any) -> Scores:
    """The scores in one tree. `base` is `model` without any distributed wrapper."""
    device = base.device
    inputs: dict[str, Any] = {"input_ids": torch.tensor([tree.tokens], device=device)}
    if not tree.is_chain:
        inputs["position_ids"] = torch.tensor([tree.depths], device=device)
        inputs["attention_mask"] = tree.mask()[None, None].to(device)
    if wants_aux_loss:
        inputs["output_router_logits"] = True
    nodes = torch.tensor(list(tree.rows), device=device)
    if keeps := base._supports_logits_to_keep():
        inputs["logits_to_keep"] = nodes
    output = model(**inputs, use_cache=False)
    logits = (output.logits[0] if keeps else output.logits[0, nodes]).float()
    rows, tokens = torch.tensor(tree.scored, device=device).T
    tempered = (logits / temperature).log_softmax(dim=-1)
    return Scores(
        logits[rows, tokens] - logits.logsumexp(dim=-1)[rows],
        tempered[rows, tokens],
        -(tempered.exp() * tempered).sum(dim=-1)[rows],
        output.aux_loss.reshape(1) if wants_aux_loss else logits.new_zeros(1),
    )
