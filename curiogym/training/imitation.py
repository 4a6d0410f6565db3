"""Distillation's two losses: imitating the best moves, and telling twins apart by theirs."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch

from curiogym.agents.local.sampling import label_log_probabilities
from curiogym.training.lessons import Lesson
from curiogym.training.tree import Query


class Losses(NamedTuple):
    """For each episode. `flawless` is the model's chance of making only best moves in it."""

    cross_entropy: torch.Tensor
    contrast: torch.Tensor
    flawless: torch.Tensor


def differ(one: Lesson, other: Lesson) -> bool:
    """Whether two turns offer the same moves, and no move is best in both."""
    return set(one.moves) == set(other.moves) and not set(one.best) & set(other.best)


def losses(
    episodes: Sequence[Sequence[Lesson]],
    score: Callable[[list[Query]], torch.Tensor],
    in_pairs: bool,
) -> Losses:
    """`score` gives each scored token's log-probability. `in_pairs`, 2k and 2k + 1 are twins."""
    queries = [query for own in episodes for lesson in own for query in lesson.queries.values()]
    replies = iter(score(queries).split([len(query.scored) for query in queries]))
    policies = [
        [_policy(lesson, [next(replies).sum() for _ in lesson.queries]) for lesson in own]
        for own in episodes
    ]
    best = [
        [_of(policy, lesson.best) for policy, lesson in zip(*own, strict=True)]
        for own in zip(policies, episodes, strict=True)
    ]
    cross_entropy = torch.stack([-torch.stack([*map(torch.mean, own)]).sum() for own in best])
    flawless = [torch.stack([turn.logsumexp(0) for turn in own]).sum() for own in best]
    contrast = torch.zeros_like(cross_entropy)
    for first in range(0, len(episodes) * in_pairs, 2):
        one, other = episodes[first][0], episodes[first + 1][0]
        if differ(one, other):
            # The log odds ratio. A taste for some move, which both twins share, cancels in it.
            mine, theirs = (
                _of(own[0], one.best).logsumexp(0) - _of(own[0], other.best).logsumexp(0)
                for own in policies[first : first + 2]
            )
            contrast[first : first + 2] = torch.nn.functional.softplus(theirs - mine)
    return Losses(cross_entropy, contrast, torch.stack(flawless).detach().exp())


def _policy(lesson: Lesson, replies: list[torch.Tensor]) -> dict[str, torch.Tensor]:
    """Each reply's log-probability. A label is scored as it is drawn, among the labels."""
    scores = torch.stack(replies)
    if lesson.is_among_labels:
        paths = [[token for _, token in query.scored] for query in lesson.queries.values()]
        scores = label_log_probabilities(paths, scores).log_softmax(0)
    return dict(zip(lesson.queries, scores, strict=True))


def _of(policy: dict[str, torch.Tensor], moves: Sequence[str]) -> torch.Tensor:
    return torch.stack([policy[move] for move in moves])
