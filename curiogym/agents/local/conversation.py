"""A local model's side of one episode: its tokens, its cache, and how it replies."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import torch

from curiogym.agents.local.engine import Engine
from curiogym.agents.local.loading import hub_commits
from curiogym.agents.local.options import LocalOptions
from curiogym.agents.local.passes import Cache, shared_length
from curiogym.agents.local.sampling import label_log_probabilities, sample
from curiogym.agents.local.template import ChatTemplate
from curiogym.agents.local.text_calls import listed_calls
from curiogym.agents.local.thinking import Block
from curiogym.agents.local.tool_format import with_calls
from curiogym.envs.core.tools import Schema
from curiogym.envs.core.turn import Reply, Turn
from curiogym.errors import InputError

JOINT = 200  # characters of old text that new text is tokenised together with
LOOKAHEAD = 24  # characters of a call: more than any one of its tokens has
TAG_TOKENS = 24  # enough to hold any closing tag
AMONG_CALLS = "a call is drawn token by token among the valid ones"  # an adaptation


class Choice(NamedTuple):
    """The tokens of each label on offer, and which label was drawn."""

    paths: list[list[int]]
    drawn: int


@dataclass
class Segment:
    """An unbroken token sequence, exactly as the model read and wrote it.

    For the model's own tokens, `sampled` has the number of their reply, from 1, and
    `log_probabilities` has theirs under its whole distribution at temperature 1. Both are 0 for
    other tokens. `choices` has each choice among labels, by the position of its first token. A
    listed call is a choice among single tokens at each place where the calls part.
    """

    text: str = ""
    tokens: list[int] = field(default_factory=list)
    sampled: list[int] = field(default_factory=list)
    log_probabilities: list[float] = field(default_factory=list)
    choices: dict[int, Choice] = field(default_factory=dict)

    def read(self, tokens: list[int]) -> None:
        self.tokens += tokens
        self.sampled += [0] * len(tokens)
        self.log_probabilities += [0.0] * len(tokens)

    def write(self, token: int, log_probability: float, reply: int) -> None:
        self.tokens.append(token)
        self.sampled.append(reply)
        self.log_probabilities.append(log_probability)


class Conversation:
    """The policy of `hf:` for one episode.

    Turns join the last of `segments` while the chat template only adds text, so no sampled token
    is ever encoded again. A template that rewrites earlier turns starts a new segment.

    In choice mode a thinking model first finishes its reasoning block, and the prefix follows it.

    With `among_labels` off, choice mode samples freely after the prefix. That is for TRL's own
    trainer, which scores the whole vocabulary.
    """

    def __init__(
        self, engine: Engine, agent: LocalOptions, cache: Cache, among_labels: bool = True
    ) -> None:
        self.segments: list[Segment] = []
        self._template = ChatTemplate(engine, agent)
        self._engine = engine
        self._agent = agent
        self._cache = cache
        self._among_labels = among_labels
        self._replies = 0

    async def __call__(self, turn: Turn) -> Reply:
        self._replies += 1
        tools = turn.tools_with_answer() if self._agent.mode == "tools" else []
        prompt, limit = self._template.render(turn.messages, tools), self._template.max_tokens
        block = self._template.thinks_in
        if self._agent.mode != "choice":
            reply = await self._generate(turn, segment := self._extend_to(prompt), limit)
            reply.text = self._template.open_tag + reply.text
            if tools and reply.is_complete:
                reply = self._parsed(reply, prompt, segment.text[len(prompt) :], tools)
        elif block:
            reply = await self._think_and_answer(turn, self._extend_to(prompt), block, limit)
        else:
            # A space belongs to the token of the word after it.
            reply = await self._answer(turn, self._extend_to(prompt + turn.prefix.rstrip()), limit)
        adaptations = self._template.adaptations(turn.messages) + reply.adaptations
        return replace(reply, served=self._served(), adaptations=adaptations)

    def ask(self, turn: Turn) -> tuple[Segment, list[list[int]]]:
        """Add a question, for a model that answers at once. Give the tokens left of each label."""
        segment = self._extend_to(self._template.render(turn.messages) + turn.prefix.rstrip())
        return segment, self._lead_to_labels(turn, segment)

    def _parsed(self, reply: Reply, prompt: str, written: str, tools: list[Schema]) -> Reply:
        """What the tokenizer cannot parse stays text, in which the game looks for a call."""
        tokenizer = self._engine.tokenizer
        if getattr(tokenizer, "response_template", None):
            with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
                parsed = tokenizer.parse_response(written, prefix=prompt, tools=tools)
                return with_calls(reply, parsed, tools, self._replies)
        return reply

    def _served(self) -> dict[str, str]:
        served = {"server": f"transformers, {self._engine.path}", "model": self._agent.target}
        commit = hub_commits.get(self._engine.model)
        return served | ({"fingerprint": commit} if commit else {})

    async def _think_and_answer(
        self, turn: Turn, segment: Segment, block: Block, limit: int
    ) -> Reply:
        start = len(segment.tokens)

        def has_closed() -> bool:
            recent = max(start, len(segment.tokens) - TAG_TOKENS)
            return block.closing in self._decode(segment.tokens, recent)

        written, finish_reason = await self._write(turn, segment, limit, has_closed)
        spent = len(segment.tokens) - start
        reasoning, _, spare = written.partition(block.closing)
        if has_closed():
            # The token that ends the tag may hold some of the white space after it.
            self._insert(segment, block.gap.removeprefix(spare) + turn.prefix.rstrip())
            reply = await self._answer(turn, segment, limit - spent)
        else:
            reply = Reply("", finish_reason=finish_reason, usage={"completion_tokens": 0})
        completion = spent + reply.usage["completion_tokens"]
        usage = {"prompt_tokens": len(segment.tokens) - completion, "completion_tokens": completion}
        return replace(reply, reasoning=reasoning.strip(), usage=usage)

    async def _answer(self, turn: Turn, segment: Segment, limit: int) -> Reply:
        """Choice mode's reply, where `segment` ends with the prefix."""
        if turn.choices and self._among_labels:
            return await self._choose(turn, segment)
        if self._among_labels and not turn.or_text and (calls := listed_calls(turn.tools)):
            return await self._call(turn, segment, calls)
        stem = turn.prefix.rstrip()
        # A label ends the reply, as it does when labels are sampled, unless another starts with it.
        endings = {
            turn.prefix[len(stem) :] + label
            for label in turn.choices
            if not any(other != label and other.startswith(label) for other in turn.choices)
        }
        reply = await self._generate(turn, segment, limit, endings)
        return replace(reply, text=stem + reply.text)

    def _lead_to_labels(self, turn: Turn, segment: Segment) -> list[list[int]]:
        """Add what all labels start with after the prefix, and give each one's rest."""
        stem = turn.prefix.rstrip()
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
        return [path[common:] for path in paths]

    async def _choose(self, turn: Turn, segment: Segment) -> Reply:
        """Sample among the labels, by the likelihood of each after the prefix."""
        paths = self._lead_to_labels(turn, segment)
        usage = {"prompt_tokens": len(segment.tokens)}
        index, probabilities = await self._draw(turn, segment, paths)
        segment.text += turn.prefix[len(turn.prefix.rstrip()) :] + turn.choices[index]
        return Reply(
            turn.prefix + turn.choices[index],
            finish_reason="stop",
            usage=usage | {"completion_tokens": len(paths[index])},
            label_probabilities=dict(zip(turn.choices, probabilities, strict=True)),
        )

    async def _call(self, turn: Turn, segment: Segment, calls: list[str]) -> Reply:
        """Sample each token among those that go on to a valid call. Only forks cost a pass."""
        space, start = turn.prefix[len(turn.prefix.rstrip()) :], len(segment.tokens)
        left = {call: space + call for call in calls}
        while all(left.values()):  # no call starts another, so they end one at a time
            nexts = sorted({rest[:LOOKAHEAD] for rest in left.values()})
            pieces = dict(self._first_piece(segment, text) for text in nexts)
            paths, index = list(pieces.values()), 0
            if len(paths) > 1 or len(segment.tokens) == start:  # training needs one action a reply
                index, _ = await self._draw(turn, segment, paths)
            else:
                segment.read(paths[0])
            # By text, and not by tokens: after `=[` every list is open, though most start `=["`.
            segment.text += (piece := list(pieces)[index])
            left = {c: rest[len(piece) :] for c, rest in left.items() if rest.startswith(piece)}
        (call,) = left
        usage = {"prompt_tokens": start, "completion_tokens": len(segment.tokens) - start}
        return Reply(
            turn.prefix + call, finish_reason="stop", usage=usage, adaptations=(AMONG_CALLS,)
        )

    def _first_piece(self, segment: Segment, text: str) -> tuple[str, list[int]]:
        """The first token of some text, as text and tokens. One character may take several."""
        tokens = self._continuation(segment.text, text) or self._following("\n", text)
        for count in range(1, len(tokens)):
            piece = self._decode(segment.tokens[-1:] + tokens[:count], 1)
            if piece and text.startswith(piece):
                return piece, tokens[:count]
        return text, tokens

    async def _draw(
        self, turn: Turn, segment: Segment, paths: list[list[int]]
    ) -> tuple[int, list[float]]:
        """Write one of `paths`. Give which, and the probability of each."""
        steps = await self._score(segment.tokens, paths)
        sums = torch.tensor([sum(step) for step in steps], dtype=torch.float64)
        labels = label_log_probabilities(paths, sums)

        index = self._sample(labels, turn)
        segment.choices[len(segment.tokens)] = Choice(paths, index)
        for token, log_probability in zip(paths[index], steps[index], strict=True):
            segment.write(token, log_probability, self._replies)
        return index, labels.exp().tolist()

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

    async def _generate(
        self, turn: Turn, segment: Segment, limit: int, endings: Collection[str] = ()
    ) -> Reply:
        start = len(segment.tokens)

        def is_an_ending() -> bool:
            return bool(endings) and self._decode(segment.tokens, start) in endings

        written, finish_reason = await self._write(turn, segment, limit, is_an_ending)
        usage = {"prompt_tokens": start, "completion_tokens": len(segment.tokens) - start}
        return Reply(written, finish_reason=finish_reason, usage=usage)

    async def _write(
        self, turn: Turn, segment: Segment, limit: int, is_done: Callable[[], bool]
    ) -> tuple[str, str]:
        """Sample up to `limit` tokens. Give their text, less any end token, and why they ended."""
        start, finish_reason, ended = len(segment.tokens), "length", False
        for _ in range(limit):
            log_probabilities = await self._engine.log_probabilities(self._cache, segment.tokens)
            token = self._sample(log_probabilities, turn)
            segment.write(token, float(log_probabilities[token]), self._replies)
            ended = token in self._template.end_tokens
            if ended or is_done():
                finish_reason = "stop"
                break
        segment.text += self._decode(segment.tokens, start)
        return self._decode(segment.tokens[:-1] if ended else segment.tokens, start), finish_reason

    def _sample(self, log_probabilities: torch.Tensor, turn: Turn) -> int:
        return sample(log_probabilities, self._agent.temperature, self._agent.top_p, turn.rng)

    def _insert(self, segment: Segment, text: str) -> None:
        """Add text of ours after the model's own tokens, which stay as they were sampled."""
        segment.read(self._following(segment.text, text))
        segment.text += text

    def _following(self, old: str, new: str) -> list[int]:
        return self._continuation(old, new) or self._encode(new)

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
