"""Separate what a model said from what it thought."""

import re

_NAME = r"(?:\w{1,12}:)?(?:think(?:ing)?|thoughts?|reasoning|reflection|scratchpad|analysis)"
# What is left of gpt-oss's opening tag once a server has stripped the special tokens.
_BARE_ANALYSIS = re.compile(r"analysis(?=[A-Z])")
_TO_A_TOOL = r" to=functions\."  # a gpt-oss message with this address is a call, and no thought
_TAG = re.compile(
    rf"(?P<open><{_NAME}(?: [^<>\n]{{0,80}})?(?<!/)>|\[{_NAME}\]|◁think▷|<\|begin_of_thought\|>"
    rf"|<\|channel\|>(?:analysis|commentary(?!.{{0,40}}<\|message\|>\{{))(?!{_TO_A_TOOL})"
    r"(?:<\|message\|>)?|<\|channel>(?:thought)?)"
    rf"|(?P<close></{_NAME} ?>|\[/{_NAME}\]|◁/think▷|<\|end_of_thought\|>|<channel\|>)"
    r"|(?P<final><\|channel\|>final(?: ?<\|constrain\|>\w{1,12})?(?:<\|message\|>)?|assistantfinal"
    rf"|(?:<\|start\|>assistant|(?:<\|channel\|>|assistant)(?:commentary|analysis))(?={_TO_A_TOOL}))"
    r"|<\|start\|>(?:assistant)?|<\|(?:end|return)\|>",
    re.IGNORECASE,
)


def split_reasoning(text: str) -> tuple[str, str]:
    """Return (what was said, the reasoning). Text without reasoning tags comes back unchanged.

    Everything before an unopened closing tag is reasoning, since chat templates often supply the
    opening one. So is everything after an unclosed opening tag, since the model was cut off.
    A word in square brackets that is never closed is a heading, unless it is Mistral's [THINK].
    """
    bare = _BARE_ANALYSIS.match(text)
    if not bare and not _TAG.search(text):
        return text, ""
    said: list[str] = []
    thought: list[str] = []
    position = bare.end() if bare else 0
    open_tags = ["analysis"] if bare else []
    tags = list(_TAG.finditer(text, position))
    closed_at = {_name(tag): tag.start() for tag in tags if tag["close"]}
    for tag in tags:
        name = _name(tag)
        if tag[0][0] == "[" and name != "think" and closed_at.get(name, -1) < tag.start():
            continue
        (thought if open_tags else said).append(text[position : tag.start()])
        position = tag.end()
        if tag["open"]:
            # A block may hold another kind of block, but repeating its own tag opens nothing new.
            if open_tags[-1:] != [name]:
                open_tags.append(name)
        elif tag["close"] and open_tags:
            open_tags.pop()
        elif tag["close"] or tag["final"]:
            thought += said
            said, open_tags = [], []
    (thought if open_tags else said).append(text[position:])
    if position == 0:  # there were only headings
        return text, ""
    speech = _join(said)
    if _BARE_ANALYSIS.match(speech):  # a second split would call it reasoning
        return "", _join([*thought, speech])
    return speech, _join(thought)


def _name(tag: re.Match[str]) -> str:
    return tag[0].lower().strip("<>[]/ ")


def _join(parts: list[str]) -> str:
    # No tag spans a line break, so the joined parts cannot form a new one.
    return "\n".join(filter(None, map(str.strip, parts)))
