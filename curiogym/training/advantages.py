"""From rewards to advantages: one for a whole episode, or one for each of its turns."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

NO_SPREAD = 1e-9
STEADYING = 1e-4  # what TRL adds to a standard deviation


def advantages(
    rewards: Sequence[Sequence[float]],
    groups: Sequence[Hashable],
    credit: str,
    scale: str,
    shuffle: np.random.Generator | None = None,
) -> list[list[float]]:
    """An advantage for each reply of each trajectory.

    Args:
        rewards: for each trajectory, the reward after each of its replies.
        groups: for each trajectory, what it shares with those that it is compared with.
        credit: "episode" compares totals. "turn" compares the reward still to come, among the
            group's trajectories that reached that turn. "exact" compares each turn's own figure so.
        scale: TRL's `scale_rewards`. Divide by the SD in the "group", in the "batch", or "none".
        shuffle: deals the returns out anew, as a control.
    """
    paid = pd.DataFrame([dict(enumerate(own)) for own in rewards], dtype=float)
    to_come = paid.iloc[:, ::-1].cumsum(axis=1).iloc[:, ::-1]
    returns = {"episode": to_come[[0]], "turn": to_come, "exact": paid}[credit]
    if shuffle is not None:
        returns = returns.apply(lambda turn: _dealt(turn.dropna(), shuffle)).reindex(returns.index)
    grouped = returns.groupby(pd.factorize(pd.Series(list(groups)))[0])
    gaps = returns - grouped.transform("mean")
    gaps = gaps.where(gaps.abs() > NO_SPREAD, 0.0)
    if scale != "none":
        gaps /= (grouped.transform("std") if scale == "group" else returns.std()).fillna(
            0
        ) + STEADYING
    return [
        list(row[: len(own)]) if credit != "episode" else [row[0]] * len(own)
        for row, own in zip(gaps.to_numpy().tolist(), rewards, strict=True)
    ]


def _dealt(returns: pd.Series, rng: np.random.Generator) -> pd.Series:
    return pd.Series(rng.permutation(returns.to_numpy()), returns.index)
