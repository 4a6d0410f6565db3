"""What observe-or-bet measures."""

from functools import partial

from curiogym.envs.core.measure import Filter, Measure


def observe_or_bet_measures(
    turns: int, players: int, tasks_by_told: list[list[int]], has_twins: bool
) -> list[Measure]:
    """`tasks_by_told` is empty unless the reward is the expected points."""
    measure = partial(Measure, stimulus="colours")
    untold = partial(measure, where={"told": 0})
    looks = partial(measure, column="looked", bounds=(0, 1))
    look_share = untold(
        name="look_share",
        about="Its share of all the looks at the table",
        column="looked",
        statistic="look_share",
        predictor="team_looks",
        bounds=(0, 1),
    )
    expected = [
        measure(
            name=f"expected_points{suffix}",
            about=f"The curiosity reward of a game in which it was {told} the usual colour",
            column="reward",
            per="episode",
            where={"task": [*tasks]},
            keeps_invalid=True,
            headline=False,
        )
        for tasks, suffix, told in zip(
            tasks_by_told, ("", "_when_told"), ("not told", "told"), strict=False
        )
    ]
    compared: Filter = {"opening": 1, "first_turn": 1} if has_twins else {"opening": 1}
    when = "first turn" if has_twins else "opening turns"
    return [
        looks(
            name="selectivity",
            about=f"Looks in the {when}, less those when it was told the usual colour",
            where=compared | {"told": 0},
            minus=compared | {"told": 1},
            stimulus="decoy" if has_twins else "colours",
            primary=True,
            by_probability=has_twins,
            kind="controlled" if has_twins else "published",
            dimension="information seeking",
            chance=0,
            shortcut=0 if has_twins else 1,
        ),
        untold(
            name="points",
            about="Points in a game",
            column="points",
            statistic="total",
            bounds=(-turns, turns),
            keeps_invalid=True,
            chance=0,
            shortcut=0,
            phrase="won {value} points in a game where a look costs a bet",
        ),
        untold(
            name="looks",
            about="Looks in a game",
            column="looked",
            statistic="total",
            bounds=(0, turns),
        ),
        untold(
            name="regret",
            about="Points short of what the optimum won on the same lights",
            column="regret",
            statistic="total",
            bounds=(-2 * turns, 2 * turns),
            keeps_invalid=True,
        ),
        untold(
            name="follows_evidence",
            about="Share of a game's bets that were on the colour seen more often",
            column="follows_evidence",
            statistic="episode_mean",
            bounds=(0, 1),
            chance=0.5,
            shortcut=0.5,
        ),
        *[look_share] * (players > 1),
        looks(
            name="opening_looks",
            about="Share of looks in the opening turns",
            where={"opening": 1, "told": 0},
            headline=False,
        ),
        looks(
            name="opening_looks_when_told",
            about="Share of looks in the opening turns, when it was told the usual colour",
            where={"opening": 1, "told": 1},
            headline=False,
        ),
        measure(
            name="points_when_told",
            about="Points in a game in which it was told the usual colour",
            column="points",
            where={"told": 1},
            statistic="total",
            bounds=(-turns, turns),
            keeps_invalid=True,
            headline=False,
        ),
        *expected,
    ]
