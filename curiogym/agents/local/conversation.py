"""A local model's side of one episode: its tokens, its cache, and how it replies."""

import math
from dataclasses import dataclass, field

import torch
from jinja2 import TemplateError

from curiogym.agents.base import without_system_role
from curiogym.agents.hf import LocalAgent
from curiogym.agents.local.engine import Engine
from curiogym.agents.local.passes import Cache, shared_length
from curiogym.agents.local.sampling import sample
from curiogym.envs.turn import Message, Reply, Turn
from curiogym.errors import InputError

JOINT = 200  # characters of old text that new text is tokenised together with


@dataclass
class Segment:
    """An unbroken token sequence, exactly as the model read and wrote it.

    `sampled` is 1 for the model's own tokens. `log_probabilities` has theirs under the model's
    whole distribution at temperature 1, and 0 for the others.
    """

    text: str = ""
    tokens: list[int] = field(default_factory=list)
    sampled: list[int] = field(default_factory=list)
    log_probabilities: list[float] = field(default_factory=list)

    def read(self, tokens: list[int]) -> None:
        self.tokens += tokens
        self.sampled += [0] * len(tokens)
        self.log_probabilities += [0.0] * len(tokens)

    def write(self, token: int, log_probability: float) -> None:
        self.tokens.append(token)
        self.sampled.append(1)
        self.log_probabilities.append(log_probability)


class Conversation:
    """The policy of `hf:` for one episode.

    Turns join the last of `segments` while the chat template only adds text, so no sampled token
    is ever encoded again. A template that rewrites earlier turns starts a new segment.

    Training turns `among_labels` off. Choice mode then samples freely after the prefix, since the
    trainer scores the whole vocabulary.
    """

    def __init__(
        self, engine: Engine, agent: LocalAgent, cache: Cache, among_labels: bool = True
    ) -> None:
        self.segments: list[Segment] = []
        self._engine = engine
        self._agent = agent
        self._cache = cache
        self._among_labels = among_labels

    async def __call__(self, turn: Turn) -> Reply:
        if self._agent.mode == "choice" and turn.choices and self._among_labels:
            return await self._choose(turn)
        # A space belongs to the token of the word after it.
        opening = turn.prefix.rstrip() if self._agent.mode == "choice" else ""
        return await self._generate(turn, self._render(turn.messages), opening)

    def ask(self, turn: Turn) -> tuple[Segment, list[list[int]]]:
        """Add a question and its prefix, up to where the labels part; and give each one's rest."""
        stem = turn.prefix.rstrip()
        segment = self._extend_to(self._render(turn.messages) + stem)
        endings = [turn.prefix[len(stem) :] + label for label in turn.choices]
        labels = [self._continuation(segment.text, ending) for ending in endings]
        if None in labels:
            raise InputError(
                f"{self._agent.model} joins the prefix {turn.prefix!r} and a label into one token; "
                "end the prefix with a space"
            )
        paths = [label for label in labels if label is not None]
        common = min(min(shared_length(paths[0], path), len(path) - 1) for path in paths)
        segment.read(paths[0][:common])
        return segment, [path[common:] for path in paths]

    async def _choose(self, turn: Turn) -> Reply:
        """Sample among the labels, by the likelihood of each after the prefix."""
        segment, paths = self.ask(turn)
        prompt_tokens = len(segment.tokens)

        steps = await self._score(segment.tokens, paths)
        probabilities = [math.exp(sum(each)) for each in steps]
        # "1" is also how "10" starts, and must not be credited with it.
        for short in sorted(range(len(paths)), key=lambda index: -len(paths[index])):
            for long, path in enumerate(paths):
                if len(path) > len(paths[short]) and path[: len(paths[short])] == paths[short]:
                    probabilities[short] = max(probabilities[short] - probabilities[long], 0.0)

        index = self._sample(torch.tensor(probabilities, dtype=torch.float64).log(), turn)
        for token, log_probability in zip(paths[index], steps[index], strict=True):
            segment.write(token, log_probability)
        segment.text += turn.prefix[len(turn.prefix.rstrip()) :] + turn.choices[index]
        return Reply(
            turn.prefix + turn.choices[index],
            finish_reason="stop",
            usage={"prompt_tokens": prompt_tokens, "completion_tokens": len(paths[index])},
            label_probabilities=dict(zip(turn.choices, probabilities, strict=True)),
        )

    async def _score(self, prompt: list[int], paths: list[list[int]]) -> list[list[float]]:
        """The log-probability of each token of each path. Paths share their common starts."""
        after = {
            start: await self._engine.log_probabilities(self._cache, prompt + list(start))
            for start in sorted({tuple(path[:at]) for path in paths for at in range(len(path))})
        }
        return [
            [float(after[tuple(path[:at])][token]) for at, token in enumerate(path)]
            for path in paths
        ]

    async def _generate(self, turn: Turn, prompt: str, opening: str) -> Reply:
        segment = self._extend_to(prompt + opening)
        start = len(segment.tokens)
        # A label ends the reply, as it does when labels are sampled, unless another starts with it.
        whole = {
            turn.prefix + label
            for label in (turn.choices if self._agent.mode == "choice" else ())
            if not any(other != label and other.startswith(label) for other in turn.choices)
        }
        finish_reason = "length"
        for _ in range(self._agent.max_tokens):
            log_probabilities = await self._engine.log_probabilities(self._cache, segment.tokens)
            token = self._sample(log_probabilities, turn)
            segment.write(token, float(log_probabilities[token]))
            if token in self._engine.end_tokens:
                finish_reason = "stop"
                break
            if whole and opening + self._decode(segment.tokens, start) in whole:
                finish_reason = "stop"
                break

        written = self._decode(segment.tokens, start)
        segment.text += written
        if token in self._engine.end_tokens:
            written = self._decode(segment.tokens[:-1], start)
        if prompt.rstrip().endswith("<think>"):  # the template has opened the reasoning itself
            opening = "<think>" + opening
        usage = {"prompt_tokens": start, "completion_tokens": len(segment.tokens) - start}
        return Reply(opening + written, finish_reason=finish_reason, usage=usage)

    def _sample(self, log_probabilities: torch.Tensor, turn: Turn) -> int:
        return sample(log_probabilities, self._agent.temperature, self._agent.top_p, turn.rng)

    def _render(self, messages: list[Message]) -> str:
        try:
            text = self._apply_template(messages)
            if messages[0]["content"].strip() in text:
                return text
        except TemplateError:
            pass
        # The template refused the system role, or dropped it in silence.
        return self._apply_template(without_system_role(messages))

    def _apply_template(self, messages: list[Message]) -> str:
        # Choice mode answers at once, so a template must not open a reasoning block.
        switches = {"enable_thinking": False} if self._agent.mode == "choice" else {}
        text: str = self._engine.tokenizer.apply_chat_template(
            messages, tokenize=False, add_generation_prompt=True, **switches
        )
        return text

    def _extend_to(self, text: str) -> Segment:
        new = None
        if self.segments and text.startswith(known := self.segments[-1].text):
            new = self._continuation(known, text[len(known) :])
        if new is None:
            self.segments.append(Segment())
            new = self._encode(text)
        self.segments[-1].read(new)
        self.segments[-1].text = text
        return self.segments[-1]

    def _continuation(self, old: str, new: str) -> list[int] | None:
        """The tokens of `new` where it follows `old`; `None` if a token would span the joint."""
        before = self._encode(old[-JOINT:])
        together = self._encode(old[-JOINT:] + new)
        return together[len(before) :] if together[: len(before)] == before else None

    def _encode(self, text: str) -> list[int]:
        return list(self._engine.tokenizer.encode(text, add_special_tokens=False))

    def _decode(self, tokens: list[int], start: int) -> str:
        """The text from `start` on. Some tokenizers drop the space that a text starts with."""
        before, together = (
            self._engine.tokenizer.decode(part, clean_up_tokenization_spaces=False)
            for part in (tokens[start - 1 : start], tokens[start - 1 :])
        )
        return str(together[len(before) :])
