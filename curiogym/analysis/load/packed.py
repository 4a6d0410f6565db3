"""A group's trials, kept compressed, so that memory holds only those that are being read."""

import pickle
import zlib
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache

import numpy as np
import pandas as pd

TRIAL_KEYS = ["episode", "task", "repeat", "trial"]
FLAGS = ["invalid", "truncated"]
SMALL = 3_000  # rows


class PackedTrials:
    """Made of chunks of whole episodes, in their order. There is at least one, though empty."""

    def __init__(self, chunks: Iterable[pd.DataFrame]) -> None:
        self._chunks = [
            (len(chunk), {name: _compressed(column) for name, column in chunk.items()})
            for chunk in chunks
        ]
        names = dict.fromkeys(name for _, columns in self._chunks for name in columns)
        self.columns = list(names)

    def __len__(self) -> int:
        return sum(length for length, _ in self._chunks)

    def table(self, wanted: Collection[str] | None = None) -> pd.DataFrame:
        """Those of the `wanted` columns that it has; by default, all."""
        names = [name for name in self.columns if wanted is None or name in wanted]
        return _kept(self)[names].copy() if len(self) <= SMALL else self._unpacked(names)

    def first(self, episodes: int) -> pd.DataFrame:
        """The trials of the first so many episodes."""
        tables, seen = [], 0
        for chunk in self.chunks():
            number = pd.factorize(chunk["episode"])[0] + seen
            tables.append(chunk[number < episodes])
            if (seen := number.max(initial=seen - 1) + 1) >= episodes:
                break
        return pd.concat(tables, ignore_index=True)

    def chunks(self) -> Iterator[pd.DataFrame]:
        for chunk in self._chunks:
            yield pd.DataFrame({name: _joined([chunk], name) for name in self.columns})

    def _unpacked(self, names: Iterable[str]) -> pd.DataFrame:
        return pd.DataFrame({name: _joined(self._chunks, name) for name in names}, copy=False)


@lru_cache(maxsize=40)
def _kept(trials: PackedTrials) -> pd.DataFrame:
    """Small tables are read many times each, and unpacking would take most of that time."""
    return trials._unpacked(trials.columns).copy()


def trial_table(rows: pd.DataFrame, own: Iterable[str]) -> pd.DataFrame:
    """The rows with a study's `own` columns, in the order in which every table has them."""
    return rows.reindex(columns=[*TRIAL_KEYS, *sorted({*own} - {*TRIAL_KEYS, *FLAGS}), *FLAGS])


def _compressed(column: pd.Series) -> bytes:
    """Equal texts become one object, so that a row takes only a pointer to it."""
    if isinstance(column.dtype, pd.StringDtype):
        codes, texts = pd.factorize(column, use_na_sentinel=False)
        column = np.asarray(texts, object)[codes]
    return zlib.compress(pickle.dumps(np.asarray(column)), 1)


def _joined(chunks: Iterable[tuple[int, dict[str, bytes]]], name: str) -> pd.Series:
    parts = [
        pickle.loads(zlib.decompress(own[name])) if name in own else np.full(length, np.nan)
        for length, own in chunks
    ]
    values = parts[0] if len(parts) == 1 else np.concatenate(parts)
    return pd.Series(values, dtype=values.dtype, copy=False)
