"""What one move comes to. A light or a bet is 1 for the first colour, and -1 for the second."""

from curiogym.envs.core.study import Trial

LOOK = 0  # as a move
TURNS, BIAS = 50, 0.75  # as people played it


def scored_move(
    move: int | None, light: int, lead: int, optimal_points: float, told: int, opening: int
) -> Trial:
    """A turn's row, after looks that gave the first colour this lead. No move loses a point."""
    points = -1 if move is None else move * light
    trial = Trial(told=told, opening=opening)
    if move is not None:
        trial["looked"] = int(move == LOOK)
    trial.update(points=points, regret=optimal_points - points)
    if move and lead:
        trial["follows_evidence"] = int(move * lead > 0)
    return trial
