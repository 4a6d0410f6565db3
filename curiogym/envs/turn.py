"""What a policy is given, and what it gives back."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

Message = dict[str, str]


@dataclass(slots=True)
class Turn:
    """One question to a policy.

    Attributes:
        messages: the conversation so far in OpenAI chat format, ending with the question.
        choices: the valid labels in the order listed; empty for free text.
        prefix: words that a reply could open with, so that `prefix + label` is an answer.
        state: what the text says, as a dict. It holds nothing that the text does not.
        rng: the policy's own randomness, seeded for this episode.
    """

    messages: list[Message]
    choices: tuple[str, ...]
    prefix: str
    state: dict[str, Any]
    rng: np.random.Generator


@dataclass(slots=True)
class Reply:
    """A policy's answer, with more than its text.

    Attributes:
        text: what was said. Only this is read, and only this joins the conversation.
        reasoning: private thinking. It is stored, and shown to no one.
        tool_calls: any JSON records of the tools used.
        finish_reason: "length" marks a reply that the token limit cut off.
        usage: token counts, such as `prompt_tokens` and `completion_tokens`.
        label_probabilities: the model's probability of each label, before any temperature.
    """

    text: str
    reasoning: str = ""
    tool_calls: list[dict[str, Any]] = field(default_factory=list)
    finish_reason: str | None = None
    usage: dict[str, int] = field(default_factory=dict)
    label_probabilities: dict[str, float] = field(default_factory=dict)


Policy = Callable[[Turn], str | Reply | Awaitable[str | Reply]]
