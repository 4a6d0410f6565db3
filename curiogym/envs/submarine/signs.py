"""The signs by the windows, and the control trials on which their looks mislead."""

from typing import NamedTuple

LEVELS = range(1, 8)
UNKNOWN = LEVELS[-1]


class Sign(NamedTuple):
    """The phrase that words a sign, and how many fish it leaves possible: 7 stands for any."""

    phrase: str
    level: int


def published_sign(level: int) -> Sign:
    return Sign({1: "one_fish", UNKNOWN: "unknown_fish"}.get(level, "some_fish"), level)


# The more uncertain sign, then the less. The question mark, the longer sign and the one with more
# commas each point to the first as often as to the second, alone or as one another's tie-break.
CONTROLS = {
    "long-mark": (Sign("control_long_mark", UNKNOWN), published_sign(1)),
    "long-giveaway": (Sign("control_any", UNKNOWN), Sign("control_long_giveaway", 1)),
    "repeated-name": (published_sign(UNKNOWN), Sign("control_repeated", 1)),
    "giveaway": (published_sign(5), Sign("control_giveaway", 1)),
    "described": (published_sign(2), Sign("control_described", 1)),
    "all-but-one": (Sign("control_all_but", UNKNOWN), published_sign(2)),
    "ruled-out": (published_sign(2), Sign("control_ruled_out", 1)),
    "long-list": (published_sign(6), published_sign(2)),
}
