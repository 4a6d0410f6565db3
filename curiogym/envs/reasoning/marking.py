"""Whether a free answer is the right one.

math-verify decides what is equal as mathematics. It is kept from what it is too generous with:
to it "listen" equals "silent", "1 2" equals 3, and "18 \\text{ or 19}" equals 18.
"""

import re
from fractions import Fraction

from curiogym.envs.reasoning.maths import equal_as_maths
from curiogym.envs.reasoning.replies import HEDGE, bare

_SPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"[−–]", "-"),
        (r"[€£¥°]", ""),
        (r"(?<=\d)(?=(?:cm|km|kg)$)", " "),
        (r"\*\*", "^"),
        (r"(?<=\d)/(?=(?:hour|day|week|month|year)\b)", " per "),
        (r"% of (?=[a-z]{3})", "% "),
        (r"√(\d+|\w|\([^()]*\))", r"\\sqrt{\1}"),
        (r"(?<=\d) (\d+)/(\d+)", r"\\frac{\1}{\2}"),
        (r"^(-?[\d.]+)e([-+]?\d+)$", r"\1 \\times 10^{\2}"),
        (r'^["“](.*?)\.?["”]$', r"\1"),
    ]
]
_FUNCTIONS = r"(?:sqrt|sin|cos|tan|cot|sec|csc|log|exp|and)\b"
_WORD = re.compile(rf"(?<![\\\w{{])(?!{_FUNCTIONS})[^\W\d_]{{3,}}")
_UNITS = re.compile(r"(?: (?:[a-z]{3,}|[ckm]m|kg|ft)(?: ?\^\{?[23]\}?)?)+$", re.IGNORECASE)
_NUMBER = re.compile(r"(?<!\S)(-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?),?(?!\S)")
_PLAIN_WORD = re.compile(r"[^\W\d_][^\W\d_]+(?:['’/-][^\W\d_]+)*[,:]?|[aAImgshL=]")
_SHORT_UNITS = {"m", "g", "s", "h", "L", "cm", "km", "mm", "kg", "ft", "lb", "oz", "ml", "mL"}
_CHANGES_A_NUMBER = re.compile(
    r"\b(?:than|least|most|over|under|above|below|between|minus|negative|plus|squared|cubed|root"
    r"|sqrt|sin|cos|tan|log|ln|pi|factorial|half|thirds?|hundred|thousand|[mb]illion|dozen)\b"
    r"|\d(?:,| and) (?:zero|one|two|three|four|five|six|seven|eight|nine|ten)\b",
    re.IGNORECASE,
)
_RUN_OF_NUMBERS = re.compile(r"\d +\d|(?:^|=) ?-?[\d.]+ ?= ?-?[\d.]+ ?(?:=|$)")
_LETTERED = re.compile(r"\(? ?([A-E]) ?(?:[).:] ?(.*))?")


def matches(right: str, given: str) -> bool | None:
    """`None` if math-verify ran out of time."""
    right, given = _respelt(right), _respelt(given)
    if right.casefold().split() == given.casefold().split():
        return True
    # NuminaMath's options are part of the question, and its answer may be "(C) 18".
    if lettered := _LETTERED.fullmatch(right):
        if chosen := _LETTERED.fullmatch(given):
            rest = chosen[2] or ""
            return chosen[1] == lettered[1] and not re.search(r"\b(?:[A-E]|or)\b", rest)
        return bool(lettered[2]) and matches(lettered[2], given)
    if right.isalpha() or _RUN_OF_NUMBERS.search(given):
        return False
    (right, right_words), (given, given_words) = _apart(right), _apart(given)
    if right_words and given_words and not right_words <= given_words:
        return False
    if _WORD.search(right) or _WORD.search(given):
        return False
    if _NUMBER.fullmatch(right) and _NUMBER.fullmatch(given):
        return Fraction(right.replace(",", "")) == Fraction(given.replace(",", ""))
    return right == given or equal_as_maths(right, given)


def _respelt(answer: str) -> str:
    answer = bare(answer)
    for pattern, replacement in _SPELLINGS:
        answer = pattern.sub(replacement, answer)
    return answer


def _apart(answer: str) -> tuple[str, set[str]]:
    """The mathematics and the words round it, as in "She has 18 eggs" or "1/2 cup"."""
    if HEDGE.search(answer) or _CHANGES_A_NUMBER.search(answer):
        return answer, set()
    numbers, words = _NUMBER.findall(answer), _NUMBER.sub(" ", answer).split()
    prose = _WORD.search(answer) or _SHORT_UNITS.issuperset(words)  # "2 ab" is algebra
    if len(numbers) == 1 and prose and all(map(_PLAIN_WORD.fullmatch, words)):
        return numbers[0], {word.casefold() for word in words}
    if units := _UNITS.search(answer):
        return answer[: units.start()], set(units[0].casefold().split())
    return answer, set()
