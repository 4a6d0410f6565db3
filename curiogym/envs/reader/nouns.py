"""Find the noun beside a label, as in "arm B", "the green door" and "3 fish".

A study may call its options anything, so a noun is known by its place in the sentence and by not
being one of the words that English has for other jobs.
"""

import re
from functools import lru_cache

from curiogym.envs.reader import phrases

_GRAMMAR = (
    r"[a-z]|the|an|this|that|these|those|my|your|our|their|its|his|her|each|every|either|both|all"
    r"|any|some|no|none|other|another|which|what|who|whose|we|you|he|she|it|they|me|us|him|them"
    r"|\w+sel(?:f|ves)|(?:any|some|every|no)(?:thing|one|body|where)|and|or|but|so|yet|because"
    r"|since|if|unless|whether|while|whereas|when|where|why|how|as|(?:al)?though|until|of|in|on|at"
    r"|to|for|from|with|without|by|into|onto|over|under|above|below|between|among|behind|beside"
    r"|besides|beyond|before|after|against|through|towards?|about|around|near|like|unlike|despite"
    r"|versus|vs|per|via|plus|minus|negative|out|up|down|off|away|back|am|is|are|was|were|be|been"
    r"|do|does|did|have|has|had|will|would|shall|should|can|could|may|might|must|maybe|perhaps|now"
    r"|here|there|again|also|too|even|just|still|already|always|often|sometimes|seldom|ever|once"
    r"|twice|today|later|earlier|first|next|last|else|instead|rather|anyway|indeed|overall|please"
    r"|thanks|yes|sorry|oops|enough|alone|only|very|quite|almost|somewhat|more|most|less|least|much"
    r"|many|few|half|better|best|worse|worst|higher|lower|bad|wrong|incorrect|false|final"
    r"|let|say|think|believe|bet|mean|make|get|got|give|gave|given|paid|won|lost|known|chosen?"
    r"|previous|initial|original|usual"
    r"|reflection|seems|sounds|feels|looks|fits|suits|describes|means|works"
)
_NOT_A_NOUN = re.compile(
    rf"{_GRAMMAR}|{phrases.LINK}|{phrases.CHOOSE}|{phrases.PONDER}|{phrases.SPURN}|{phrases.NOT}"
    r"|\w{2,}[^e]ed|\w{3,}(?<!fami)(?<!f)ly"
)
_INFLECTED = re.compile(r"\w+[^su]s|\w{3,}ing")  # as often a verb: "pays", "paying"
# These number the parts of a text or a session, or talk about the reply.
_ABOUT_THE_TASK = re.compile(
    r"(?:item|question|statement|trial|round|turn|step|part|section|chapter|page|line|version"
    r"|reason|thing|thought|idea|note|example|case|problem|task|attempt|error|answer|choice|option"
    r"|word|sentence|scale|range|confidence|certainty|explanation|average|total)s?"
)
_MEASURE = re.compile(r"(?:moment|second|minute|hour|day|week|month|year|percent|dollar|cent)s?")
_WORD_BEFORE = re.compile(
    r"(?<![\w'-])([a-z]+) (?:(?:number|labell?ed|marked) )?\(?\Z", re.IGNORECASE
)
_WORD_AFTER = re.compile(r" ([a-z]+)(?![\w'-])", re.IGNORECASE)
_VERB_IS_DUE = re.compile(
    r"(?:\b(?:i|we|you|they|he|she|it|am|will|would|shall|should|must|can|could|may|might|rather"
    r"|let me|let us|(?:going|want|like|love|have|choose|prefer|need|time|decided?) to)"
    r"|'(?:ll|d|m)|let's) (?:\w+ly |just |also |now )?$"
)
_CHOOSING = re.compile(rf"\b(?:{phrases.PICK}|answer:) (?:the )?(?P<more>[a-z]+ (?:of )?)?$")
_CONTEXT = 60


@lru_cache(maxsize=1024)
def is_noun(word: str) -> bool:
    return word.isalpha() and not _NOT_A_NOUN.fullmatch(word.lower())


def is_topic(word: str) -> bool:
    """Whether `word` could name what a study asks about."""
    return is_noun(word) and not _ABOUT_THE_TASK.fullmatch(word.lower())


def is_picked(before: str) -> bool:
    """Whether the words `before` a label end in a verb such as "open"."""
    return bool(re.search(rf"\b(?:{phrases.PICK}) $", before.lower()))


def start_of_name(text: str, start: int, floor: int, is_number: bool) -> int:
    """Where "slot machine B" begins, given where "B" does. It never begins before `floor`."""
    window = max(floor, start - _CONTEXT)
    match = _WORD_BEFORE.search(text, window, start)
    if not match or not is_noun(word := match[1].lower()):
        return start
    before = text[window : match.start()].lower()
    if floor and window == floor and before in (": ", ") "):
        return start  # it describes the label before: "A: dull B: new"
    if choosing := _CHOOSING.search(before):
        more = choosing["more"] or ""
        if not more or is_noun(more.split()[0]):
            return match.start() - len(more)
    if _VERB_IS_DUE.search(before) or _INFLECTED.fullmatch(word):
        return start
    return start if is_number and not is_topic(word) else match.start()


def end_of_name(text: str, end: int) -> int:
    """Where "green door" ends, given where "green" does."""
    match = _WORD_AFTER.match(text, end)
    if match and is_topic(match[1]) and not _INFLECTED.fullmatch(match[1].lower()):
        return match.end()
    return end


def end_of_count(text: str, end: int) -> int:
    """Where "3 pieces of cake" ends, given where "3" does."""
    match = _WORD_AFTER.match(text, end)
    if not match or not is_topic(match[1]) or _MEASURE.fullmatch(match[1].lower()):
        return end
    if text.startswith(":", match.end()):  # "2 caveats:" announces a list
        return end
    if text.startswith(" of ", match.end()):
        stuff = _WORD_AFTER.match(text, match.end() + len(" of"))
        if stuff and is_noun(stuff[1]):
            return stuff.end()
    return match.end()
