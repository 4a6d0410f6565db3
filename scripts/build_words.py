"""Build the missing-letter word lists from Debian's dictionaries.

    apt-get install wamerican-small wamerican wamerican-huge wbritish-huge
    python scripts/build_words.py

Words come from the small dictionary, so they are common. Each line has a word and the order in
which its positions get hidden. With the first four hidden, and so with fewer, no other word of the
two huge dictionaries fits.

The controls are twins: two patterns with five blanks in the same places, and the same four letters
in another order. One word fits the first, and at least six common ones fit the second.
"""

import random
import re
from collections import Counter, defaultdict
from itertools import combinations, permutations
from operator import itemgetter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Letters = NDArray[np.str_]  # a row for each word
DICTIONARIES = Path("/usr/share/dict")
DATA = Path(__file__).parents[1] / "curiogym" / "envs" / "missing_letter"
SIZES = {"test": 60, "train": 1500}
TWIN_SIZES = {"test": 60, "train": 300}
LENGTH, HIDDEN, STEM = 9, 4, 5
SHOWN_IN_TWINS, FEWEST_RIVALS = 4, 6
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


def twin_patterns(
    words: list[str], usual: set[str], huge: set[str], known: set[str], rng: random.Random
) -> list[list[tuple[str, str]]]:
    """Twins of `words` with their patterns. None of the `known` words fits an open pattern."""
    twins = []
    for shown in combinations(range(LENGTH), SHOWN_IN_TWINS):
        letters = itemgetter(*shown)
        rivals, fits = Counter(map(letters, usual)), Counter(map(letters, huge))
        taken, showing = set(map(letters, known)), defaultdict(list)
        for word in words:
            showing[letters(word)].append(word)
        for seen, own in list(showing.items()):
            if rivals[seen] >= FEWEST_RIVALS and seen not in taken:
                unique = [o for o in sorted(set(permutations(seen))) if fits[o] == 1 and showing[o]]
                pairs = ([showing[other][0], rng.choice(own)] for other in unique)
                twins += [[(word, pattern_of(word, shown)) for word in pair] for pair in pairs]
    return rng.sample(twins, len(twins))


def pattern_of(word: str, shown: tuple[int, ...]) -> str:
    return "".join(letter if at in shown else "_" for at, letter in enumerate(word))


def write_twins(pool: str, size: int, twins: list[list[tuple[str, str]]]) -> set[str]:
    """Each word and pattern is used once, and no unique word fits another twin's open pattern."""
    kept: list[tuple[str, str]] = []
    for unique, open_ in twins:
        uniques, opens = [w for w, _ in [*kept[::2], unique]], [p for _, p in [*kept[1::2], open_]]
        is_new = not {*unique, *open_} & {part for line in kept for part in line}
        clashes = [(unique[0], p) for p in opens] + [(word, open_[1]) for word in uniques]
        if is_new and not any(all(b in (a, "_") for a, b in zip(*c, strict=True)) for c in clashes):
            kept += [unique, open_]
        if len(kept) == size:
            break
    lines = "".join(f"{word} {pattern}\n" for word, pattern in kept)
    (DATA / f"twins_{pool}.txt").write_text(lines, encoding="utf-8")
    return {word for word, _ in kept}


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
    known: dict[str, set[str]] = {}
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
        known[pool] = {line.split()[0] for line in lines}

    every_word = {"".join(letters) for letters in huge}
    other_stems = {word[:STEM] for word in known["train"]}
    for pool, size in TWIN_SIZES.items():
        free = sorted(word for word in common if word[:STEM] not in other_stems)
        used = write_twins(
            pool, size, twin_patterns(free, dictionary, every_word, known[pool], rng)
        )
        other_stems = test_stems | {word[:STEM] for word in used}


if __name__ == "__main__":
    main()
