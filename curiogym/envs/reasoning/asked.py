"""What a question says about the form of its answer."""

import re
from typing import NamedTuple

from curiogym.envs.reasoning.remarks import SENTENCE_END

# "What percent" asks for one. "20 percent" only mentions one.
_PERCENT = re.compile(
    r"\bpercentage|\(\\?%\)|\b(?:what|which|many|much|in|a|the|whole|nearest) (?:per ?cent|\\?%)"
)
_MULTIPLE = re.compile(r"\b(?:in|many) (thousand|[mb]illion|trillion)")
_RATE = re.compile(r"\b(?:rate|chance|discount|likel\w+)\b")
_SHARE = re.compile(r"\b(?:probability|fraction|decimal|proportion|ratio)\b")
_ROUNDING = re.compile(r"\b(?:round(?:ed)?|nearest|decimal places?|approximate\w*|significant)\b")
_TIME = re.compile(r"\b(?:time|when|clock|how long)\b")
_ARRANGEMENTS = re.compile(r"\b(?:ways|arrange\w*|order(?:ing)?s|permutations?|factorial)\b|\d!")


class AnswerForm(NamedTuple):
    """What is asked for.

    Attributes:
        scale: "%", "million" or the like, if the answer is to be counted in those.
        rate: something that may or may not be a percentage.
        share: a number out of 1.
        rounding: a rounded number.
        arrangements: a count for which "5!" is a factorial, not an exclamation.
        time: something for which "3:30" is a time, not a ratio.
    """

    scale: str = ""
    rate: bool = False
    share: bool = False
    rounding: bool = False
    arrangements: bool = False
    time: bool = False


def asked_by(question: str) -> AnswerForm:
    """Judged from the last sentence with a question mark on, or else from the last two."""
    sentences = [sentence for sentence in SENTENCE_END.split(question) if sentence.strip()]
    start = max((at for at, sentence in enumerate(sentences) if "?" in sentence), default=-2)
    asking = " ".join(sentences[start:]).lower()
    multiple = _MULTIPLE.search(asking)
    return AnswerForm(
        scale="%" if _PERCENT.search(asking) else multiple[1] if multiple else "",
        rate=bool(_RATE.search(asking)),
        share=bool(_SHARE.search(asking)),
        rounding=bool(_ROUNDING.search(asking)),
        arrangements=bool(_ARRANGEMENTS.search(asking)),
        time=bool(_TIME.search(asking)) and not _SHARE.search(asking),
    )
