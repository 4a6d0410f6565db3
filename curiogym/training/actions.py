"""What the model did in a trajectory, as the actions that GRPO scores.

An action is one sampled token or, in choice mode, one label among those on offer, or one token of
a listed call among those that could come there.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch

from curiogym.agents.local.conversation import Choice, Segment
from curiogym.agents.local.sampling import label_log_probabilities
from curiogym.training.rollouts import Trajectory
from curiogym.training.tree import Query, Scores


class Action(NamedTuple):
    segment: Segment
    position: int
    reply: int  # from 0
    choice: Choice | None


class ActionScores(NamedTuple):
    """A row for each trajectory, padded with 0. `labels` has, for each choice, the mean
    log-probability of its labels within the whole vocabulary."""

    log_probabilities: torch.Tensor
    entropies: torch.Tensor
    labels: torch.Tensor


def actions_of(trajectory: Trajectory) -> Iterator[Action]:
    for segment in trajectory.segments:
        next_free = 0
        for position, reply in enumerate(segment.sampled):
            if reply and position >= next_free:
                choice = segment.choices.get(position)
                yield Action(segment, position, reply - 1, choice)
                next_free = position + (len(choice.paths[choice.drawn]) if choice else 1)


def queries_for(actions: Sequence[Action]) -> list[Query]:
    """The tokens to score, in the order in which `scores_of` takes them."""
    queries: list[Query] = []
    for segment, position, _, choice in actions:
        for path in choice.paths if choice else ():
            context = segment.tokens[:position] + path[:-1]
            queries.append(Query(context, list(enumerate(path, position))))
        if choice is None:  # tokens in a row share one query, or a long reply would cost its square
            if not (queries and queries[-1].context is segment.tokens):
                queries.append(Query(segment.tokens, []))
            queries[-1].scored.append((position, segment.tokens[position]))
    return queries


def scores_of(rows: Sequence[Sequence[Action]], scores: Scores, temperature: float) -> ActionScores:
    """A label is scored as it was drawn: by its share of the labels' probability."""
    slot, labels, padded = 0, [scores.plain[:0]], []
    for actions in rows:
        own = []
        for action in actions:
            if action.choice is None:
                own.append(torch.stack([scores.tempered[slot], scores.entropy[slot]]))
                slot += 1
                continue
            lengths = [len(path) for path in action.choice.paths]
            paths = scores.plain[slot : (slot := slot + sum(lengths))].split(lengths)
            offered = label_log_probabilities(
                action.choice.paths, torch.stack([*map(torch.sum, paths)])
            )
            policy = (offered / temperature).log_softmax(dim=0)
            own.append(torch.stack([policy[action.choice.drawn], -(policy.exp() * policy).sum()]))
            labels.append(offered.mean().reshape(1))
        padded.append(torch.stack(own))
    both = torch.nn.utils.rnn.pad_sequence(padded, batch_first=True)
    return ActionScores(both[..., 0], both[..., 1], torch.cat(labels))
