"""What the signs by the windows say."""

from itertools import combinations

LEVELS = range(1, 8)
UNKNOWN = LEVELS[-1]
# For a control trial: how many fish both signs name, and how many each allows. A list of one has
# no "or", so it is set only against a sign that rules out one. Both then have the same words.
CONTROL_COUNTS = [
    (named, fewer, more)
    for named in range(3, 8)
    for fewer, more in [(1, named - 1), *combinations(range(2, named - 1), 2)]
]


def published_phrase(level: int) -> str:
    return {1: "one_fish", UNKNOWN: "unknown_fish"}.get(level, "some_fish")
