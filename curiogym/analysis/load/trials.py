"""A group's trials as compressed Arrow columns, so that memory holds only those being read."""

import io
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

TRIAL_KEYS = ["episode", "task", "repeat", "trial"]
FLAGS = ["invalid", "truncated"]
SMALL = 3_000  # rows
POOL = pa.system_memory_pool()  # Arrow's own would keep what it has freed from NumPy
WRITING = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
READING = pa.ipc.IpcReadOptions(use_threads=False)
Chunk = tuple[int, dict[str, Any]]  # its length, and each column as `_stored` gives it


class Trials:
    """Made of chunks of whole episodes, in their order. There is at least one, though empty."""

    def __init__(self, chunks: Iterable[pd.DataFrame]) -> None:
        self._chunks = [(len(c), {name: _stored(own) for name, own in c.items()}) for c in chunks]
        self.columns = list(dict.fromkeys(name for _, own in self._chunks for name in own))

    def __len__(self) -> int:
        return sum(length for length, _ in self._chunks)

    def table(self, wanted: Collection[str] | None = None) -> pd.DataFrame:
        """Those of the `wanted` columns that it has; by default, all."""
        names = [name for name in self.columns if wanted is None or name in wanted]
        if len(self) > SMALL:
            return _table(self._chunks, names)
        return _kept(self).take([self.columns.index(name) for name in names], axis=1)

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
        return (_table([chunk], self.columns).copy() for chunk in self._chunks)


@lru_cache(maxsize=40)
def _kept(trials: Trials) -> pd.DataFrame:
    """Small tables are read many times each, and decompressing would take most of that time."""
    return _table(trials._chunks, trials.columns).copy()


def trial_table(rows: pd.DataFrame, own: Iterable[str]) -> pd.DataFrame:
    """The rows with a study's `own` columns, in the order in which every table has them."""
    return rows.reindex(columns=[*TRIAL_KEYS, *sorted({*own} - {*TRIAL_KEYS, *FLAGS}), *FLAGS])


def _stored(column: pd.Series) -> Any:
    """Arrow would change or refuse lists and mixed types, so those stay as they are."""
    if pd.api.types.infer_dtype(column) == "string" and column.notna().any():
        codes, texts = pd.factorize(column, use_na_sentinel=False)
        texts = pa.array(np.asarray(texts, object), from_pandas=True, memory_pool=POOL)
        array = pa.DictionaryArray.from_arrays(codes, texts, memory_pool=POOL)
    elif (values := np.array(column)).dtype.kind in "biuf":
        array = pa.array(values, memory_pool=POOL)
    else:
        return values
    batch, sink = pa.record_batch([array], ["values"]), io.BytesIO()
    with pa.ipc.new_stream(sink, batch.schema, options=WRITING) as stream:
        stream.write(batch)
    return sink.getvalue()


def _values(stored: Any) -> Any:
    if not isinstance(stored, bytes):
        return stored
    array = pa.ipc.open_stream(stored, options=READING, memory_pool=POOL).read_next_batch()[0]
    if not isinstance(array, pa.DictionaryArray):
        return np.asarray(array)
    # Equal texts become one object, so that a row takes only a pointer to it.
    texts = [np.nan if text is None else text for text in array.dictionary.to_pylist()]
    return np.array(texts, object)[np.asarray(array.indices)]


def _table(chunks: list[Chunk], names: Iterable[str]) -> pd.DataFrame:
    def column(name: str) -> pd.Series:
        parts = [_values(own[name]) if name in own else np.full(n, np.nan) for n, own in chunks]
        values = np.concatenate(parts)
        return pd.Series(values, dtype=values.dtype, copy=False)

    return pd.DataFrame({name: column(name) for name in names}, copy=False)
