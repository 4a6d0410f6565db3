"""What an agent's chat template needs. It is decided once, on samples, for all its episodes."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

from jinja2 import TemplateError

from curiogym.agents.base import opening, without_system_role
from curiogym.agents.local.engine import Engine
from curiogym.agents.local.options import MAX_TOKENS, MAX_TOKENS_THINKING, LocalOptions
from curiogym.agents.local.passes import shared_length
from curiogym.agents.local.rendering import (
    ANSWER,
    FIXED_DATE,
    QUESTION,
    REPLY,
    THOUGHT,
    THOUGHTFUL_REPLY,
    apply_template,
    end_tokens,
)
from curiogym.agents.local.thinking import BLOCKS, HARMONY, Block
from curiogym.agents.local.tool_format import SAMPLE_TOOLS, ToolFormat
from curiogym.envs.core.tools import Schema
from curiogym.envs.core.turn import NO_SYSTEM_ROLE, Message
from curiogym.errors import EpisodeError, InputError

SYSTEM = "SAMPLE-SYSTEM"
ANOTHER_DATE = datetime(2031, 7, 15, 9, 30)

THINKING_OFF = "enable_thinking=False"
DATED = f"the chat template's date is fixed at {FIXED_DATE:%Y-%m-%d}"
SKIPPED = "the reasoning block is closed empty before the reply"
OPENED = "the reasoning block is opened for the model"
THINKS_FIRST = "the model closes its reasoning block before the prefix and the label"


class ChatTemplate:
    """Renders prompts that end where the model is to write.

    Attributes:
        thinks_in: the block that the model writes before its answer, if it does.
        open_tag: the tag of a block that prompts end inside, or else empty.
        end_tokens: those that end a reply.
        max_tokens: the limit of one reply, thinking included.
        prompt_changes: each way in which prompts are not what the options alone would give.
    """

    def __init__(self, engine: Engine, agent: LocalOptions) -> None:
        self._tokenizer, self._agent = engine.tokenizer, agent
        self._kwargs = dict(agent.chat_template_kwargs)
        if agent.mode == "tools":  # a template may think, or end a turn, otherwise with them
            self._kwargs["tools"] = SAMPLE_TOOLS
        self._has_system_role, self._suffix = True, ""
        self.thinks_in: Block | None = None
        self.open_tag = ""
        self.prompt_changes: list[str] = []
        try:
            self._has_system_role = self._keeps_a_system_message()
            system = opening(agent.system_prompt())
            self._tool_format = ToolFormat(self._apply, system) if agent.mode == "tools" else None
            self._examine([*system, QUESTION], engine.unprompted_block)
            self.end_tokens = end_tokens(engine.model, self._tokenizer, self._kwargs)
        except (TemplateError, TypeError, ValueError) as error:
            raise InputError(f"cannot use the chat template of {agent.model}: {error}") from error
        self.max_tokens = agent.max_tokens or (
            MAX_TOKENS_THINKING if self.thinks_in else MAX_TOKENS
        )

    def render(self, messages: list[Message], tools: Sequence[Schema] = ()) -> str:
        return self._rendered(messages, tools) + self._suffix

    def written(self, messages: list[Message], reply: Message, tools: Sequence[Schema] = ()) -> str:
        """A reply as the template has it, from where the model would begin to write."""
        plain, own = (
            self._rendered([*messages, last], tools, add_generation_prompt=False)
            for last in (REPLY, reply)
        )
        return own[shared_length(plain.rpartition(ANSWER)[0], own) :]

    def _rendered(self, messages: list[Message], tools: Sequence[Schema], **kwargs: Any) -> str:
        if self._tool_format:
            messages, kwargs["tools"] = list(map(self._tool_format.shown, messages)), tools or None
        try:
            return self._apply(messages, **kwargs)
        except TemplateError as error:
            raise EpisodeError(f"the chat template refused the conversation: {error}") from error

    def adaptations(self, messages: list[Message]) -> tuple[str, ...]:
        folded = messages[0]["role"] == "system" and not self._has_system_role
        limit = [] if self._agent.max_tokens else [f"max_tokens={self.max_tokens}"]
        return (*([NO_SYSTEM_ROLE] if folded else []), *self.prompt_changes, *limit)

    def _apply(self, messages: list[Message], date: datetime = FIXED_DATE, **kwargs: Any) -> str:
        sent = messages if self._has_system_role else without_system_role(messages)
        return apply_template(self._tokenizer, sent, date, **self._kwargs | kwargs)

    def _keeps_a_system_message(self) -> bool:
        """A template may refuse the role or drop it in silence, at once or after a turn."""
        first = [{"role": "system", "content": SYSTEM}, QUESTION]
        later = [*first, REPLY, QUESTION]
        try:
            return all(SYSTEM in self._apply(messages) for messages in (first, later))
        except TemplateError:
            return False

    def _examine(self, sample: list[Message], unprompted: Block | None) -> None:
        agent = self._agent
        prompt, off = self._apply(sample), self._apply(sample, enable_thinking=False)
        if QUESTION["content"] not in prompt:
            raise ValueError("it leaves out the text of a message")
        # Choice mode answers at once where the template has a switch for that.
        switch_off = agent.mode == "choice" if agent.thinking is None else not agent.thinking
        if switch_off and prompt != off:
            prompt, self._kwargs["enable_thinking"] = off, False
            self.prompt_changes.append(THINKING_OFF)
        if prompt != self._apply(sample, ANOTHER_DATE):
            self.prompt_changes.append(DATED)

        end = prompt.rstrip()
        if opened := next((block for block in BLOCKS if end.endswith(block.tag)), None):
            self._think_or_skip(self._as_written(opened, sample), prompt, is_open=True)
        elif any(end.endswith(block.closing) for block in BLOCKS):
            return
        elif block := self._left_to_the_model(sample, unprompted):
            self._think_or_skip(self._as_written(block, sample), prompt, is_open=False)

    def _left_to_the_model(self, sample: list[Message], unprompted: Block | None) -> Block | None:
        """The block that the model is expected to open, after a prompt that opens none."""
        source = self._tokenizer.get_chat_template(self._kwargs.get("chat_template"))
        if HARMONY.tag in source:
            return HARMONY
        known = (block for block in BLOCKS if block is not HARMONY and block.closing in source)
        named = next(known, unprompted)
        off, on = (self._apply(sample, enable_thinking=value) for value in (False, True))
        if off != on:
            return None if self._apply(sample) == off else named
        return named if self._agent.thinking else unprompted

    def _think_or_skip(self, block: Block, prompt: str, is_open: bool) -> None:
        opening = "" if is_open else block.opening
        if self._agent.thinking is False:
            line_break = "\n" if (prompt + opening).endswith("\n") else ""
            self._suffix = opening + line_break + block.closing + block.gap
            self.prompt_changes.append(SKIPPED)
            return
        self.thinks_in, self.open_tag = block, block.tag if is_open else ""
        if self._agent.mode == "choice":
            self._suffix = opening
            self.prompt_changes += [THINKS_FIRST] if is_open else [OPENED, THINKS_FIRST]

    def _as_written(self, block: Block, sample: list[Message]) -> Block:
        """The block with the white space that the template itself puts around it, if it shows."""
        finished = ""
        with suppress(TemplateError):
            finished = self._apply([*sample, THOUGHTFUL_REPLY], add_generation_prompt=False)
        rest = finished.removeprefix(self._apply(sample))
        if found := re.match(rf"(\s*{re.escape(block.tag)}\s*){THOUGHT}", rest):
            block = replace(block, opening=found[1])
        for text in (finished, self._apply(sample, enable_thinking=False) + ANSWER):
            if found := re.search(rf"{re.escape(block.closing)}(\s*){ANSWER}", text):
                return replace(block, gap=found[1])
        return block
