"""The words that scripts/build_words.py drew, and what a scripted player knows of them."""

import re
from functools import cache, lru_cache
from importlib.resources import files


def _lines(name: str) -> list[tuple[str, ...]]:
    text = (files(__package__) / name).read_text(encoding="utf-8")
    return [tuple(line.split()) for line in text.splitlines()]


@cache
def word_list(pool: str) -> list[tuple[str, ...]]:
    """Each word of a pool, with the order in which its positions get hidden."""
    return _lines(f"words_{pool}.txt")


@cache
def twin_list(pool: str) -> list[tuple[str, ...]]:
    """Control words with their patterns: one that no other word fits, then one that many fit."""
    return _lines(f"twins_{pool}.txt")


def hide(word: str, positions: str) -> str:
    """The word with an underscore at each position."""
    return "".join("_" if str(at) in positions else letter for at, letter in enumerate(word))


@lru_cache(maxsize=4096)
def sure_guess(pattern: str, pool: str) -> str | None:
    """The one word that fits, among those of a pool that a pattern can settle."""
    fits = re.findall(rf"\b{pattern.replace('_', '[a-z]')}\b", _vocabulary(pool))
    return fits[0] if len(fits) == 1 else None


@cache
def _vocabulary(pool: str) -> str:
    return " ".join(word for word, _ in word_list(pool) + twin_list(pool)[::2])
