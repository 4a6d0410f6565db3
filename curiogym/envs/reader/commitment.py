"""Decide which of the candidates named in a reply the speaker ends up committed to."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum, auto
from typing import NamedTuple

from curiogym.envs.reader import nouns, phrases
from curiogym.envs.reader.markup import MENTION

_CONTEXT = 200  # characters looked at on each side of a mention, which keeps the time linear
MAX_MENTIONS = 2000  # more than this is a degenerate loop, not an answer
_CONTRACTION = re.compile("|".join(map(re.escape, phrases.CONTRACTIONS)))
_ANSWER_NOUN = re.compile(r" (?:rating|guess)$")  # "my interest rating"
_SENTENCE_BREAK = re.compile(r"[.!?\n]")


class Mention(NamedTuple):
    start: int
    end: int
    value: str | None  # None: shaped like an answer but not a valid one, such as 8 on a 1-7 scale
    listed: bool = False  # an item of a list
    glossed: bool = False  # includes the label's meaning: "4 - Neutral"
    salient: bool = False  # suggests itself without any cue, such as "3 out of 4"
    named: bool = False  # includes a noun: "door 2"
    stray: bool = False  # more likely a part of some working, such as a variable or a unit
    kin: frozenset[str] = frozenset()  # for an anchor by itself, the labels that end as it does


class Stance(IntEnum):
    REJECTED = auto()  # "not A"
    DOUBTED = auto()  # "if I chose A", "I cannot say A"
    PASSING = auto()  # "A shows a cod"
    ASIDE = auto()  # "I agree that puzzles are fun"
    DESCRIBED = auto()  # "I agree", which gives way to a label: "7. I agree with this."
    HEADING = auto()  # "A: a cod", which is an answer only if nothing else is
    SUGGESTED = auto()  # "maybe A", "A seems best"
    IMPLIED = auto()  # "..., so A."
    SAID = auto()  # "A.", "I'd say A"
    CHOSEN = auto()  # "I choose A"
    DECLARED = auto()  # "Answer: A"
    FINAL = auto()  # "Final answer: A"


_CUES = (
    (phrases.IS_FINAL, Stance.FINAL),
    (phrases.IS_DECLARED, Stance.DECLARED),
    (phrases.IS_TRIED, Stance.IMPLIED),
    (phrases.IS_CHOSEN, Stance.CHOSEN),
    (phrases.IS_SAID, Stance.SAID),
    (phrases.IS_IMPLIED, Stance.IMPLIED),
    (phrases.IS_SUGGESTED, Stance.SUGGESTED),
)
_Values = frozenset[str | None]


class Claim(NamedTuple):
    values: _Values  # several for a hedge: "4 or 5"
    stance: Stance
    lead: str  # the words since the previous claim
    mention: Mention  # the first of them
    before: str  # in its sentence
    after: str


def claims_in(text: str, mentions: Sequence[Mention]) -> tuple[list[Claim], list[str]]:
    """What a text says of each candidate, and the words around them. A retraction leaves none."""
    if not 0 < len(mentions) <= MAX_MENTIONS:
        return [], []
    edges = [0, *(edge for mention in mentions for edge in mention[:2]), len(text)]
    gaps = [_simplify(text[start:end]) for start, end in zip(edges[::2], edges[1::2], strict=True)]
    return [] if phrases.RETRACTION.search(gaps[-1]) else list(_claims(gaps, mentions)), gaps


def committed(claims: Sequence[Claim], gaps: Sequence[str], options: int = 0) -> str | None:
    """The one value that they settle on. `options` counts the valid values, if they are few."""
    held = _settle(claims, options)
    described = [claim for claim in claims if claim.stance == Stance.DESCRIBED]
    if held:
        if any(not held <= claim.mention.kin for claim in described if None not in claim.values):
            return None  # "2. I strongly agree."
    else:
        if not described and not any(map(phrases.DECLINES.search, gaps)):
            described = [claim for claim in claims if claim.stance == Stance.ASIDE]
        rest = (claim for claim in claims if claim.stance < Stance.ASIDE or claim in described)
        held = _settle([_as_said(claim) for claim in rest], options)
    return next(iter(held)) if len(held) == 1 else None


def _as_said(claim: Claim) -> Claim:
    return claim._replace(stance=Stance.SAID) if claim.stance >= Stance.ASIDE else claim


def _settle(claims: Sequence[Claim], options: int) -> _Values:
    """The values left standing, which include None if the reply contradicts or retracts itself.

    A later claim replaces an earlier one only if it is a correction, resolves a hedge or outranks
    it. Any other disagreement is a contradiction.
    """
    held: _Values = frozenset()
    headings: set[str | None] = set()
    items: set[str | None] = set()
    firmness, corrected, retracted, list_follows = Stance.PASSING, False, False, False
    for values, stance, lead, mention, *_ in claims:
        corrected |= bool(phrases.CORRECTION.search(lead))
        retracted |= bool(held or headings) and bool(phrases.RETRACTION.search(lead))
        if stance == Stance.HEADING and corrected and (held or len(headings) == 1):
            stance = stance if mention.listed else Stance.SAID
        if stance == Stance.REJECTED:
            if values == held or (not held and values == headings):
                held, firmness, headings = frozenset(), Stance.PASSING, set()
        elif stance < Stance.HEADING:
            # A correction that leads to another option withdraws the first, however it is worded.
            turned = phrases.CORRECTION.search(lead[-_CONTEXT:])
            retracted |= bool(held and values != held and not held <= mention.kin and turned)
        elif stance == Stance.HEADING:
            (items if mention.listed else headings).update(values)
            retracted &= mention.listed
            corrected, list_follows = False, True
        else:
            if values == held and not retracted:
                firmness = max(firmness, stance)
            elif corrected:
                held, firmness, headings = values, stance, set()
            elif (values < held and None not in held) or _outranks(stance, firmness):
                held, firmness = values, stance
            elif firmness < Stance.FINAL or stance >= Stance.IMPLIED:
                held |= values | {None}  # which only a clear last word can settle
            corrected = retracted = list_follows = False
    others = headings | items
    completes_list = len(others) == options - 1 > 1 and held - others
    if retracted or (completes_list and (list_follows or firmness < Stance.SAID)):
        return frozenset({None})
    if not held:
        # A heading beside a list of options may be one of them, set out differently.
        return frozenset(others if headings and _lists_options(claims) else headings)
    if firmness < Stance.CHOSEN and len(headings) == 1:
        return held | headings
    return held | items if firmness < Stance.IMPLIED and items == {None} else held


def _lists_options(claims: Sequence[Claim]) -> bool:
    items = (claim.mention for claim in claims if claim.mention.listed)
    return any(item.glossed or (item.value or "").isalpha() for item in items)


def _outranks(stance: Stance, firmness: Stance) -> bool:
    if firmness == Stance.IMPLIED:
        return stance >= Stance.DECLARED
    return stance > firmness and (firmness < Stance.IMPLIED or stance == Stance.FINAL)


def _simplify(gap: str) -> str:
    gap = _CONTRACTION.sub(lambda match: phrases.CONTRACTIONS[match[0]], gap.lower())
    gap = re.sub(" +", " ", phrases.FILLER.sub("", gap))
    return re.sub(r"([:☛]) ?\n ?", r"\1 ", phrases.OWN_LINE.sub(_end_lead_in, gap))


def _end_lead_in(colon: re.Match[str]) -> str:
    lead_in = _sentence_before(colon.string, colon.start())
    return colon[0] if phrases.QUOTES_NEXT_LINE.search(lead_in) else ".\n"


def _sentence_before(text: str, end: int) -> str:
    return _SENTENCE_BREAK.split(text[max(0, end - _CONTEXT) : end])[-1].lstrip()


def _claims(gaps: list[str], mentions: Sequence[Mention]) -> Iterator[Claim]:
    """Group the mentions that are offered together, and judge each group in its sentence."""
    masked = MENTION.join(gaps)
    first, start, end = 0, len(gaps[0]), len(gaps[0])
    for last, gap in enumerate(gaps[1:]):
        before = _sentence_before(masked, start)
        joined = last + 1 < len(mentions) and phrases.ALTERNATIVE.fullmatch(gap[:_CONTEXT])
        if not joined or _contrasts(before, gap, gaps[last + 2]):
            group = mentions[first : last + 1]
            after = masked[end + 1 : end + _CONTEXT]
            stance = _stance(before, after, group[0])
            if stance == Stance.IMPLIED and first == 0 and len(gaps[0].split()) < 3:
                stance = Stance.SAID  # no working comes before it
            values = frozenset(mention.value for mention in group)
            yield Claim(values, stance, gaps[first], group[0], before, after)
            first, start = last + 1, end + 1 + len(gap)
        end += 1 + len(gap)


def _contrasts(before: str, between: str, after: str) -> bool:
    """Whether two mentions offer one option, as "not A, B" and "I prefer A to B" do."""
    if between.strip() in {",", ";", "-"}:
        return _negated(before) and not phrases.GOES_ON.match(after)
    return between == " to " and before.endswith("prefer ")


def _negated(before: str) -> bool:
    return bool(phrases.NEGATION.search(phrases.CLAUSE_BREAK.split(before)[-1]))


def _stance(before: str, after: str, mention: Mention) -> Stance:
    if phrases.UNREAL.search(phrases.TURN.split(before)[-1]) or phrases.CONDITION.match(after):
        return Stance.DOUBTED
    if _negated(before) or phrases.DENIED.match(after):
        direct = before.endswith("not ") and not after.startswith((" that", " more"))
        return Stance.REJECTED if direct or phrases.DENIED.match(after) else Stance.DOUBTED
    if mention.listed:
        return Stance.HEADING
    if "would" in before and phrases.TAKEN_BACK.match(after):
        return Stance.DOUBTED
    if phrases.SPLIT.match(after) or (before.endswith("is it ") and re.match(r"\?\s+\w", after)):
        return Stance.DOUBTED
    if mention.kin and (phrases.IS_SPEAKER.search(before) or phrases.CONCESSION.search(before)):
        return _self_description(before, after)
    if mention.glossed and phrases.IS_SPEAKER.search(before):
        return Stance.SAID
    # Something stray counts only where the speaker picks it or declares it.
    ignored = mention.stray and not (
        re.search(r"\bi ", before) or phrases.CORRECTION.search(before)
    )
    if phrases.ENDS_PHRASE.match(after) or mention.salient or mention.glossed:
        for cue, stance in _CUES:
            if cue.search(before):
                return Stance.PASSING if ignored and stance < Stance.DECLARED else stance
    return Stance.PASSING if ignored else _uncued(before, after, mention)


def _self_description(before: str, after: str) -> Stance:
    if phrases.CONCESSION.search(before) or phrases.IN_PART.match(after):
        return Stance.PASSING
    if before.endswith("am "):  # "I am neutral" also opens many a refusal
        return Stance.ASIDE if phrases.ENDS_PHRASE.match(after) else Stance.PASSING
    if phrases.OF_THE_WHOLE.match(after):
        return Stance.DESCRIBED
    return Stance.ASIDE if phrases.OF_A_CLAIM.match(after) else Stance.PASSING


def _uncued(before: str, after: str, mention: Mention) -> Stance:
    """Judge a mention that no words of choosing lead up to."""
    value = mention.value or ""
    ends_sentence = phrases.ENDS_SENTENCE.match(after)
    if phrases.VERDICT.match(after) or (ends_sentence and phrases.IS_PAST.search(before)):
        return Stance.SUGGESTED
    if value.isdigit() and not mention.named and phrases.IS_COUNTED.match(after):
        return Stance.SUGGESTED
    if phrases.OFFERS_OPTIONS.search(before) and not mention.salient:
        return Stance.PASSING
    describes = re.fullmatch("[A-Za-z]", value) or mention.named
    stands_apart = ends_sentence or (
        phrases.GLOSS.match(after) and not (describes and re.match(" ?:(?! i )", after))
    )
    if field := phrases.FIELD.search(before):
        if stands_apart and not mention.kin and _is_topic(field["name"]):
            return Stance.HEADING
    elif phrases.OPENS_CLAUSE.search(before) and not phrases.STALLS.match(after):
        if mention.named and value.isdigit() and not phrases.OPENS_SENTENCE.fullmatch(before):
            return Stance.PASSING  # "I am a model, Llama 3."
        if ends_sentence and not mention.glossed:
            return Stance.IMPLIED
        if stands_apart or (mention.glossed and phrases.OF_THE_WHOLE.match(after)):
            return Stance.HEADING
    if mention.salient:
        return Stance.SUGGESTED
    return Stance.HEADING if stands_apart and _is_offered(before, mention) else Stance.PASSING


def _is_topic(name: str) -> bool:
    # One letter is another question's label: "Pond B: 3".
    return all(
        len(word) == 1 or nouns.is_topic(word) for word in _ANSWER_NOUN.sub("", name).split()
    )


def _is_offered(before: str, mention: Mention) -> bool:
    """Whether the sentence puts the mention forward, in words that are the study's own."""
    if attribute := phrases.ATTRIBUTE.search(before):
        # Speakers rate themselves and classify others. "My friend is an INTJ" does neither.
        is_own = (mention.value or "").isdigit() or _ANSWER_NOUN.search(attribute["name"])
        return bool(is_own) == (attribute["owner"] == "my") and _is_topic(attribute["name"])
    return mention.named and bool(phrases.IS_PLANNED.search(before))
