"""Applying a chat template so that it gives the same text on any day, and where a reply ends."""

from contextlib import suppress
from datetime import datetime
from functools import cache
from typing import Any

from jinja2 import TemplateError

from curiogym.envs.core.turn import Message

FIXED_DATE = datetime(2026, 1, 1)  # later than the knowledge cutoffs that templates state
DIRECTIVES = "aAbBcdeFHIjmMpSTwxXyYzZ"
QUESTION: Message = {"role": "user", "content": "Which is larger, 17 times 23 or 400?"}
THOUGHT, ANSWER = "SAMPLE-THOUGHT", "SAMPLE-ANSWER"
REPLY: Message = {"role": "assistant", "content": ANSWER}
REASONING_FIELDS = ("reasoning_content", "reasoning", "thinking")  # as templates name it
THOUGHTFUL_REPLY = REPLY | dict.fromkeys(REASONING_FIELDS, THOUGHT)


def apply_template(
    tokenizer: Any, messages: list[Message], date: datetime = FIXED_DATE, /, **kwargs: Any
) -> str:
    source = tokenizer.get_chat_template(kwargs.get("chat_template"), kwargs.get("tools"))
    kwargs = {"add_generation_prompt": True, **kwargs, "chat_template": with_date(source, date)}
    return str(tokenizer.apply_chat_template(messages, tokenize=False, **kwargs))


def end_tokens(model: Any, tokenizer: Any, kwargs: dict[str, Any]) -> list[int]:
    """The declared ones, and the special token with which the template ends a reply."""
    declared = model.generation_config.eos_token_id
    ends = [tokenizer.eos_token_id, *(declared if isinstance(declared, list) else [declared])]
    with suppress(TemplateError):
        chat = [QUESTION, THOUGHTFUL_REPLY]
        text = apply_template(tokenizer, chat, **kwargs, add_generation_prompt=False)
        before, _, after = text.partition(ANSWER)
        added, thought = tokenizer.added_tokens_decoder, before.partition(THOUGHT)[2]
        tags = (t for t in tokenizer.encode(after, add_special_tokens=False) if t in added)
        # One that also ends a thought would cut the answer off.
        ends += [tag for tag in tags if added[tag].content.strip() not in thought][:1]
    return [token for token in dict.fromkeys(ends) if token is not None]


def with_date(source: str, date: datetime = FIXED_DATE) -> str:
    """A template for which it is always `date`."""
    if "strftime_now" not in source:
        return source
    return _clock(date) + source.removeprefix(_clock(FIXED_DATE))


@cache
def _clock(date: datetime) -> str:
    """A macro that hides transformers' `strftime_now`. A template cannot be passed a function."""
    values = {f"%{letter}": date.strftime(f"%{letter}") for letter in DIRECTIVES}
    values |= {f"%-{letter}": str(int(values[f"%{letter}"])) for letter in "dmHI"}
    filters = "".join(f" | replace({code!r}, {value!r})" for code, value in values.items())
    return "{% macro strftime_now(format) %}{{ format" + filters + " }}{% endmacro %}\n"
