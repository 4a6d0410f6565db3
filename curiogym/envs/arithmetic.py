"""Arithmetic for numbers that are stored, which gives the same bits on every machine.

The logarithms, powers and dot products of NumPy, BLAS and the C library vary with the processor.
Adding, multiplying and dividing in a fixed order do not, so these use nothing else.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

LN_2 = 0.6931471805599453


def log2(x: ArrayLike) -> Any:
    """Of positive numbers, by the series for artanh. It is exact for a power of 2."""
    _, twos = np.frexp(np.multiply(x, 0.7071067811865476))
    near_one = np.ldexp(x, -twos)
    ratio = (near_one - 1) / (near_one + 1)
    return twos + 2 * ratio * np.polyval([1 / n for n in range(23, 0, -2)], ratio * ratio) / LN_2


def log(x: ArrayLike) -> Any:
    return log2(x) * LN_2


def exp2(x: ArrayLike) -> Any:
    """By Taylor's series, around the nearest whole power."""
    twos = np.rint(x)
    rest, series = (x - twos) * LN_2, np.ones_like(twos)
    for n in range(13, 0, -1):
        series = 1 + series * rest / n
    return np.ldexp(series, twos.astype(np.intc))


def dot(rows: ArrayLike, weights: ArrayLike) -> Any:
    return np.cumsum(np.multiply(rows, weights), axis=-1)[..., -1]
