"""Weights that make every task count the same, however many repeats of it were played."""

from typing import Any

import numpy as np
import pandas as pd

WEIGHT = "task weight"  # a column of its own, which no table of results shows


def with_task_weights(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows, each weighing 1 over its task's number of repeats. Equal weights are left out."""
    repeats = rows.groupby("task")["repeat"].transform("nunique")
    return rows.assign(**{WEIGHT: 1 / repeats}) if repeats.nunique() > 1 else rows


def weights_of(rows: pd.DataFrame) -> Any:
    """The rows' weights, scaled to a mean of 1."""
    if WEIGHT not in rows:
        return np.ones(len(rows))
    return (rows[WEIGHT] / rows[WEIGHT].mean()).to_numpy()


def effective_count(weights: Any) -> float:
    """How many equal units these unequal ones are worth (Kish 1965)."""
    return float(np.sum(weights) ** 2 / np.sum(np.square(weights)))
