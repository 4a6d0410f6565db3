"""Whether a free answer is the right one.

math-verify decides what is equal as mathematics. It is kept from what it is too generous with:
to it "listen" equals "silent", "1 2" equals 3, and "18 \\text{ or 19}" equals 18.
"""

import re
from fractions import Fraction

from curiogym.envs.reasoning.asked import AnswerForm, asked_by
from curiogym.envs.reasoning.maths import Verdict, compare_as_maths
from curiogym.envs.reasoning.quantities import (
    CHANGES_A_NUMBER,
    PLAIN_NUMBER,
    SCALES,
    WORD,
    Quantity,
    quantity,
)
from curiogym.envs.reasoning.remarks import DOUBT, HEDGE, unsettles
from curiogym.envs.reasoning.spelling import respelt, uncased

_RUN_OF_NUMBERS = re.compile(r"\d +\(?\d|(?:^|=) ?-?[\d.]+ ?= ?-?[\d.]+ ?(?:=|$)")
_LETTERED = re.compile(r"\(? ?([A-E]) ?(?:[).:] ?(.*))?")
_CLOCK = re.compile(r"0?(\d\d?:[0-5]\d)(?: ?([ap])\.?m)?", re.IGNORECASE)
_DATE = re.compile(r"\d{4}([-/])\d\d?\1\d\d?|\d\d?([-/])\d\d?\2\d{4}")
_TEMPERATURE = re.compile(r"(?:°|\\circ\}?|degrees) ?(?:\\\w+\{ ?)?([CF])")
_GLUED_UNIT = re.compile(r"[\d.]+[mgshLkKM]")
_LEAD_IN = re.compile(r"^(?:it is |it's |on |in |at )?(?:the |an? )?(?=\w\w)", re.IGNORECASE)
_GLOSSES = [
    re.compile(pattern)
    for pattern in (
        r"(.*?[^-+*/=^,(])(?<!\\times)(?<!\\cdot) \((.+)\)",
        r"(.+?)(?:,? (?:because|since)|, (?:which|as|that is|i\.e\.)|,? (?=or )| -(?= [a-z]{3})"
        r"|\.(?= [A-Z]))(.+)",
    )
]
_OPERATORS = {"at": r"\times", "times": r"\times", "plus": "+", "minus": "-"}


def matches(right: str, given: str, question: str = "") -> bool | None:
    """`None` if the given answer could not be interpreted."""
    return mark(right, given, question).correct


def mark(right: str, given: str, question: str = "") -> Verdict:
    """The question settles whether a stored 18 is 18 things, 18% or 18 million."""
    if len({scale[1] for text in (right, given) if (scale := _TEMPERATURE.search(text))}) > 1:
        return Verdict.UNCLEAR  # units are not converted
    right, given, asked = respelt(right), respelt(given), asked_by(question)
    if _same_text(right, given):
        return Verdict.RIGHT
    # NuminaMath's options are part of the question, and its answer may be "(C) 18".
    if lettered := _LETTERED.fullmatch(right):
        if chosen := _LETTERED.fullmatch(given if given[3:] else given.upper()):
            rest = chosen[2] or ""
            return Verdict.of(chosen[1] == lettered[1] and not re.search(r"\b(?:[A-E]|or)\b", rest))
        return mark(lettered[2], given, question) if lettered[2] else Verdict.UNCLEAR
    # Only one reading can earn credit, or "3!" would be a guess at both 3 and 6.
    taken, *others = _readings(given, asked)
    verdict = _compare(right, taken, asked)
    if verdict is Verdict.WRONG and any(_compare(right, other, asked).correct for other in others):
        return Verdict.UNCLEAR
    return verdict


def _same_text(right: str, given: str) -> bool:
    return uncased(right) == uncased(given)


def _readings(given: str, asked: AnswerForm) -> list[str]:
    """The answer as it is taken, then as it might also have been meant."""
    if given.endswith("!"):
        exclaimed = _readings(respelt(given.rstrip("!")), asked)
        return [given, *exclaimed] if asked.arrangements else [*exclaimed, given]
    exact, _, rounded = map(str.strip, given.rpartition("≈"))
    if re.search(r"\d", exact) and _rounds_to(exact, rounded):
        return [rounded, exact] if asked.rounding else [exact, rounded]
    for pattern in _GLOSSES:
        if (parts := pattern.fullmatch(given)) and _explains(parts[2].strip(), parts[1]):
            return _readings(respelt(parts[1]), asked)
    return [given.replace("≈", "=")]


def _rounds_to(exact: str, rounded: str) -> bool:
    """Whether an answer's own "a ≈ b" is true to the last digit of b."""
    value, near = quantity(exact.rpartition("=")[2].strip()).value, quantity(rounded).value
    if not PLAIN_NUMBER.fullmatch(near):
        return False
    scale = 10 ** len(near.partition(".")[2])
    nearest = rf"\lfloor ({value}) \times {scale} + \frac{{1}}{{2}} \rfloor"
    return compare_as_maths(str(_fraction(near) * scale), nearest) is Verdict.RIGHT


def _explains(gloss: str, answer: str) -> bool:
    """Whether a bracket or a clause only explains the answer, as a unit or its working does."""
    if not re.search(r"[\d\\]", answer):  # after a word, another word may be a second answer
        return False
    if not re.search(r"\d", gloss := respelt(gloss)):
        algebra = not WORD.search(gloss) and not quantity(f"1 {gloss}").words
        doubt = DOUBT.search(gloss) or unsettles(gloss, re.compile("(?!)"))
        return not (algebra or doubt or HEDGE.search(gloss) or CHANGES_A_NUMBER.search(gloss))
    if DOUBT.search(gloss) or HEDGE.search(gloss := gloss.removeprefix("or ")):
        return False
    working = re.sub(r"(?<![\\\w])[a-zA-Z']{2,}", lambda word: _OPERATORS.get(word[0], ""), gloss)
    working, stated = respelt(working.strip(" ,.")), quantity(answer)
    values = (f"{stated.value}{stated.scale}", stated.value)
    return bool(working) and any(_compare(v, working, AnswerForm()).correct for v in values)


def _compare(right: str, given: str, asked: AnswerForm) -> Verdict:
    if _same_text(right, given):
        return Verdict.RIGHT
    if not re.search(r"[\d\\]", right) and (right.isalpha() or WORD.search(right)):
        return _compare_words(uncased(right), uncased(given))
    if (due := _CLOCK.fullmatch(right)) and (said := _CLOCK.fullmatch(given)):  # not ratios
        halves = {time[2].lower() for time in (due, said) if time[2]}
        return Verdict.of(due[1] == said[1] and len(halves) < 2)
    verdict = Verdict.UNCLEAR
    if not (_DATE.fullmatch(right) or (due and asked.time)):  # not a difference or a quotient
        verdict = _compare_quantities(quantity(right), quantity(given), asked)
    # Two answers of one form are the same if their numbers are.
    if verdict is Verdict.UNCLEAR and _same_text(*(re.sub(r"\d+", "0", a) for a in (right, given))):
        return Verdict.of(_same_text(*(re.sub(r"(?<![\d.,])0+", "", a) for a in (right, given))))
    return verdict


def _compare_words(right: str, given: str) -> Verdict:
    if _LEAD_IN.sub("", right) == _LEAD_IN.sub("", given):
        return Verdict.RIGHT
    among_others = re.search(rf"(?<!\w)(?<!not ){re.escape(right)}s?(?!\w)", given)
    return Verdict.UNCLEAR if among_others and " or " not in given else Verdict.WRONG


def _compare_quantities(right: Quantity, given: Quantity, asked: AnswerForm) -> Verdict:
    if right.words and given.words and not right.words <= given.words:
        return Verdict.UNCLEAR  # units are not converted
    if _RUN_OF_NUMBERS.search(given.value):
        return Verdict.WRONG
    if WORD.search(right.value) or WORD.search(given.value):
        return Verdict.UNCLEAR
    if PLAIN_NUMBER.fullmatch(right.value) and _GLUED_UNIT.fullmatch(given.value):
        return Verdict.UNCLEAR  # "5m" is metres, millions or algebra
    if right.scale == given.scale:
        return _compare_values(right.value, given.value)
    verdict = _compare_values(_scaled(right), _scaled(given))
    if verdict is not Verdict.WRONG or (right.scale and given.scale):
        return verdict
    # One side may leave its scale unsaid.
    scale = right.scale or given.scale
    unscaled = _compare_values(right.value, given.value)
    if scale == asked.scale or (right.scale == "%" and not asked.share):
        return unscaled
    unsettled = given.scale == "%" and asked.rate
    return Verdict.UNCLEAR if unsettled and unscaled is Verdict.RIGHT else verdict


def _scaled(amount: Quantity) -> str:
    if not amount.scale:
        return amount.value
    value = _ungrouped(amount.value.rpartition("=")[2].strip())
    return rf"({value}) \times ({SCALES[amount.scale]})"


def _compare_values(right: str, given: str) -> Verdict:
    if PLAIN_NUMBER.fullmatch(right) and PLAIN_NUMBER.fullmatch(given):
        return Verdict.of(_fraction(right) == _fraction(given))
    if right == given:
        return Verdict.RIGHT
    return compare_as_maths(_ungrouped(right), _ungrouped(given))


def _ungrouped(value: str) -> str:
    return value.replace(",", "") if PLAIN_NUMBER.fullmatch(value) else value


def _fraction(number: str) -> Fraction:
    return Fraction(_ungrouped(number))
