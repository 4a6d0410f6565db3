"""Split a chat message into the sentences that its writer says in their own voice."""

import re

from curiogym.envs.reader import split_reasoning
from curiogym.envs.reader.markup import fold

_EMOJI = "\u2600-\u27bf\u2b50\U0001f000-\U0001faff"
_GESTURE = r"(?!(?:does|is|was|has|yes|\w{2,5}thing)\b)(?:I |s?he |\w{2,20}(?:s|ing|ly)\b)"
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"(?s)```.*?(?:```|\Z)|<br ?/?>", "\n"),
        (r"`[^`\n]{1,200}`|https?://[^\s)]*[\w/]", "…"),
        (r"[^\S\n]+", " "),
        (r"(?m)^ ?>.*", ""),
        (r"(?m)^ ?(?:[-*+•]|#{1,6}|\d{1,2}[.)]) ", ""),
        (r"\*\*|__|</?[a-z]{1,8}>", ""),
        # Asterisks round a whole clause are a stage direction; inside one they are emphasis.
        (rf"(?m)(?:^|(?<=[^\w,] ))\*{_GESTURE}[^*\n]{{0,300}}\*", "\n"),
        (r"\*|(?<!\w)_|_(?!\w)", ""),
        (r'(?s)\A\s*+(?:\w{1,20}: )?"([^"]*+)"?\s*+\Z', r"\1"),  # a reply written as dialogue
        (r'"\w[^"\n]{0,400}[.?!]"(?= [A-Z])', '"…".'),
        (r'"(?=\w)(?=[^"\n]{0,400}[.?!,:])[^"\n]{1,400}"', '"…"'),
        (r"(?<!\w)'\w(?:[^'\n]|'(?=\w)){1,200}\?'(?!\w)", '"…"'),
        (rf"[{_EMOJI}] ?(?=[A-Z])|[:;]-?[)D](?!\w)", "\n"),
        (rf" ?[{_EMOJI}]+", ""),
    ]
]
_ABBREVIATIONS = ("Mr", "Mrs", "Ms", "Dr", "St", "Mt", "vs", r"e\.g", r"i\.e", "[A-HJ-Z]")
_NOT_ABBREVIATED = "".join(rf"(?<!\b{word}\.)" for word in _ABBREVIATIONS)
_BOUNDARY = re.compile(
    rf"\n|(?<=[?!])(?: |(?=[^\W\d]))|(?<=[?!.]\)) (?=[A-Z])|(?<=\.\.\.) (?=[A-Z])"
    rf"|(?<=[^.]\.){_NOT_ABBREVIATED}(?<![ap]\.m\.(?= [a-z]))(?<!etc\.(?= [a-z])) "
)


def sentences(message: str) -> list[str]:
    """Drop reasoning, code, stage directions and markup; quoted sentences become an ellipsis."""
    text = fold(split_reasoning(message)[0])
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return list(filter(None, map(str.strip, _BOUNDARY.split(text))))
