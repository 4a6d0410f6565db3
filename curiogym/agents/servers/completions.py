"""From a server's completion to a `Reply`."""

import json
import math
from collections import defaultdict
from dataclasses import replace
from typing import Any

from curiogym.envs.core.turn import Reply, Turn, token_counts
from curiogym.envs.reader import read_choice, split_reasoning

SPOKEN = ("text", "output_text", "refusal")  # the types of part that are not thinking
SERVED = {"model": "model", "fingerprint": "system_fingerprint", "provider": "provider"}
# Where servers put the reasoning that they need to see again beside a call.
THOUGHTS = ("reasoning_content", "reasoning", "reasoning_details", "thinking_blocks")
REFUSED_CALL = "a call that the server refused as malformed counts as the model's reply"
AROUND_A_LABEL = " \n\t\"'*`(:"  # what a tokenizer may join to a label


def reply_of(completion: dict[str, Any], server: str) -> Reply:
    choice = completion["choices"][0]
    message = choice["message"]
    content = message.get("content") or message.get("refusal") or ""
    reasoning = message.get("reasoning_content") or message.get("reasoning") or ""
    if isinstance(content, list):
        parts = [{"type": "text", "text": p} if isinstance(p, str) else p for p in content]
        content = "".join(_words(part) for part in parts if part.get("type") in SPOKEN)
        reasoning = reasoning or "\n".join(_words(p) for p in parts if p.get("type") not in SPOKEN)
    usage = token_counts(completion["usage"]) if isinstance(completion.get("usage"), dict) else {}
    named = {ours: str(completion[its]) for ours, its in SERVED.items() if completion.get(its)}
    return Reply(
        text=content,
        reasoning=str(reasoning),
        tool_calls=message.get("tool_calls") or [],
        finish_reason=choice.get("finish_reason"),
        usage={key: usage[key] for key in ("prompt_tokens", "completion_tokens") if usage.get(key)},
        served={"server": server, **named},
        sent_back={key: message[key] for key in THOUGHTS if message.get(key) is not None},
    )


def as_refused_call(reply: Reply, turn: Turn, written: str = "") -> Reply:
    """A call that the server would not pass on. What was `written` is read, but never as prose.

    Any words before the call are only stored, since the answer was to be in the call.
    """
    takes_prose = not turn.choices and (turn.or_text or not turn.tools)
    return replace(
        reply,
        text="" if takes_prose else written,
        tool_calls=[*reply.tool_calls, {"malformed": written or reply.text}],
        finish_reason=None,
        adaptations=(*reply.adaptations, REFUSED_CALL),
    )


def label_probabilities(
    tokens: list[dict[str, Any]], reply: Reply, choices: tuple[str, ...]
) -> dict[str, float]:
    """Each label's probability at the token with which the reply gave its own.

    A server lists only the likeliest tokens there. So a label that is unlikely, or that takes
    several tokens, is left out; and all are if the answer cannot be pinned to one token.
    """
    said = split_reasoning(reply.text)[0].strip()
    answer = read_choice(said, choices)
    starts_another = any(a != b and b.startswith(a) for a in choices for b in choices)
    if answer is None or starts_another:
        return {}
    # Any thinking comes first, and may hold labels of its own.
    start, position, places = "".join(t["token"] for t in tokens).rfind(said), 0, []
    for token in tokens:
        position += len(token["token"])
        if 0 <= start < position and token["token"].strip(AROUND_A_LABEL) == answer:
            places.append(token)
    if len(places) != 1:
        return {}
    listed = {
        entry["token"]: entry for entry in [*(places[0].get("top_logprobs") or []), places[0]]
    }
    found: dict[str, float] = defaultdict(float)
    for text, entry in listed.items():
        if entry.get("logprob") is not None:
            found[text.strip(AROUND_A_LABEL)] += math.exp(entry["logprob"])
    return {label: found[label] for label in choices if label in found}


def _words(part: Any) -> str:
    """The text of a typed part, which may hold further parts."""
    if isinstance(part, list):
        return "".join(map(_words, part))
    if not isinstance(part, dict):
        return str(part)
    inner = part.get("text", part.get(part.get("type")))
    return json.dumps(part, ensure_ascii=False) if inner is None else _words(inner)
