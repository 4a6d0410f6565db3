"""One option that is named can be the answer. Of several, one must be set apart from the rest."""

import re
from collections.abc import Sequence, Set

from curiogym.envs.reader import phrases
from curiogym.envs.reader.commitment import Claim, Stance
from curiogym.envs.reader.markup import MENTION

_CLAUSE_BREAK = re.compile(r"[,:;(]| - |\b(?:so|but|because|since|as|(?:al)?though|yet)\b")
_INTENDS = re.compile(r"\b(?:i will|let (?:me|us)|i am going to)\b")
# These put a move after something else, so that it is a plan.
_SEQUEL = re.compile(r"\b(?:before|until)\b|\S.*\bthen\b|\bafter\b[^,]*(?:$|§)")
_POSTPONED = re.compile(r" (?:after|next \w)")
_OVERRULED = re.compile(rf",? but {_INTENDS.pattern}")
_TURNED_DOWN = re.compile(
    rf"\b(?:{phrases.NOT}|{phrases.SPURN}|no(?:ne|thing)?|other|else\w*|against|away|unlike|but"
    r"|wors[et]|enough|done|out[.!]|previous|last)(?!\w)|\?"
)
_PAST = re.compile(r"\b(?:was|were|had|gave|took|came|paid|chose|\w{3,}ed)\b")
_PONDERS = re.compile(rf"\b(?:(?!look|see|check)(?:{phrases.PONDER})|wonder|would)\b")
_GOES_ELSEWHERE = re.compile(r"[.!\n]\s*\w|\b(?:i|let)\b(?!.*\b(?:it|that|there)\b)")


def unopposed(bold: Set[str | None], claims: Sequence[Claim], gaps: Sequence[str]) -> str | None:
    """The only option in bold, the only one intended, or the only one named, if not turned down."""
    if any(phrases.DECLINES.search(gap) or phrases.RETRACTION.search(gap) for gap in gaps):
        return None
    closing = [c for c in claims if c is claims[-1] or not re.search(r"[.!?\n].*§", c.after, re.S)]
    intended = {value for claim in closing if _is_intended(claim) for value in claim.values}
    alone = bold or intended or {value for claim in claims for value in claim.values}
    if len(alone) != 1 or any(c.values != alone and c.stance > Stance.HEADING for c in claims):
        return None
    (label,), own = alone, [claim for claim in claims if claim.values == alone]
    if bold:
        if own and own[-1].stance == Stance.PASSING and _is_passed_over(own[-1], label):
            return None
        opens = claims and claims[0].mention.listed and claims[0].mention.start == 0
        return label if (own[-1].stance >= Stance.PASSING if own else opens) else None
    is_plain = own and all(claim.stance == Stance.PASSING for claim in own)
    return label if label and is_plain and _is_put_forward(own[-1], label) else None


def is_a_plan(label: str, claims: Sequence[Claim]) -> bool:
    """Whether the pick is one step among others, so that any of them could be the move."""
    own = [claim for claim in claims if claim.values == {label}]
    pick = max(reversed(own), key=lambda claim: claim.stance, default=None)
    if not pick or label.isdigit() or _stands_alone(pick):
        return False
    if _OVERRULED.match(pick.after):
        return True
    if pick.stance >= Stance.DECLARED:
        return False
    if _SEQUEL.search(pick.before) or _POSTPONED.match(pick.after):
        return True
    place = claims.index(pick)
    for at, rival in enumerate(claims):
        if label not in rival.values and rival.stance == Stance.PASSING and not rival.mention.stray:
            is_earlier_step = at == place - 1 and (
                MENTION in _clause(pick) or pick.before.startswith("then")
            )
            if is_earlier_step or (_is_intended(rival) and MENTION not in _clause(rival)):
                return not phrases.CORRECTION.search(pick.lead)
    return False


def _is_put_forward(claim: Claim, label: str) -> bool:
    """A number in passing counts something, and a report of the past picks nothing."""
    rest = re.split(r"(?<=[.!?\n])", claim.after)[0]
    sentence = f"{_clause(claim).strip() or claim.before} {MENTION}{rest}"
    if label.lstrip("-").isdigit() or claim.mention.stray or phrases.STALLS.match(claim.after):
        return False
    if _TURNED_DOWN.search(sentence) or _PONDERS.search(_clause(claim)):
        return False
    if _is_intended(claim):
        return not _PAST.search(rest)
    is_described = len(rest.split()) > 1 or " is " in sentence
    return not (_PAST.search(sentence) or (is_described and _GOES_ELSEWHERE.search(claim.after)))


def _is_passed_over(claim: Claim, label: str | None) -> bool:
    """Names are often in bold, so bold type picks nothing in a reply that goes on to a move."""
    goes_on = _INTENDS.search(claim.after) or " but " in re.split(r"[.!?\n]", claim.after)[0]
    is_name = not ((label or "").isdigit() or _stands_alone(claim) or _is_intended(claim))
    return bool(is_name and goes_on) and not _is_put_forward(claim, label or "")


def _is_intended(claim: Claim) -> bool:
    return claim.stance == Stance.PASSING and bool(_INTENDS.search(_clause(claim)))


def _stands_alone(claim: Claim) -> bool:
    return not claim.before.strip() and bool(re.match(r" ?(?:$|[.!\n])", claim.after))


def _clause(claim: Claim) -> str:
    return _CLAUSE_BREAK.split(claim.before)[-1]
