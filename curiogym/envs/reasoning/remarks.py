"""Whether the words after an answer leave it standing."""

import re

HEDGE = re.compile(
    r"\b(?:or|nor|not|no|none|neither|either|maybe|perhaps|possibly|except)\b|n['’]t|\?", re.I
)
DOUBT = re.compile(
    r"\b(?:maybe|perhaps|possibly|otherwise|alternatively|actually|instead|unless|if not)\b|\?",
    re.IGNORECASE,
)
SENTENCE_END = re.compile(r"\n|(?<=[.!?]) (?![a-z])")
_RETRACTS = re.compile(
    r"^\W*(?:but |oh,? |hm+,? )?(?:or|wait|oops|sorry|correction|actually|alternatively|maybe"
    r"|perhaps|no(?=\W*$|,)|not really|scratch that|on second thought)\b|^\W*\?"
    r"|\b(?:that|this|it)(?: is|['’]s| was) (?:wrong|incorrect|not (?:right|correct))\W*$"
    r"|\blet(?: me|['’]s| us) (?:re(?:consider|think|calc|do|-?ex|-?ev)|try again)",
    re.IGNORECASE,
)
_OFFERS = re.compile(
    r"\b(?:or|correct|right|answer|best|closest|also|too|could|might|may|possible|plausible"
    r"|should be|choose|pick|go with|mean|but|however|though|although)\b",
    re.IGNORECASE,
)
_DISMISSES = re.compile(
    r"\b(?:not|no|nor|neither|never|cannot|wrong|incorrect|false|fails?|less|out)\b|n['’]t",
    re.IGNORECASE,
)
_FILLER = re.compile(r"\b(?:and|option|choice|it|is|s|so|then)\b|[\W_]", re.IGNORECASE)


def unsettles(remark: str, rival: re.Pattern[str], rival_is_a_guess: bool = False) -> bool:
    """Whether a remark takes the answer back, or offers a rival to it and does not dismiss that.

    Where `rival` can only guess what another answer looks like, a rival must be a word or two.
    """
    for sentence in SENTENCE_END.split(remark):
        if _RETRACTS.search(sentence):
            return True
        named = rival.findall(sentence)
        if not named or (rival_is_a_guess and len(named) > 2 and not _is_offer(sentence)):
            continue
        if not _FILLER.sub("", rival.sub("", sentence)) or DOUBT.search(sentence):
            return True
        if _is_offer(sentence):
            return True
    return False


def _is_offer(sentence: str) -> bool:
    clauses = re.split(r";|,? but\b", sentence)
    return any(_OFFERS.search(clause) and not _DISMISSES.search(clause) for clause in clauses)
