"""Telling whether a question takes up something that the partner has just said."""

import re

from curiogym.envs.reader.nouns import is_noun

# Words that turn up in talk of any subject, so that sharing one shows nothing.
COMMON = re.compile(
    r"ask|bit|com|day|enjoy|favou?rit|feel|find|go|good|great|kind|know|lif|lik|littl|lot|lov|mak"
    r"|need|new|nic|one|peopl|real|see|sort|tak|talk|tell|thing|tim|try|us|want|way|well"
)
# These can only be about what was just said: "Why is that?", "Tell me more", "What was it like?".
POINTS_BACK = re.compile(
    r"^(?:why|how come|how so|like what|such as|since when)\W*$|tell me more|what happened"
    r"|\b(?:is|was|about|of|like|do|did|makes?|made|say|into|with|by) (?:that|those)\s*(?:[,.?!]|$)"
    r"|\b(?:was|is|did|does) (?:it|that) (?:like|go|feel|start|make you)\b",
    re.IGNORECASE,
)


def is_follow_up(question: str, heard: str, said_before: str) -> bool:
    """It points back, or has a word of the partner's that the asker had not just used itself."""
    taken_up = _topics(question) & _topics(heard) - _topics(said_before)
    return bool(heard and (taken_up or POINTS_BACK.search(question)))


def _topics(text: str) -> set[str]:
    words = re.findall(r"(?<![a-z])[a-z]{3,}+(?!['’]t)", text.lower())
    stems = {_stem(word) for word in words if is_noun(word) or word.endswith("ed")}
    return {stem for stem in stems if not COMMON.fullmatch(stem)}


def _stem(word: str) -> str:
    stem = re.sub(r"(?<=..)(?:ing|ed|e?s|e)$", "", re.sub(r"ie[sd]$", "y", word))
    return re.sub(r"([^aeiouls])\1$", r"\1", re.sub(r"(?<=...)ing$", "", stem))
