"""An answer's mathematics, apart from the words round it."""

import re
from fractions import Fraction
from typing import NamedTuple

from curiogym.envs.reasoning.remarks import HEDGE
from curiogym.envs.reasoning.spelling import SMALL_NUMBERS, uncased

SCALES = {
    "%": Fraction(1, 100),
    "thousand": Fraction(10**3),
    "million": Fraction(10**6),
    "billion": Fraction(10**9),
    "trillion": Fraction(10**12),
}
_FUNCTIONS = r"(?:sqrt|sin|cos|tan|cot|sec|csc|log|exp|and)\b"
WORD = re.compile(rf"(?<![\\\w{{])(?!{_FUNCTIONS})[^\W\d_]{{3,}}")
CHANGES_A_NUMBER = re.compile(
    r"\b(?:than|least|most|over|under|above|below|between|minus|negative|plus|squared|cubed|root"
    r"|sqrt|sin|cos|tan|log|ln|pi|factorial|half|thirds?|(?:four|fif|six|eigh|ten)ths?|twice"
    r"|(?:hundred|thousand|[mb]illion|trillion)(?:th)?s?|dozens?|percent|up to)\b"
    rf"|\d(?:, | and | \()(?:{'|'.join(SMALL_NUMBERS)})\b",
    re.IGNORECASE,
)
_DECIMAL = r"-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?"
PLAIN_NUMBER = re.compile(_DECIMAL)
_NUMBER = re.compile(
    rf"(?<!\S)({_DECIMAL}(?:/\d+| \\times 10\^\{{?-?\d+\}}?)?"
    r"|-?\d*\\[dt]?frac\{\d+\}\{\d+\})[,!]?(?!\S)"
)
_SYMBOL = (
    r"(?:[kcmnμ]?m|[km]?g|m?s|h|hr|m?[lL]|ft|in|lb|oz|yd|mi|sq|[kM]?(?:J|W|V|N|Pa|Hz|eV)|[ACKΩ])"
)
_UNIT = rf"(?:[a-z]{{3,}}|{_SYMBOL})(?: ?\^\{{?-?[123]\}}?)?"
_UNITS = re.compile(rf" {_UNIT}(?:(?: ?/ ?| \\(?:cdot|times) | (?:an? |of )?){_UNIT})*+$")
_PLAIN_WORD = re.compile(
    rf"\(?(?:[^\W\d_]+(?:['’/.-][^\W\d_]+)+|[^\W\d_]{{2,}}|[aI=])['’.,:)!]*|{_UNIT}"
)
# What may stand before "= 18": a name, or a sum such as "9 eggs * 2", but no other answer.
_WORKING = re.compile(r"(?!.*(?:[,;] |\band\b))(?:\D*|.*\d[^\d=]*(?:[-+*/]|\\times)[^\d=]*\d.*)")
_SCALE = re.compile(rf"(?<=[\d}})]) ?({'|'.join(SCALES)})(?!\w)")
_PLURAL = re.compile(r"(?<=\w\w)s$")  # "ms" is not several "m"
# "$" and "°" are dropped, so their names must be too.
_UNSAID = {"dollar", "euro", "degree"}


class Quantity(NamedTuple):
    """The parts of an answer such as "She has 2 million eggs"."""

    value: str
    scale: str
    words: frozenset[str]


def quantity(answer: str) -> Quantity:
    """If words negate or bound the number, or there are several numbers, they stay in the value."""
    scales = _SCALE.findall(answer)
    scale = scales[0] if len(scales) == 1 else ""
    # A scale inside an expression, as in "50% + 1", belongs to the expression.
    value, words = _apart(_SCALE.sub("", answer) if scale else answer)
    if scale and not _SCALE.sub("\0", answer).partition("\0")[0].endswith(value):
        return Quantity(answer, "", frozenset())
    stems = (_PLURAL.sub("", uncased(word.strip("().,:!"))) for word in words)
    return Quantity(value, scale, frozenset(stems) - _UNSAID)


def _apart(answer: str) -> tuple[str, list[str]]:
    if HEDGE.search(answer) or CHANGES_A_NUMBER.search(answer):
        return answer, []
    working, _, result = answer.replace("≈", "=").rpartition("=")
    if WORD.search(working) and _WORKING.fullmatch(working):
        answer = result.strip()
    numbers, words = _NUMBER.findall(answer), _NUMBER.sub(" ", answer).split()
    # "2 ab" is algebra
    if len(numbers) == 1 and WORD.search(answer) and all(map(_PLAIN_WORD.fullmatch, words)):
        return numbers[0], words
    if (units := _UNITS.search(answer)) and answer[units.start() - 1] not in "=+-*/<>,":
        return answer[: units.start()], re.sub(r"[{}]| (?=\^)", "", units[0]).split()
    return answer, []
