"""What a policy is given, and what it gives back."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from curiogym.envs.core.tools import ANSWER, answer_tool
from curiogym.envs.reader import split_reasoning

Message = dict[str, Any]  # in OpenAI's format
FILLER = "Interesting."  # what a player with nothing to say gives as free text
PEOPLE = "people"  # stands where a model's name would, for answers that people gave
MAX_TOKENS = 10**12
# Finish reasons, as servers spell them. Any other means that the reply was interrupted.
COMPLETE = {
    *("", "stop", "eos", "eos_token", "stop_sequence", "end_turn", "completed"),
    *("tool_calls", "tool_use", "function_call", "function_calls"),
}
CUT_OFF = {"length", "max_tokens", "model_length", "model_context_window_exceeded"}
NO_SYSTEM_ROLE = "the system prompt opens the first user message"  # an adaptation


@dataclass(slots=True)
class Turn:
    """One question to a policy.

    Attributes:
        messages: the conversation so far in OpenAI chat format, ending with the question.
        choices: the valid labels in the order listed; empty for free text.
        prefix: words that a reply could open with, so that `prefix + label` is an answer.
        state: what the text says, as a dict. It holds nothing that the text does not.
        rng: the policy's own randomness, seeded for this episode.
        tools: the tools that the question offers, in OpenAI's format. A call to one is the answer.
        study: the study's name.
        task: its number. It can give a hidden fact away, so log it and do not play by it.
        repeat: which repeat of that task this is, in a run. Elsewhere it is `None`.
        or_text: whether the question takes free text in place of a call to one of its `tools`.
    """

    messages: list[Message]
    choices: tuple[str, ...]
    prefix: str
    state: dict[str, Any]
    rng: np.random.Generator
    tools: tuple[dict[str, Any], ...] = ()
    study: str = ""
    task: int = 0
    repeat: int | None = None
    or_text: bool = False

    def tools_with_answer(self) -> list[dict[str, Any]]:
        """What `mode: tools` offers: the study's tools, and the labels as the tool `answer`."""
        if not self.choices or any(tool["function"]["name"] == ANSWER for tool in self.tools):
            return list(self.tools)
        return [*self.tools, answer_tool(self.choices).schema]

    def with_own_messages(self) -> "Turn":
        """The turn for a user's policy, which can then edit its messages and not the record."""
        return replace(
            self, messages=[deepcopy(m) if "tool_calls" in m else dict(m) for m in self.messages]
        )


@dataclass(slots=True)
class Ending:
    """What a policy's method `on_episode_end` is told.

    Attributes:
        text: the study's closing words, which need no reply.
        reward: the episode's total: its payoff, unless the study has `reward: curiosity`.
        messages: the conversation before those words.
    """

    text: str
    reward: float
    messages: list[Message]
    study: str
    task: int
    repeat: int | None


@dataclass(slots=True)
class Reply:
    """A policy's answer, with more than its text.

    Attributes:
        text: what was said. Only this is read, and only this joins the conversation.
        reasoning: private thinking. It is stored, and shown to no one.
        tool_calls: JSON records of the tools used. A call to an offered tool is the answer.
        finish_reason: "length" marks a reply that the token limit cut off. One that is neither
            that nor a normal end, such as "stop", fails the episode.
        usage: token counts, such as `prompt_tokens` and `completion_tokens`.
        label_probabilities: the model's probability of each label, before any temperature.
        served: what really answered: any of `server`, `model`, `fingerprint` and `provider`, or
            more, such as a team's `speaker`.
        adaptations: each way in which the request differed from the turn and the options.
        sent_back: fields that stay with its native call in the conversation, such as the
            `reasoning_content` that some servers need to see again.
    """

    text: str
    reasoning: str = ""
    tool_calls: list[dict[str, Any]] = field(default_factory=list)
    finish_reason: str | None = None
    usage: dict[str, int] = field(default_factory=dict)
    label_probabilities: dict[str, float] = field(default_factory=dict)
    served: dict[str, str] = field(default_factory=dict)
    adaptations: tuple[str, ...] = ()
    sent_back: dict[str, Any] = field(default_factory=dict)

    @property
    def is_complete(self) -> bool:
        return str(self.finish_reason or "").lower() in COMPLETE

    @property
    def is_cut_off(self) -> bool:
        """Whether a limit on tokens ended it."""
        return str(self.finish_reason).lower() in CUT_OFF

    def parted(self) -> "Reply":
        """The same reply, with any reasoning block moved out of its text."""
        said, reasoning = split_reasoning(self.text)
        if said == self.text:
            return self
        joined = "\n\n".join(filter(None, [self.reasoning, reasoning]))
        return replace(self, text=said, reasoning=joined)


Player = Callable[[Turn], str]  # a scripted one
Policy = Callable[[Turn], str | Reply | Awaitable[str | Reply]]


def name_of(policy: object) -> str:
    """What to call a policy that was given as an object."""
    return str(getattr(policy, "__name__", type(policy).__name__))


def as_reply(result: object) -> Reply:
    """What a policy returned, as a `Reply`."""
    reply = result if isinstance(result, Reply) else Reply(result)  # type: ignore[arg-type]
    if not isinstance(reply.text, str):
        raise TypeError(f"a reply is a str, such as 'A' or '5', or a Reply, not {reply.text!r:.80}")
    return reply


def token_counts(usage: Any) -> dict[str, int]:
    """The counts of tokens in a report of usage. Details, and what is no count, are left out."""
    counts = {}
    for name, value in dict(usage or {}).items():
        with suppress(TypeError, ValueError, OverflowError):
            if str(name).endswith("tokens") and 0 <= float(value) < MAX_TOKENS:
                counts[str(name)] = round(float(value))
    # Some servers count thinking only in the total.
    if "prompt_tokens" in counts and (total := counts.pop("total_tokens", 0)):
        generated = total - counts["prompt_tokens"]
        counts["completion_tokens"] = max(counts.get("completion_tokens", 0), generated)
    return counts
