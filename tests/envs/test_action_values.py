"""A study's action values are what its moves really pay."""

import numpy as np
import pytest
from pytest import approx
from support import play, value

from curiogym import Ask, InputError, Measure, Reply, Study, Trial
from curiogym.envs.core.game import Game, scripted_rollout
from curiogym.envs.core.players import best_by
from curiogym.envs.core.registry import make_study


def greedy(study):
    def policy(turn):
        values = study.action_values(turn)
        return best_by(turn, values.get, values)

    return policy


@pytest.mark.parametrize(
    ("name", "options", "episodes", "error"),
    [
        ("observe-or-bet", {"turns": 8}, 1_500, 0.25),
        ("fishing", {"trials": 1}, 1_500, 1.0),
        ("inquiry", {"style": "numbers", "sources": 2}, 1_500, 0.04),
    ],
)
def test_a_move_pays_its_value_if_the_best_moves_follow(name, options, episodes, error):
    study, rng, gaps = make_study(name, options), np.random.default_rng(0), {True: [], False: []}
    for seed in range(episodes):
        for is_best in gaps:
            game = Game(study, seed % study.task_count(), seed)
            values = study.action_values(game.turn(rng))
            game.step(reply := (max if is_best else min)(values, key=values.get))
            list(scripted_rollout(game, greedy(study)))
            gaps[is_best].append(game.seats["subject"].reward - values[reply])
    assert [np.mean(own) for own in gaps.values()] == approx([0, 0], abs=error)


def test_observe_or_bets_values_are_those_of_its_optimum():
    study = make_study("observe-or-bet", {"turns": 3, "bias": 0.9})
    untold, told = (study.action_values(Game(study, task, 0).turn(None)) for task in (0, 1))
    # After one look, a bet on what was seen expects 0.8 x 0.8.
    assert sorted(untold.values()) == approx([0.64, 0.64, 1.28]) and untold["look"] == approx(1.28)
    assert sorted(told.values()) == approx([0.8, 1.6, 2.4]) and told["look"] == approx(1.6)


def test_blickets_values_price_the_tests_that_are_still_needed():
    study = make_study("blicket", {"test_cost": 0.01})
    game = Game(study, 0, 0)
    values = study.action_values(game.turn(None))
    assert max(v for call, v in values.items() if call.startswith("answer")) == approx(1 / 26)
    # No plan beats Huffman's code, in which 6 of 26 hypotheses take 4 tests and the rest take 5.
    assert 1 - 0.01 * 5 < max(values.values()) <= 1 - 0.01 * (6 * 4 + 20 * 5) / 26 + 1e-9
    assert values["test(objects=[])"] == approx(max(values.values()) - 0.01)
    list(scripted_rollout(game, greedy(study)))
    assert game.seats["subject"].trials[-1]["correct"] == 1 and game.seats["subject"].reward > 0.92


@pytest.mark.parametrize(
    ("name", "options"), [("observe-or-bet", {"players": 2}), ("blicket", {"objects": 5})]
)
def test_past_what_a_solver_can_do_it_says_so(name, options):
    study = make_study(name, options)
    with pytest.raises(InputError, match="only with"):
        study.action_values(Game(study, 0, 0).turn(None))


class Dice(Study):
    fresh: bool = True

    def play(self, task, rng):
        for _ in range(3):
            bonus = int(rng.integers(10))
            face = yield Ask("Which face?", self.listed("123"), fresh=self.fresh)
            yield Trial(face=face, total=face and int(face) + bonus, bonus=bonus)

    def measures(self):
        return [
            Measure(name="total", column="total", by_probability=True),
            Measure(name="threes", column="face", equals="3", by_probability=True),
            Measure(name="if_three", column="bonus", where={"face": "3"}, by_probability=True),
        ]


@pytest.mark.parametrize(("fresh", "trials"), [(True, 12), (False, 4)])
def test_any_measure_on_fresh_one_turn_trials_has_its_expectation(fresh, trials, tmp_path):
    def policy(turn):
        return Reply("1", label_probabilities={"1": 0.4, "2": 0.2, "3": 0.2})

    results = play(tmp_path, {Dice: {"fresh": fresh}}, policy, repeats=4)
    rows = results.trials["dice"].dropna(subset="total_by_probability")
    assert len(rows) == trials and list(rows["total_by_probability"] - rows["bonus"]) == approx(
        [1.75] * trials
    )
    assert value(results, "threes_by_probability") == approx(0.25)
    assert "if_three_by_probability" not in set(results.summary["measure"])
