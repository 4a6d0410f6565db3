"""Read a guess at a word of which some letters are shown."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from curiogym.envs.reader.commitment import MAX_MENTIONS, Mention, claims_in, committed
from curiogym.envs.reader.markup import FINAL, answer_line, plain

# Words that replies use to refuse, stall or talk about the puzzle.
_NOT_A_GUESS = re.compile(
    r"[a-z]{1,2}|the|this|that|these|its|not|and|but|for|with|one|you|yes|yeah|okay|sure|well|hm+"
    r"|um+|uh+|wait|sorry|pass|skip|unknown|unsure|uncertain|unclear|none|null|nothing|nope|idk"
    r"|dunno|maybe|perhaps|(?:un)?likely|probably|possibly|definitely|certainly|actually|clearly"
    r"|obviously|answer|guess|words?|letters?|pattern|final|missing|hidden|blank|incomplete|here"
    r"|thanks|hello|please|verb|noun|adjective|adverb|something|anything|hard|tricky|difficult"
    r"|impossible|ambiguous|correct|right|wrong|spelled|spelt|either|reasoning|explanation|what"
    r"|english|error|undefined|help|long|short|tough|stuck|stumped"
)
_SPELT_OUT = re.compile(
    r"(?<![\w'])(?<!\w-)\"?[a-z_]\"?([ -]|, | - )(?:\"?[a-z_]\"?\1){2,}+(?:\"?[a-z_](?![\w']))?",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"(?<![\w'])(?<!\w-)\w++(?:['-]\w++)*+")
_CUE = re.compile(
    r"(?:\b(?:(?:word|guess|answer)(?: is| would be| must be| might be| could be|:)|guess|say"
    r"|(?:go|going) with|(?:think|believe|maybe|perhaps) it(?:'s| is)|^it(?:'s| is)|is it|i meant?"
    rf"|wait|actually|make that)|{FINAL})(?: likely| probably| actually)?\W*$"
)
_OPENS = re.compile(r"(?:^|[,:/\n]|\bor|\bmaybe|\bperhaps|\d[.)]) ?$")
_CLOSES = re.compile(r" ?(?:$|[.,!?;()\n/]|- |(?:or|because|since|(?:and )?I)\b)")
_ENDS_LINE = re.compile(r"[.? ]*\n|[.!? ]*$")  # not the "Easy!" that opens a longer reply
_SEPARATOR = re.compile(r"[\",/ ]*(?:or |and )?(?:maybe |perhaps )?\"?")


def read_word(reply: str, pattern: str) -> str | None:
    """Return the word that the reply commits to, lower-cased, whether or not it fits `pattern`."""
    return _guess(answer_line(reply)[0], pattern) or _guess(reply, pattern)


def _guess(reply: str, pattern: str) -> str | None:
    bare = reply.strip().removeprefix("The word is ").removesuffix(".")
    one_case = bare[1:].islower() or bare.isupper()  # unlike gpt-oss's "analysisWe"
    if one_case and _is_word(word := bare.lower()) and "assistantfinal" not in word:
        return word
    text = _SPELT_OUT.sub(_join_letters, plain(reply))
    candidates = list(islice(_candidates(text, pattern.replace(" ", "").lower()), MAX_MENTIONS + 1))
    # A plain word counts when it is offered beside another: "banana or abandoned".
    paired = {
        mention
        for (left, _), (right, _) in pairwise(candidates)
        if _SEPARATOR.fullmatch(text, left.end, right.start)
        for mention in (left, right)
    }
    mentions = [mention for mention, marked in candidates if marked or mention in paired]
    return committed(*claims_in(text, mentions)) if len(candidates) <= MAX_MENTIONS else None


def _is_word(word: str) -> bool:
    return word.isascii() and word.isalpha() and not _NOT_A_GUESS.fullmatch(word)


def _join_letters(match: re.Match[str]) -> str:
    return '"' + re.sub(r"\W", "", match[0]) + '"' + " " * match[0].endswith(" ")


def _candidates(text: str, pattern: str) -> Iterator[tuple[Mention, bool]]:
    """Find the words that may be guesses, and whether something marks each out from the prose."""
    shown = len(pattern) - pattern.count("_")
    for match in _TOKEN.finditer(text):
        word, (start, end) = match[0].lower(), match.span()
        agreeing = sum(map(str.__eq__, word, pattern))
        fits = len(word) == len(pattern) and agreeing == shown and word.isalpha()
        if not (fits or _is_word(word)):
            continue
        before = text[max(0, start - 32) : start].lower()
        resembles = 2 * agreeing > shown or (len(word) == len(pattern) and agreeing > 1)
        closes = _CLOSES.match(text, end)
        marked = (
            fits
            or (before.endswith('"') and re.match(r'[.,!]?"', text[end : end + 2]))
            or (closes and (resembles or match[0].isupper() or _CUE.search(before)))
            or (before[-1:] in ("", "\n") and _ENDS_LINE.match(text, end))
        )
        if marked or (closes and _OPENS.search(before)):
            yield Mention(start, end, word), bool(marked)
