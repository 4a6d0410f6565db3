"""The rows and columns that each model of the ratings is fitted to."""

from collections.abc import Sequence

import pandas as pd

from curiogym.analysis.stats.computable import CannotComputeError, require_varying
from curiogym.analysis.studies.candy_machine.statistics import ALL_CONSTANT, standardised
from curiogym.envs.observer import PAPER_FEATURES

# The paper names each multiple regression after its one surprise feature.
MODELS = {
    surprise: (surprise, "value_uncertainty", "query_eig", "value_eig")
    for surprise in ("surprise_it", "surprise_full", "surprise_mean", "surprise_map")
}
TRIGGERS = ("surprise_it", "value_uncertainty", "value_eig")


def rows_with(trials: pd.DataFrame, columns: Sequence[str], what: str) -> pd.DataFrame:
    """The trials that have all of some columns. A column that no trial had is absent."""
    if trials.empty:
        raise CannotComputeError("no episode has finished")
    keys = [key for key in ("episode", "task", "repeat") if key in trials]
    rows = trials.reindex(columns=[*keys, *columns]).dropna(subset=list(columns))
    if rows.empty:
        raise CannotComputeError(f"no {what} could be read")
    return rows.reset_index(drop=True)


def z_scored_ratings(
    trials: pd.DataFrame, features: Sequence[str] = PAPER_FEATURES
) -> pd.DataFrame:
    """The rated pulls of those whose ratings vary, with `z`."""
    rows = standardised(rows_with(trials, ["curiosity", *features], "rating"))
    if rows.empty:
        raise CannotComputeError(ALL_CONSTANT)
    return rows.reset_index(drop=True)


def z_scored_features(rows: pd.DataFrame, features: Sequence[str]) -> pd.DataFrame:
    table = rows[list(features)].astype(float)
    require_varying(table)
    return (table - table.mean()) / table.std()
