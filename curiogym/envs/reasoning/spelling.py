"""The many ways to type a piece of mathematics, as the one that math-verify reads rightly."""

import re

from curiogym.envs.reasoning.markup import bare

SMALL_NUMBERS = re.findall(
    r"\w+",
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen twenty",
)
_SUPERSCRIPT = re.compile("[⁺⁻]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_SIGNS = str.maketrans(
    dict(zip("⁺⁻⁰¹²³⁴⁵⁶⁷⁸⁹−–％", "+-0123456789--%", strict=True))
    | dict(zip("０１２３４５６７８９．－", "0123456789.-", strict=True))
    | dict.fromkeys("·⋅×", r" \times ")
    | {"∞": r"\infty ", "—": " - ", "½": r"\frac{1}{2}", "¼": r"\frac{1}{4}", "¾": r"\frac{3}{4}"}
)
_E_NOTATION = r"(?<![\w.])(\d+(?:\.\d+)?)\.?[eE]\+?(-?\d+)(?![\w.])"
_SPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r'^["“<](.*?)\.?["”>]$', r"\1"),
        (r"[€£¥₹]|\b(?:USD|EUR|GBP|Rs\b\.?)", ""),
        (r"(?:°|\^ ?\{?\\circ\}?)(?: ?[CF]\b)?", ""),
        (r" ?(?:\\?%|(?<=[\d}]) per ?cent\b)", "%"),
        (r"% of (?=[a-z]{3})", "% "),
        (r"\\approx\b|~", "≈"),
        (r"^ ?[≈=] ?", ""),
        (r"(?<=\d)(?=(?:[ckm]m|[km]g|m[lL]|mph|ft|lbs?|oz|hrs?|min|[ap]m)$)", " "),
        (r"(?<=\d )(m?)l\b", r"\1L"),  # the litre has both
        (r"(?<=\d )K(?=[gmJW]\b)", "k"),
        (r"(?<=\d)/(?=[a-z]{3,}$)(?!sqrt|pi)", " per "),
        (r"\*\*", "^"),
        (r"\^ ?(-\d+)", r"^{\1}"),
        (r"(?<=\d) ?[xX] ?(?=10\^)|(?<=\d) x (?=\d)", r" \\times "),
        (r"√(\d+|\w|\([^()]*\))", r"\\sqrt{\1}"),
        (r"(?<=\d) (\d+)/(\d+)", r"\\frac{\1}{\2}"),
        (r"(?<![\d.])\.(?=\d)", "0."),
        # Beside fractions or other powers of e, 2e-1 has Euler's number in it.
        (r"^(?=.*(?:\\frac|\be\b))(.*?(?<![\d.])\de)([-+]\d)(?!\d)", r"\1 \2"),
        (rf"(?<=[/÷^]) ?{_E_NOTATION}", r"(\1 \\times 10^{\2})"),
        (_E_NOTATION, r"\1 \\times 10^{\2}"),
        # math-verify takes 2(3) for 2 + 3
        (r"((?<![\w^.])\d+(?:\.\d+)?|\)(?=\(\d))\(", r"\1 \\times ("),
        (r"(?<![\d(\[{,])\b([1-9]\d{0,2}),(\d{3})(?= ?[-+*/=%\\])", r"\1\2"),
    ]
]
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(?:[ '’]\d{3})+(?:\.\d+)?")
_LETTERS = re.compile(r"\\?[^\W\d_]+")
_PROSE = re.compile(r"(?:[^\W\d_]|[ ,.'’!]|\b-\b)*+")
_SYMBOL = re.compile(
    r"(?!(?i:no|up|on|in|at|an|is|it|of|to|[ap]m)$)..?"  # R, mW
    r"|\\.+|sin|cos|tan|log|and"  # \Delta, and what stands between symbols
    r"|(?=.*[a-z])(?=.+[A-Z])(?!.*[a-z]{3})[a-zA-Z]+"  # MeV, AaBb
    r"|(?![a-z]*$|[A-Z]*$)[b-df-hj-np-tv-xzB-DF-HJ-NP-TV-XZ]+"  # Mgh
    r"|[MP](?:mol|bar|rad|bit|cal|ohm)s?|Cal"
)


def uncased(answer: str) -> str:
    """With its words in lower case. Symbols and units keep theirs: 5 mW is not 5 MW."""
    if _PROSE.fullmatch(answer) and not all(map(_SYMBOL.fullmatch, _LETTERS.findall(answer))):
        return answer.casefold()
    return _LETTERS.sub(
        lambda run: run[0] if _SYMBOL.fullmatch(run[0]) else run[0].casefold(), answer
    )


def respelt(answer: str) -> str:
    answer = _SUPERSCRIPT.sub(r"^{\g<0>}", bare(answer)).translate(_SIGNS)
    for pattern, replacement in _SPELLINGS:
        answer = pattern.sub(replacement, answer)
    answer = " ".join(answer.split())
    if _GROUPED.fullmatch(answer):
        return re.sub("[ '’]", "", answer)
    word = answer.casefold()
    return str(SMALL_NUMBERS.index(word)) if word in SMALL_NUMBERS else answer
