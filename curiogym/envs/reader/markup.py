"""Reduce a reply to plain text, keeping the two things that markup says about the answer."""

import re
import unicodedata

from curiogym.envs.reader import phrases
from curiogym.envs.reader.reasoning import split_reasoning

FINAL = "☛"  # stands before whatever \boxed{}, <answer> or a JSON key presents as the answer
MENTION = "§"  # reserved for commitment.py

_CHARACTERS = str.maketrans(
    dict.fromkeys("‘’ʼ", "'")
    | dict.fromkeys("“”„«»「」", '"')
    | dict.fromkeys("‐‑‒–−", "-")
    | dict.fromkeys("\u200b\u200c\u200d\ufe0f\ufeff")
    | dict.fromkeys(f"{FINAL}{MENTION}\0\t", " ")
    | {"—": " - ", "⁄": "/", "。": ".", "\r": "\n", "→": " so "}
)
_KEY = r"(?:final[_ ]?)?(?:answer|choice|rating|score|guess|word|prediction|selection)"
_REWRITES = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in [
        (r'"(?:reason\w{0,3}|explanation|rationale|thoughts?)": ?"(?:[^"\\]|\\.)*+"', ""),
        (r"```(?:\w{1,12}(?=\n[^`]))?|<\|\w{1,20}\|>|<br ?/?>|\\n(?!e[gq])", "\n"),
        (r"\\(?:text\w{0,2}|math\w{2,3}|displaystyle|left|right|q?quad)\b|\\[,;! ()\[\]]|\$", " "),
        (r"\\[dt]?frac\{(\d+)\}\{(\d+)\}", r"\1/\2"),
        (rf"\\(?:boxed|fbox)|<{_KEY}>\s*|[\"']{_KEY}[\"'] ?:\s*", f" {FINAL}"),
        (r"</?(?:b|i|u|em|strong|code)>", "*"),
        (r"</\w{1,20}>|<(?:p|div|response|output)>", "\n"),
        (r"(?<=[a-z])\*{1,3}(?=[a-z])|\\(?=[_*])", ""),  # bold inside a word
        (r"(?<=[a-z])[(\[]([a-z]{1,2})[)\]](?=[a-z])", r"\1"),  # ab(a)nd(o)ned
        (r"(?m)^ *+(?:[-*+•>]|#{1,6}) ", ""),
        (r"(?<!\w)_{1,2}([a-z\d]{1,30})_{1,2}(?!\w)(?! _)", r'"\1"'),
        (r"~~[^~\n]{1,80}~~", " "),  # struck out
        (r"[*`\"]+|(?<!\w)'|'(?!\w)", '"'),
        (r"=>|->", " so "),
        (r"[^\w\n.,:;!?'\"()/=%&|+☛-]+", " "),
        (r" ?\n\s*", "\n"),
    ]
]
_ANSWER_LINE = re.compile(r"(?:^|(?<=[.!] ))\"?(?:final )?answer\"?:\s?(.+)", re.I | re.MULTILINE)
# "If it lights, I will answer:" announces a later move.
IF_THEN = re.compile(r"(?:^|[.!?\n] ?)if [^.!?\n]{1,200}(?:will|'ll|would)\b[^.!?\n]{0,80}\s*\Z")
_BOLD = re.compile(r"\*\*([^*\n]{1,80})\*\*(:?)")
MOST_BOLD = 100


def answer_line(reply: str) -> tuple[str, str]:
    """The last line of the form "Answer: ...", and all after it.

    There is none if it is taken back, is quoted as an example, or ends a list of such lines.
    """
    text = plain(reply) if "answer" in reply.lower() else ""
    if not (lines := list(_ANSWER_LINE.finditer(text))):
        return "", ""
    lead_in = text[: lines[-1].start()].rstrip().rpartition("\n")[2].lower()
    clause, rest = lead_in.rpartition(", ")[2], text[lines[-1].end() :]
    is_aside = (
        phrases.QUOTES_NEXT_LINE.search(clause) if clause.endswith(":") else "answer:" in lead_in
    )
    if lines[1:] and IF_THEN.search(lead_in[-300:]):
        return lines[-2][0], ""
    if is_aside or phrases.RETRACTION.search(rest.lower()):
        return "", ""
    return lines[-1][0], rest


def emphasised(reply: str) -> list[str]:
    """The words in bold, but for headings."""
    spans = _BOLD.findall(split_reasoning(reply)[0])[-MOST_BOLD:] if "**" in reply else []
    return [words for words, colon in spans if not (colon or words.endswith(":"))]


def plain(reply: str) -> str:
    """Drop reasoning and markup. Emphasis and quotes of every kind become straight quotes."""
    text = fold(split_reasoning(reply)[0])
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text.strip()


def fold(text: str) -> str:
    """Replace full-width and typographic characters with their ordinary forms."""
    if not text.isascii():
        # In pieces, because normalising a long run of combining marks takes quadratic time.
        pieces = (text[i : i + 256] for i in range(0, len(text), 256))
        text = "".join(unicodedata.normalize("NFKC", piece) for piece in pieces)
    return text.translate(_CHARACTERS)
