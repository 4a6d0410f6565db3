"""Build the missing-letter word lists from Debian's `wamerican` and `wamerican-small`.

    python scripts/build_words.py

Words come from the small dictionary, so they are common. Each line has a word and the order in
which its positions get hidden. With the first four hidden, and so with fewer, no other word of the
full dictionary fits.
"""

import random
import re
from itertools import combinations
from pathlib import Path

DICTIONARIES = Path("/usr/share/dict")
DATA = Path(__file__).parents[1] / "curiogym" / "envs" / "data"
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


def hiding_order(word: str, dictionary: set[str], rng: random.Random) -> str | None:
    differences = (
        {at for at in range(LENGTH) if other[at] != word[at]} for other in dictionary - {word}
    )
    rivals = [positions for positions in differences if len(positions) <= HIDDEN]
    safe = [
        positions
        for positions in combinations(range(LENGTH), HIDDEN)
        if not any(rival <= set(positions) for rival in rivals)
    ]
    if not safe:
        return None
    first = rng.choice(safe)
    rest = [at for at in range(LENGTH) if at not in first]
    return "".join(map(str, rng.sample(first, len(first)) + rng.sample(rest, len(rest))))


def main() -> None:
    rng = random.Random(0)
    dictionary = {word.lower() for word in nine_letter_words("american-english")}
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
            if word[:STEM] not in test_stems and (order := hiding_order(word, dictionary, rng)):
                lines.append(f"{word} {order}\n")
                if pool == "test":
                    test_stems.add(word[:STEM])
        (DATA / f"words_{pool}.txt").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
