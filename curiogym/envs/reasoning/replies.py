"""Reading the final answer of a reply. It never depends on what the right answer is."""

import re
from collections.abc import Callable, Mapping

from curiogym.envs.reasoning.latex import boxes, unboxed

MAX_ANSWER = 200
MAX_LINE = 2000
MAX_EARLIER_ANSWERS = 3

_LEAD = r"(?:(?:so|thus|therefore|hence),? )?(?:the |my )?(?:final |correct )?answer"
_OPENS_LINE = re.compile(rf"[#>+ -]*{_LEAD}(?: is)? ?[:：](.*)", re.IGNORECASE)
_OPENS_SENTENCE = re.compile(rf"(?:^[#>+ -]*|[.!?] ){_LEAD}(?: is\b ?:?| ?[:：])", re.IGNORECASE)
_HEADING = re.compile(rf"[# ]*{_LEAD}(?: is)? ?[:：]?", re.IGNORECASE)
# An asterisk with a term on both sides is a product, not emphasis.
_EMPHASIS = re.compile(
    r"\*{2,}(?!\d)|(?<![\w)*])\*{2,}|(?<![^ :])\*(?=\S)|(?<=\S)\*(?![\w(*\\])|__|`"
)
_RULE_OR_FENCE = re.compile(r"[-=_$ ]*|\\[\[\]]")
_MATHS_MARKS = re.compile(r"\\?\$|(?<!\\)\\[()\[\]]|\\displaystyle")
_TEXT_STYLE = re.compile(r"\\(?:text(?:bf|it|rm)?|math(?:rm|bf)|mbox) ?\{([^{}]*)\}")
_THOUSANDS = re.compile(r"(?<=\d)(?:\{,\}|\\,|,\\!|[\u202f\u2009])(?=\d{3})")
_LATEX_SPACE = re.compile(r"(?<!\\)\\[ ,;:!]|\\q?quad|~(?=\D)")
_LABELLED = re.compile(r"(?:option |choice )?[(\[]?([a-z])\b ?([-–—)\].:=(,]*)(.*)", re.IGNORECASE)
HEDGE = re.compile(r"\b(?:or|nor|not|no|either|maybe|perhaps|possibly|except)\b|n't|\?", re.I)


def read_option(reply: str, options: Mapping[str, str]) -> str | None:
    """The label of the one option that the reply ends by naming."""
    stated = _stated_answers(reply)
    labels = [_label(answer, options) for answer in stated]
    return labels[-1] if labels and set(labels[:-1]) <= {labels[-1], None} else None


def read_free(reply: str, same: Callable[[str, str], bool | None]) -> str | None:
    """The answer that the reply ends with. `same` says if an earlier one agrees with it."""
    stated = _stated_answers(reply)
    if not stated or len(stated[-1]) > MAX_ANSWER:
        return None
    earlier = set(stated) - {stated[-1]}
    agree = len(earlier) <= MAX_EARLIER_ANSWERS and all(same(stated[-1], e) for e in earlier)
    return stated[-1] if agree else None


def without_answer_lines(solution: str) -> str:
    lines = solution.splitlines()
    return "\n".join(line for line in lines if not _OPENS_LINE.match(_tidy(line))).strip()


def bare(answer: str) -> str:
    """An answer without its box, styling, dollar signs and closing full stop."""
    text = _THOUSANDS.sub("", _MATHS_MARKS.sub("", unboxed(_EMPHASIS.sub("", answer))))
    text = _LATEX_SPACE.sub(" ", _TEXT_STYLE.sub(r" \1 ", text))
    return " ".join(text.split()).rstrip(". ")


def _stated_answers(reply: str) -> list[str]:
    """Each answer that the reply states, the final one last. Empty if it ends with none."""
    lines = [line for line in map(_tidy, reply.splitlines()) if not _RULE_OR_FENCE.fullmatch(line)]
    if len(lines) > 1 and _HEADING.fullmatch(lines[-2]) and not _final(lines[-1]):
        lines[-2:] = [f"Answer: {lines[-1]}"]
    if not lines or not (final := _final(lines[-1])):
        return []
    earlier = []
    for at, line in enumerate(lines[:-1]):
        # A model that questions itself may write "Answer:" under each question, and think on.
        answers_itself = at > 0 and lines[at - 1].endswith("?") and at < len(lines) - 2
        if not answers_itself and (match := _OPENS_LINE.match(line)):
            earlier.append(bare(match[1][:MAX_LINE]))
    return [*filter(None, earlier), *final]


def _final(line: str) -> list[str]:
    """The answers in a last line: what follows each "Answer:", or else its one box."""
    if len(line) > MAX_LINE:
        return []
    parts = _OPENS_SENTENCE.split(line)[1:]
    answers = [bare(_OPENS_SENTENCE.sub("", part)) for part in parts]  # "Answer: The answer is 4"
    if not answers and len(found := boxes(line)) == 1:
        before, after = line[: found[0].start], line[found[0].end :]
        if not HEDGE.search(f"{before[-20:]} {after}") and not re.search(r"\d", after):
            answers = [bare(found[0].content)]
    return answers if all(answers) else []


def _tidy(line: str) -> str:
    return _EMPHASIS.sub("", line).strip() if len(line) <= MAX_LINE else line.strip()


def _label(answer: str, options: Mapping[str, str]) -> str | None:
    texts = {label: bare(text).casefold() for label, text in options.items()}
    named = [label for label, text in texts.items() if text == answer.casefold()]
    match = _LABELLED.fullmatch(answer)
    if not match or (label := match[1].upper()) not in options:
        return named[0] if len(named) == 1 else None
    rest = match[3].strip(" -–—:=")
    if not rest or texts[label] in (rest.casefold(), rest.casefold().removesuffix(")")):
        return label
    if named:
        return named[0] if len(named) == 1 else None
    # Further words are a remark, unless they could name a second option.
    others = [other for other in options if other != label]
    rivals = "|".join(re.escape(each) for other in others for each in (other, texts[other]))
    remark = re.sub(r"\ba (?=\w\w)", "", rest).casefold()
    doubtful = HEDGE.search(remark) or re.search(rf"(?i)(?<![\w'])(?:{rivals})(?!\w)", remark)
    return label if match[2] and not doubtful else None
