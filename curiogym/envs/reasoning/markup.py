"""A reply's lines and answers without their Markdown and LaTeX dress."""

import re

from curiogym.envs.reasoning.latex import boxes, unboxed

# An asterisk with a term on both sides is a product, not emphasis.
_EMPHASIS = re.compile(
    r"(?<!\*)\*{2,}+(?!\(?-?\d)|(?<![\w)*])\*{2,}|(?<![^ :])\*(?=\S)"
    r"|(?<=\S)\*(?![\w(*\\]|-\d)|__|`|</?(?:b|i|em|strong)>"
)
_RULE_OR_FENCE = re.compile(r"(?:[-=_$ ]|\\[\[\]]|\\(?:begin|end)\{(?:align|eq|gather)[\w*]*\})*+")
_MATHS_MARKS = re.compile(r"(?:\b(?:US|AU|CA|NZ|HK))?\\?\$|(?<!\\)\\[()\[\]]|\\displaystyle")
_TEXT_STYLE = re.compile(r"\\(?:text(?:bf|it|rm)?|math(?:rm|bf)|mbox) ?\{([^{}]*)\}")
_THOUSANDS = re.compile(r"(?<=\d)(?:\{,\}|\\,|,\\!|[\u202f\u2009])(?=\d{3})")
_LATEX_SPACE = re.compile(r"(?<!\\)\\[ ,;:!]|\\q?quad|~(?=\D)")
_PICTURES = re.compile("[\u2600-\u27bf\u2b50\ufe0f\U0001f000-\U0001faff]")
_SUITS = "♠♣♥♦♭♯"  # pictures that an answer may need
_SAYS_ANSWER = re.compile(r"answer\b", re.IGNORECASE)


def lines(reply: str) -> list[str]:
    """The lines that say something, with any sentence about the answer taken out of LaTeX."""
    tidied = (_tidy(line) for line in reply.splitlines())
    return [line for line in tidied if not _RULE_OR_FENCE.fullmatch(line)]


def bare(answer: str) -> str:
    """An answer without its box, styling, dollar signs and closing full stop."""
    text = _THOUSANDS.sub("", _MATHS_MARKS.sub("", unboxed(_EMPHASIS.sub("", answer))))
    text = _LATEX_SPACE.sub(" ", _TEXT_STYLE.sub(r" \1 ", text))
    return " ".join(text.split()).rstrip(". ")


def _tidy(line: str) -> str:
    line = _PICTURES.sub(lambda found: found[0] if found[0] in _SUITS else " ", line)
    line = _EMPHASIS.sub("", line)
    if _SAYS_ANSWER.search(line):
        line = _TEXT_STYLE.sub(r" \1 ", line)
        if any(_SAYS_ANSWER.search(box.content) for box in boxes(line)):
            line = unboxed(line)
    return re.sub(r"[ \t\xa0]+", " ", line).strip()
