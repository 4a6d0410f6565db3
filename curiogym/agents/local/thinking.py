"""The reasoning blocks of thinking models, and whether a model opens one by itself."""

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import torch
from jinja2 import TemplateError

from curiogym.agents.local.passes import Cache, whole_pass
from curiogym.agents.local.rendering import QUESTION, apply_template

MAX_OPENING_TOKENS = 8


@dataclass(frozen=True)
class Block:
    """A reply that thinks is `opening`, the thought, `closing`, `gap`, and then the answer."""

    opening: str
    closing: str
    gap: str = ""

    @property
    def tag(self) -> str:
        return self.opening.strip()


HARMONY = Block(  # gpt-oss
    "<|channel|>analysis<|message|>", "<|end|>", "<|start|>assistant<|channel|>final<|message|>"
)
BLOCKS = (
    Block("<think>\n", "</think>", "\n\n"),
    Block("<|channel>thought\n", "<channel|>"),  # Gemma 4
    Block("[THINK]", "[/THINK]"),  # Mistral
    HARMONY,
)

_unprompted: WeakKeyDictionary[Any, dict[str, Block | None]] = WeakKeyDictionary()


def unprompted_block(model: Any, tokenizer: Any) -> Block | None:
    """The block that the model's likeliest reply to a sample question opens with, if any.

    Some templates serve both a model that thinks and one that does not, so only the model can
    tell. It is asked once, however long it then trains.
    """
    try:
        prompt = apply_template(tokenizer, [QUESTION])
    except (TemplateError, ValueError):  # it may need the agent's `chat_template_kwargs`
        return None
    known = _unprompted.setdefault(model, {})
    if prompt not in known:
        with torch.no_grad(), torch.random.fork_rng(devices=[]):
            known[prompt] = _opened_after(prompt, model, tokenizer)
    return known[prompt]


def _opened_after(prompt: str, model: Any, tokenizer: Any) -> Block | None:
    tokens = tokenizer.encode(prompt, add_special_tokens=False)
    reply: list[int] = []
    for _ in range(MAX_OPENING_TOKENS):
        reply.append(int(whole_pass(model, [(Cache(), tokens + reply)]).argmax()))
        text = tokenizer.decode(reply, clean_up_tokenization_spaces=False).lstrip()
        opened = next((block for block in BLOCKS if text.startswith(block.tag)), None)
        if opened or not any(block.tag.startswith(text) for block in BLOCKS):
            return opened
    return None
