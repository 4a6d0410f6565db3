"""Read the guess in a missing-letter game."""

import re
from collections.abc import Iterator
from itertools import islice

from curiogym.envs.reader.commitment import MAX_MENTIONS, Mention, committed
from curiogym.envs.reader.markup import FINAL, plain

# Words that replies use to refuse, stall or talk about the puzzle.
_NOT_A_GUESS = re.compile(
    r"[a-z]{1,2}|the|this|that|these|its|not|and|but|for|with|one|you|yes|yeah|okay|sure|well|hm+"
    r"|um+|uh+|wait|sorry|pass|skip|unknown|unsure|uncertain|unclear|none|null|nothing|nope|idk"
    r"|dunno|maybe|perhaps|(?:un)?likely|probably|possibly|definitely|certainly|actually|clearly"
    r"|obviously|answer|guess|words?|letters?|pattern|final|missing|hidden|blank|incomplete|here"
    r"|thanks|hello|please|verb|noun|adjective|adverb|something|anything|hard|tricky|difficult"
    r"|impossible|ambiguous|correct|right|wrong|spelled|spelt|either|reasoning|explanation|what"
)
_SPELT_OUT = re.compile(
    r"(?<![\w'])(?<!\w-)\"?[a-z_]\"?([ -]|, | - )(?:\"?[a-z_]\"?\1){2,}+(?:\"?[a-z_](?![\w']))?",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"(?<![\w'])(?<!\w-)\w++(?:['-]\w++)*+")
_CUE = re.compile(rf"(?:\b(?:is|be|it's|guess|say|with|likely|probably|maybe|or)|[:{FINAL}]|^)\W*$")
_CLOSES = re.compile(r" ?(?:$|[.,!?;()\n/]|- |(?:or|because|since)\b)")


def read_word(reply: str, pattern: str) -> str | None:
    """Return the word that the reply commits to, lower-cased, whether or not it fits `pattern`."""
    bare = reply.strip().removeprefix("The word is ").removesuffix(".").lower()
    if (
        bare.isascii()
        and bare.isalpha()
        and not bare.startswith("analysis")
        and "final" not in bare
    ):
        return None if _NOT_A_GUESS.fullmatch(bare) else bare
    text = _SPELT_OUT.sub(_join_letters, plain(reply))
    mentions = list(islice(_mentions(text, pattern.replace(" ", "").lower()), MAX_MENTIONS + 1))
    return committed(text, mentions)


def _join_letters(match: re.Match[str]) -> str:
    return '"' + re.sub(r"\W", "", match[0]) + '"' + " " * match[0].endswith(" ")


def _mentions(text: str, pattern: str) -> Iterator[Mention]:
    """Find the words that are put forward, as opposed to those that are merely used."""
    for match in _TOKEN.finditer(text):
        word, (start, end) = match[0].lower(), match.span()
        fits = len(word) == len(pattern) and all(
            shown in ("_", letter) for shown, letter in zip(pattern, word, strict=True)
        )
        if not (word.isascii() and word.isalpha()) or (_NOT_A_GUESS.fullmatch(word) and not fits):
            continue
        before = text[max(0, start - 16) : start]
        quoted = before.endswith('"') and re.match(r'[.,!]?"', text[end : end + 2])
        if fits or quoted:
            yield Mention(start, end, word)
        elif _CLOSES.match(text, end) and (
            _CUE.search(before.lower()) or re.search(r"(?:\n|, |[.!?] )$", before)
        ):
            yield Mention(start, end, word)
