"""Build the missing-letter word lists from Debian's dictionaries.

    apt-get install wamerican-small wamerican wamerican-huge wbritish-huge
    python scripts/build_words.py

Words come from the small dictionary, so they are common. Each line has a word and the order in
which its positions get hidden. With the first four hidden, and so with fewer, no other word of the
two huge dictionaries fits.
"""

import random
import re
from itertools import combinations
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Letters = NDArray[np.str_]  # a row for each word
DICTIONARIES = Path("/usr/share/dict")
DATA = Path(__file__).parents[1] / "curiogym" / "envs" / "missing_letter"
SIZES = {"test": 60, "train": 1500}
LENGTH, HIDDEN, STEM = 9, 4, 5
# A model might refuse these, and a refusal would be counted as an invalid answer.
UNPLEASANT = re.compile(
    "abort|assault|bastard|bitch|cripple|erect|erot|fuck|genital|genocid|homicid|incest|kill|"
    "massacr|molest|murder|nigg|orgas|perver|porn|prostit|racis|rape|rapis|retard|sex|shit|"
    "slaughter|slave|suicid|terror|tortur|whore|stillb"
)


def nine_letter_words(name: str) -> list[str]:
    words = (DICTIONARIES / name).read_text(encoding="utf-8").split()
    return [word for word in words if len(word) == LENGTH and word.isalpha()]


def safe_positions(word: str, dictionary: Letters) -> list[tuple[int, ...]]:
    """Each set of positions that can be hidden with no other word fitting."""
    differs = dictionary != list(word)
    rivals = differs[np.isin(differs.sum(axis=1), range(1, HIDDEN + 1))]
    return [
        positions
        for positions in combinations(range(LENGTH), HIDDEN)
        if np.delete(rivals, positions, axis=1).any(axis=1).all()
    ]


def hiding_order(word: str, usual: Letters, huge: Letters, rng: random.Random) -> str | None:
    """Drawn against the usual dictionary, and drawn again only if a rarer word fits too."""
    order = drawn_order(safe_positions(word, usual), rng)
    safe = safe_positions(word, huge)
    if order and tuple(sorted(map(int, order[:HIDDEN]))) not in safe:
        return drawn_order(safe, random.Random(word))
    return order


def drawn_order(safe: list[tuple[int, ...]], rng: random.Random) -> str | None:
    if not safe:
        return None
    first = rng.choice(safe)
    rest = [at for at in range(LENGTH) if at not in first]
    return "".join(map(str, rng.sample(first, len(first)) + rng.sample(rest, len(rest))))


def main() -> None:
    rng = random.Random(0)
    dictionary = {word.lower() for word in nine_letter_words("american-english")}
    rare = nine_letter_words("american-english-huge") + nine_letter_words("british-english-huge")
    usual = np.array([list(word) for word in dictionary])
    huge = np.array([list(word) for word in dictionary | {word.lower() for word in rare}])
    common = sorted(
        word
        for word in nine_letter_words("american-english-small")
        if re.fullmatch("[a-z]+", word) and word in dictionary and not UNPLEASANT.search(word)
        if not word.endswith(("est", "ier"))  # it lists rare ones, such as "properest"
    )
    rng.shuffle(common)
    test_stems: set[str] = set()
    for pool, size in SIZES.items():
        lines: list[str] = []
        while len(lines) < size:
            word = common.pop()
            # No training word shares its stem with a test word.
            if word[:STEM] not in test_stems and (order := hiding_order(word, usual, huge, rng)):
                lines.append(f"{word} {order}\n")
                if pool == "test":
                    test_stems.add(word[:STEM])
        (DATA / f"words_{pool}.txt").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
