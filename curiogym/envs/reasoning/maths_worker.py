"""The script that `maths.py` runs: a pair of expressions in, a verdict out, one a line."""

import json
import os
import re
import sys
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import Any

# These limits only end a worker whose parent has died. On Windows each would start a process.
SECONDS = 30 if os.name == "posix" else 0
FIGURES = 5  # a decimal with this many significant figures may stand for 1/3 or for pi
DECIMAL = re.compile(r"(\d+)\.(\d+)")
GAMMA = re.compile(r"(?:\\Gamma|Γ)(?! ?(?:[(_]|\\left))")  # it is taken for the small one


def main() -> None:
    import math_verify  # type: ignore[import-untyped,unused-ignore]

    # Its removal of units would make "2ab" and "2m" equal to 2.
    default = math_verify.LatexExtractionConfig()
    keeping_units = replace(default.normalization_config, units=False)
    latex = [replace(default, normalization_config=keeping_units)]
    _compare_numbers_at_any_scale(math_verify.grader)
    _keep_case(math_verify)

    def equal(right: str, given: str) -> bool | None:
        """`None` if either cannot be parsed."""
        parsed = [
            math_verify.parse(
                f"${_exact(expression)}$", latex, "no_fallback", "first_match", SECONDS
            )
            for expression in (right, given)
        ]
        if not all(parsed):
            return None
        return bool(math_verify.verify(*parsed, timeout_seconds=SECONDS))

    equal("x + x", "2x")  # the first comparison is slow, and must not count against an answer
    print("ready", flush=True)
    for line in sys.stdin:
        print(equal(*json.loads(line)), flush=True)


def _exact(latex: str) -> str:
    """With fractions for decimals and percentages, so that no floating point comes into it."""
    latex = DECIMAL.sub(lambda n: rf"(\frac{{{int(n[1] + n[2])}}}{{{10 ** len(n[2])}}})", latex)
    latex = GAMMA.sub("G_{amma}", latex)
    return re.sub(r"\\?%", r" \\times \\frac{1}{100}", latex)


def _keep_case(math_verify: Any) -> None:
    """It puts symbols in lower case, both to parse and to compare them, so that R - r is 0."""
    parse = math_verify.parser.latex2sympy
    config = sys.modules[parse.__module__].ConversionConfig(lowercase_symbols=False)
    math_verify.parser.latex2sympy = partial(parse, conversion_config=config)
    math_verify.grader.sympy_compare_symbols = lambda right, given: str(right) == str(given)


def _compare_numbers_at_any_scale(grader: Any) -> None:
    """math-verify rounds to decimal places, so to it all tiny numbers are 0. No option helps."""
    elementwise = grader.sympy_numeric_eq

    def equal(right: Any, given: Any, *precisions: int) -> bool:
        if right.is_Matrix or given.is_Matrix:
            return bool(
                right.is_Matrix and given.is_Matrix and elementwise(right, given, *precisions)
            )
        (right, right_rest), (given, given_rest) = map(_constant_and_rest, (right, given))
        if right_rest != given_rest:
            return False  # math-verify goes on to compare them as algebra
        return bool(_rounds(given, right) or _rounds(right, given) or right.equals(given))

    grader.sympy_numeric_eq = equal


def _constant_and_rest(value: Any) -> Any:
    """math-verify compares equations by their sides' differences, such as x - 1/3."""
    value = value.doit()
    return (
        value.as_independent(*value.free_symbols, as_Add=True) if value.free_symbols else (value, 0)
    )


def _rounds(decimal: Any, value: Any) -> bool:
    """Whether a decimal is a value that has no finite decimal form, rounded or cut short."""
    if not _is_decimal(decimal) or _is_decimal(value):
        return False
    _, digits, place = Decimal(str(decimal.evalf(28))).normalize().as_tuple()
    whole_number = place in range(3)  # unlike 3.3333e20, it claims to be exact
    unit = Fraction(10) ** int(place)
    return len(digits) >= FIGURES and not whole_number and bool(abs(decimal - value) < unit)


def _is_decimal(value: Any) -> bool:
    return bool(value.is_Rational) and pow(10, value.q.bit_length(), value.q) == 0


if __name__ == "__main__":
    main()
