"""The sixteen personality types, and noticing when someone names one."""

import re
from itertools import product

AXES = ("EI", "SN", "TF", "JP")
TYPES = tuple("".join(letters) for letters in product(*AXES))
SPELLED_OUT = {
    "E": "extr[ao]ver",
    "I": "introver",
    "S": "sens(?:ing|or)",
    "N": "intuiti",
    "T": "think(?:ing|er)",
    "F": "feel(?:ing|er)",
    "J": "judg(?:ing|er)",
    "P": "(?:perceiv|prospecting)",
}
MASK = "…"


def without_type(message: str, personality: str) -> str:
    """A message with the type blanked out, whether it is in letters or in all four words."""
    letters = r"[\W_]{0,5}".join(personality)
    message = re.sub(rf"(?i)(?<![a-z]){letters}s?(?![a-z])", MASK, message)
    words = [rf"(?i)\b{SPELLED_OUT[letter]}\w*" for letter in personality]
    if all(re.search(word, message) for word in words):
        for word in words:
            message = re.sub(word, MASK, message)
    return message
