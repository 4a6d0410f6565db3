"""Applying a chat template so that it gives the same text on any day."""

from datetime import datetime
from functools import cache
from typing import Any

from curiogym.envs.core.turn import Message

FIXED_DATE = datetime(2026, 1, 1)  # later than the knowledge cutoffs that templates state
DIRECTIVES = "aAbBcdeFHIjmMpSTwxXyYzZ"
QUESTION: Message = {"role": "user", "content": "Which is larger, 17 times 23 or 400?"}


def apply_template(
    tokenizer: Any, messages: list[Message], date: datetime = FIXED_DATE, /, **kwargs: Any
) -> str:
    source = with_date(tokenizer.get_chat_template(kwargs.get("chat_template")), date)
    kwargs = {"add_generation_prompt": True, **kwargs, "chat_template": source}
    return str(tokenizer.apply_chat_template(messages, tokenize=False, **kwargs))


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
