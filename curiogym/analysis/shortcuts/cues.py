"""What a policy can go by without reading. No cue depends on which word follows which."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from curiogym.agents.local.text_calls import listed_calls
from curiogym.envs.core.tools import random_call
from curiogym.envs.core.turn import Turn

TOKEN = re.compile(r"\w+|[^\w\s]")
PROSE, QUESTION = "prose", "What do you mean?"
Cues = dict[str, float]


def options_of(turn: Turn) -> dict[str, list[str]]:
    """Each kind of reply, with the replies of that kind. Calls go by their tool and length."""
    options = {label: [label] for label in turn.choices}
    for tool in turn.tools:
        name, listed = tool["function"]["name"], _listed(json.dumps(tool))
        options |= listed or {name: [random_call(tool, turn.rng)]}
    return options | ({PROSE: [QUESTION]} if turn.or_text else {})


def kind_of(reply: str, options: Sequence[str]) -> str | None:
    """Which of the options a scripted player's reply is."""
    kinds = reply, _kind_of_call(reply), reply.partition("(")[0], PROSE
    return next((kind for kind in kinds if kind in options), None)


def cues_of(turn: Turn, options: Sequence[str]) -> list[Cues]:
    """For each option, what speaks for it. The policy's own earlier replies are not among these."""
    shown = [message["content"] for message in turn.messages if message["role"] != "assistant"]
    everything = Counter[str]()
    for text in shown:
        everything.update(_counts(text))
    context: Cues = {"the turn number": len(turn.messages) - len(shown)}
    for place, counts in (("the question", _counts(shown[-1])), ("the conversation", everything)):
        context |= {f"{what} in {place}": count for what, count in counts.items()}

    own = [_own_cues(option, options, shown[-1], everything) for option in options]
    total = Counter[str]()
    for counts in own:
        total.update(counts)
    return [
        {f"{cue}, for {option!r}": value for cue, value in context.items()}
        | {cue: own[place][cue] - total[cue] / len(options) for cue in total}
        | {f"being {option!r}": 1, "being listed first": place == 0}
        | {"being listed last": place == len(options) - 1}
        for place, option in enumerate(options)
    ]


def _own_cues(
    option: str, options: Sequence[str], question: str, everything: Counter[str]
) -> Counter[str]:
    """An option's line is the last that names it, and no other option."""
    named = (
        (line, set(TOKEN.findall(line)).intersection(options)) for line in question.split("\n")
    )
    line = next((line for line, labels in reversed(list(named)) if labels == {option}), "")
    cues = Counter({f"{what} in its line": count for what, count in _counts(line).items()})
    del cues[f"{option.lower()!r} in its line"]
    cues["how often it is named"] = everything[repr(option.lower())]
    return cues


@lru_cache(maxsize=4096)
def _counts(text: str) -> Counter[str]:
    tokens = TOKEN.findall(text.lower())
    sentences = (f"sentences of {len(own.split())} words" for own in re.split(r"[.?!]", text))
    return Counter([*map(repr, tokens), *sentences]) + Counter(
        characters=len(text), words=len(tokens)
    )


@lru_cache(maxsize=256)
def _listed(tool: str) -> dict[str, list[str]]:
    kinds: dict[str, list[str]] = {}
    for call in listed_calls([json.loads(tool)]):
        kinds.setdefault(_kind_of_call(call), []).append(call)
    return kinds


def _kind_of_call(call: str) -> str:
    name, _, arguments = call.partition("(")
    words = re.findall(r"\w+", arguments)
    return f"{name} in {len(words)} words"
