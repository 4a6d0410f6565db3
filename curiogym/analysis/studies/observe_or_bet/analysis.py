"""What observe-or-bet adds to the analysis."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from curiogym.analysis.base import Analysis
from curiogym.analysis.load.groups import Group
from curiogym.analysis.load.people.published import recognised
from curiogym.analysis.report.blocks import Part
from curiogym.analysis.stats.intervals import Estimate, mean_estimate
from curiogym.analysis.stats.weights import weights_of
from curiogym.analysis.studies.observe_or_bet.section import looking_part, team_parts
from curiogym.envs import observe_or_bet
from curiogym.envs.core.cohorts import Cohort, Person, check_limit
from curiogym.envs.core.measure import Measure
from curiogym.envs.observe_or_bet.optimum import Optimum
from curiogym.envs.observe_or_bet.rules import LOOK, scored_move
from curiogym.envs.observe_or_bet.tables import COLUMNS, PlayedGame, read_games
from curiogym.errors import InputError
from curiogym.files import FileTable


def look_share(rows: pd.DataFrame, measure: Measure) -> Estimate:
    """The mean, over games in which anyone looked, of a seat's share of the looks."""
    sums = rows.groupby("episode")[["looked", "team_looks"]].transform("sum")
    games = rows.assign(share=sums["looked"] / sums["team_looks"]).drop_duplicates("episode")
    if (games := games.dropna(subset="share")).empty:
        return Estimate(note="nobody looked")
    return mean_estimate(games["share"], games[measure.cluster], measure.bounds, weights_of(games))


class ObserveOrBetAnalysis(Analysis):
    statistics = {"look_share": look_share}
    people_tables = (COLUMNS,)

    def section(self, groups: Sequence[Group], is_audit: bool) -> list[Part]:
        return [looking_part(groups), *team_parts(groups)]

    @classmethod
    def join_people(cls, tables: Sequence[FileTable], study: Any) -> list[Cohort]:
        if study.players > 1 or study.replay:
            raise InputError(
                "a table of games has one player's own lights: set no players or replay"
            )
        cohorts, trials = [], 0
        for table in tables:
            groups, notes = read_games(table, study.turns)
            trials += study.turns * sum(len(own) for g in groups.values() for own in g.values())
            check_limit("trials", trials, table.sheet.path)
            for group, people in groups.items():
                games = [
                    Person(name, 0, _trials(game, study.optimum), game.number)
                    for name, own in sorted(people.items())
                    for game in own
                ]
                firsts = [game for game in games if game.game == 1]
                cohorts += [Cohort(f"{group}, first game", firsts, notes)] * bool(firsts)
                cohorts += [Cohort(f"{group}, all games", games, notes)] * (firsts != games)
        return recognised(cohorts, observe_or_bet.__name__)


def _trials(game: PlayedGame, optimum: Optimum) -> list[dict[str, Any]]:
    trials, lead, best = [], 0, optimum.points_on([game.lights])
    for turn, (move, light) in enumerate(zip(game.moves, game.lights, strict=True)):
        trial = scored_move(move, light, lead, best[turn], 0, int(turn < optimum.openings[0]))
        trials.append(trial | {"game": game.number})
        lead += light * (move == LOOK)
    return trials


ANALYSIS = ObserveOrBetAnalysis
