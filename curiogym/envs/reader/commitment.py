"""Decide which of the candidates named in a reply the speaker ends up committed to."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from curiogym.envs.reader import phrases
from curiogym.envs.reader.markup import MENTION

_CONTEXT = 200  # characters looked at on each side of a mention, which keeps the time linear
MAX_MENTIONS = 2000  # more than this is a degenerate loop, not an answer
_CONTRACTION = re.compile("|".join(map(re.escape, phrases.CONTRACTIONS)))
_SENTENCE_BREAK = re.compile(r"[.!?\n]")


class Mention(NamedTuple):
    start: int
    end: int
    value: str | None  # None: shaped like an answer but not a valid one, such as 8 on a 1-7 scale
    listed: bool = False  # an item of a list
    glossed: bool = False  # includes the label's meaning: "4 - Neutral"
    salient: bool = False  # suggests itself without any cue, such as "3 out of 4"


class Stance(IntEnum):
    REJECTED = 0  # "not A"
    PASSING = 1  # "A shows a cod", "if I chose A"
    HEADING = 2  # "A: a cod", which is an answer only if nothing else is
    SUGGESTED = 3  # "maybe A", "A seems best"
    SAID = 4  # "A.", "I'd say A"
    CHOSEN = 5  # "I choose A", "Answer: A"
    FINAL = 6  # "Final answer: A"


class _Claim(NamedTuple):
    values: frozenset[str | None]  # several for a hedge: "4 or 5"
    stance: Stance
    lead: str  # the words since the previous claim


def committed(text: str, mentions: Sequence[Mention], options: int = 0) -> str | None:
    """The one value that `text` settles on. `options` counts the valid values, if they are few.

    A later claim replaces an earlier one only if it is a correction, resolves a hedge, is marked
    final, or follows a mere suggestion. Any other disagreement makes the reply unreadable.
    """
    if not 0 < len(mentions) <= MAX_MENTIONS:
        return None
    edges = [0, *(edge for mention in mentions for edge in mention[:2]), len(text)]
    gaps = [_simplify(text[start:end]) for start, end in zip(edges[::2], edges[1::2], strict=True)]
    held: frozenset[str | None] = frozenset()
    headings: set[str | None] = set()
    firmness, corrected, retracted = Stance.PASSING, False, False
    for values, stance, lead in _claims(gaps, mentions):
        corrected |= bool(phrases.CORRECTION.search(lead))
        retracted |= bool(phrases.RETRACTION.search(lead))
        if stance == Stance.HEADING and corrected and (held or len(headings) == 1):
            stance = Stance.SAID
        if stance == Stance.PASSING:
            # A correction that leads to another option withdraws the first, however it is worded.
            retracted |= bool(held and values != held and phrases.CORRECTION.search(lead))
        elif stance == Stance.REJECTED:
            if values == held or (not held and values == headings):
                held, firmness, headings = frozenset(), Stance.PASSING, set()
        elif stance == Stance.HEADING:
            headings |= values
            corrected = retracted = False
        elif stance > Stance.HEADING:
            narrows = values < held and None not in held
            outranks = stance > firmness and (firmness < Stance.SAID or stance == Stance.FINAL)
            if values == held and not retracted:
                firmness = max(firmness, stance)
            elif corrected:
                held, firmness, headings = values, stance, set()
            elif narrows or outranks:
                held, firmness = values, stance
            elif firmness < Stance.FINAL or stance >= Stance.SAID:
                held |= values | {None}  # a contradiction, which only a clear last word can settle
            corrected = retracted = False
    if retracted or phrases.RETRACTION.search(gaps[-1]):
        return None
    if not held or (firmness < Stance.CHOSEN and len(headings) == 1):
        held |= headings
    elif len(headings) == options - 1 > 1 and not held & headings:
        return None  # the "answer" merely completes a list of all the options
    return next(iter(held)) if len(held) == 1 else None


def _simplify(gap: str) -> str:
    gap = _CONTRACTION.sub(lambda match: phrases.CONTRACTIONS[match[0]], gap.lower())
    gap = re.sub(" +", " ", phrases.FILLER.sub("", gap))
    return re.sub(r"([:☛]) ?\n", r"\1 ", gap)


def _claims(gaps: list[str], mentions: Sequence[Mention]) -> Iterator[_Claim]:
    """Group the mentions that are offered together, and judge each group in its sentence."""
    masked = MENTION.join(gaps)
    first, start, end = 0, len(gaps[0]), len(gaps[0])
    for last, gap in enumerate(gaps[1:]):
        before = _SENTENCE_BREAK.split(masked[max(0, start - _CONTEXT) : start])[-1].lstrip()
        joined = last + 1 < len(mentions) and phrases.ALTERNATIVE.fullmatch(gap[:_CONTEXT])
        contrast = (gap.strip() in {",", ";", "-"} and _negated(before)) or (
            gap == " to " and before.endswith("prefer ")
        )  # "not A, B" and "I prefer A to B" offer one option, not two
        if contrast or not joined:
            group = mentions[first : last + 1]
            stance = _stance(before, masked[end + 1 : end + _CONTEXT], group[0])
            yield _Claim(frozenset(mention.value for mention in group), stance, gaps[first])
            first, start = last + 1, end + 1 + len(gap)
        end += 1 + len(gap)


def _negated(before: str) -> bool:
    return bool(phrases.NEGATION.search(phrases.CLAUSE_BREAK.split(before)[-1]))


def _stance(before: str, after: str, mention: Mention) -> Stance:
    if phrases.UNREAL.search(phrases.TURN.split(before)[-1]) or phrases.CONDITION.match(after):
        return Stance.PASSING
    if _negated(before) or phrases.DENIED.match(after):
        direct = before.endswith("not ") or phrases.DENIED.match(after)
        return Stance.REJECTED if direct else Stance.PASSING
    if mention.listed:
        return Stance.HEADING
    if "would" in before and phrases.TAKEN_BACK.match(after):
        return Stance.PASSING
    if phrases.SPLIT.match(after) or (before.endswith("is it ") and re.match(r"\?\s+\w", after)):
        return Stance.PASSING
    if phrases.ENDS_PHRASE.match(after) or mention.salient:
        for cue, stance in (
            (phrases.IS_FINAL, Stance.FINAL),
            (phrases.IS_CHOSEN, Stance.CHOSEN),
            (phrases.IS_SAID, Stance.SAID),
            (phrases.IS_SUGGESTED, Stance.SUGGESTED),
        ):
            if cue.search(before):
                return stance
    ends_sentence = phrases.ENDS_SENTENCE.match(after)
    if phrases.VERDICT.match(after) or (ends_sentence and phrases.IS_PAST.search(before)):
        return Stance.SUGGESTED
    if phrases.OPENS_CLAUSE.search(before) and not phrases.OTHER_FIELD.search(before):
        if ends_sentence and not mention.glossed:
            return Stance.SAID
        describes = re.fullmatch("[A-Za-z]", mention.value or "") and re.match(" ?:(?! i )", after)
        if ends_sentence or (phrases.GLOSS.match(after) and not describes):
            return Stance.HEADING
    return Stance.SUGGESTED if mention.salient else Stance.PASSING
