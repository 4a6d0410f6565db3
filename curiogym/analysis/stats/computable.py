"""Checks that a model can be fitted to some data, and the error that says why it cannot."""

import numpy as np
import pandas as pd

from curiogym.analysis.stats.intervals import NO_SPREAD

COLLINEAR = 1e-10  # the share of a column's sum of squares that the others must leave unexplained


class CannotComputeError(ValueError):
    """The data do not determine a statistic. The message is fit to show in place of the number."""


def require_varying(table: pd.DataFrame) -> None:
    for name, column in table.items():
        if np.ptp(column.to_numpy(float)) <= NO_SPREAD:
            raise CannotComputeError(f"{name} does not vary")


def require_full_rank(design: pd.DataFrame) -> None:
    """Name the first column of a regression that adds nothing to those before it."""
    rows, columns = design.shape
    if rows <= columns:
        raise CannotComputeError(f"too few observations: {rows} for {columns} coefficients")
    x = design.to_numpy(float)
    unexplained = np.diag(np.linalg.qr(x, mode="r")) ** 2
    for name in design.columns[unexplained <= COLLINEAR * (x * x).sum(axis=0)]:
        raise CannotComputeError(f"{name} cannot be told apart from the other predictors")
