"""Stored numbers that can be taken in two ways."""

import re
from collections.abc import Iterable

from curiogym.envs.reasoning.odd_rows import OddRowError


def _amount(number: str) -> re.Pattern[str]:
    """The number, with any sign, currency, exponent and unit."""
    return re.compile(rf"[-+−$€£ ]*(?:{number})(?:[eE][-+]?\d+)?(?: ?[%$€£°]| ?[^\W\d][^\d,]*)?")


_COMMA_STYLE = _amount(
    r"\d[\d. \xa0\u202f']*,(?:\d\d?|\d{4,})|(?:0|\d{4,}|\d+(?:[. ]\d{3})+),\d+|\d+(?:\.\d{3}){2,}"
)
_POINT_STYLE = _amount(r"[\d,]*\.(?:\d\d?|\d{4,})|(?:0|\d{4,})\.\d+|\d+(?:,\d{3}){2,}")
_ACCOUNTING = re.compile(r"\([$€£]?[\d.]+\)|[\d.,]+-")
_EITHER_STYLE = _amount(r"[1-9]\d{0,2}[.,]\d{3}")


class Separators:
    """What a set's answers show of how it writes numbers. A point is expected."""

    def __init__(self, answers: Iterable[str], semicolons: bool) -> None:
        """Spreadsheets save with semicolons where the decimal mark is a comma."""
        distinct = set(answers)
        commas = semicolons or any(map(_COMMA_STYLE.fullmatch, distinct))
        self._in_doubt = commas and not any(map(_POINT_STYLE.fullmatch, distinct))

    def check(self, answer: str) -> None:
        if _ACCOUNTING.fullmatch(answer):
            raise OddRowError(
                "an unclear sign", f"answer {answer!r:.80} is ambiguous; write -3 or 3"
            )
        if _COMMA_STYLE.fullmatch(answer):
            advice = "write 1.5, or 1, 5 for two numbers"
        elif self._in_doubt and _EITHER_STYLE.fullmatch(answer):
            advice = "write 1250 for the whole number, or 1.2500 for the decimal"
        else:
            return
        raise OddRowError(
            "a possible decimal comma", f"answer {answer!r:.80} is ambiguous; {advice}"
        )
