"""What `--dry-run` and `power` promise, against runs that are simulated here."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support import play
from support.players import seeker

import curiogym
from curiogym import Ask, InputError, Measure, Study, Trial
from curiogym.analysis.stats.contrasts import difference
from curiogym.analysis.stats.crossed import crossed
from curiogym.analysis.stats.intervals import Crossing, Estimate, mean_estimate

RUNS = 1_500  # a share of 0.8 is then good to 2 points


class EightSigns(Study):
    """Each of the same 8 stimuli comes up twice in every episode."""

    def play(self, task, rng):
        for sign in rng.shuffled([*range(8)] * 2):
            state = {"levels": {"A": 2, "B": 1}, "sign": sign}
            yield Trial(
                sign=sign, selective=1 if (yield Ask("?", "AB", state=state)) == "A" else -1
            )

    def measures(self):
        levels = {"bounds": (-1, 1), "primary": True, "chance": 0}
        return [Measure(name="selectivity", column="selective", stimulus="sign", **levels)]


CONTROLS = {"signs": {"source": EightSigns}}


def shown(first, second, clusters, bounds, estimate=mean_estimate):
    """The share of runs whose interval leaves out 0. Each side draws one run's trials."""
    rng, count = np.random.default_rng(1), 0
    for _ in range(RUNS):
        own = estimate(first(rng), clusters, bounds)
        is_level = not callable(second)
        other = Estimate(*[second] * 3) if is_level else estimate(second(rng), clusters, bounds)
        gap = difference(own, other)
        count += gap.low > 0 or gap.high < 0
    return count / RUNS


def over_kinds(values, episodes, bounds):
    kinds = np.arange(len(values)) % 8
    ways = (mean_estimate(values, by, bounds) for by in (episodes, kinds, 8 * episodes + kinds))
    return crossed(Crossing(*ways, *bounds))


def divers(repeats, *shares):
    """Each of 16 control trials, two of each kind, scores 1 or -1."""
    sides = [lambda rng, p=p: 2 * rng.binomial(1, p, 16 * repeats) - 1 for p in shares]
    return shown(*[*sides, 0.0][:2], np.repeat(range(repeats), 16), (-1, 1), over_kinds)


@pytest.mark.parametrize("repeats", [10, 40])
def test_a_dry_run_says_what_four_runs_in_five_would_show(repeats):
    (row,) = curiogym.dry_run(studies=CONTROLS, agents="first", repeats=repeats).itertuples()
    assert row.measure == "selectivity"
    assert divers(repeats, 0.5 + row.detectable / 4, 0.5 - row.detectable / 4) == approx(
        0.8, abs=0.05
    )


def test_it_does_so_where_tasks_are_the_units():
    gap = curiogym.dry_run(studies="reasoning", agents="first", repeats=1)["detectable"].item()
    sides = [lambda rng, p=p: rng.binomial(1, p, 200) for p in (0.2 + gap / 2, 0.2 - gap / 2)]
    assert shown(*sides, range(200), (0, 1)) == approx(0.8, abs=0.05)


def test_a_pilot_says_how_many_repeats_a_difference_needs(cli, tmp_path):
    play(tmp_path, CONTROLS, {"m": seeker(0.6)}, repeats=600)
    needs = curiogym.power(tmp_path, difference=0.2).set_index("against")["repeats"]
    assert divers(needs["another such agent"], 0.55, 0.65) == approx(0.8, abs=0.05)
    assert divers(needs["chance"], 0.6) == approx(0.8, abs=0.05)
    surer = curiogym.power(tmp_path, difference=0.2, power=0.95)["repeats"].iloc[-1]
    assert divers(surer, 0.55, 0.65) == approx(0.95, abs=0.03)
    done = cli("power", tmp_path)  # a tenth of the range is that same 0.2
    assert done.status == 0 and f" {needs['another such agent']} " in done.out


def test_repeats_do_not_help_with_a_taste_for_some_stimuli(tmp_path):
    def likes_marks(turn):
        return seeker(0.9 if turn.state["sign"] < 3 else 0.1)(turn)

    play(tmp_path, CONTROLS, {"m": likes_marks}, repeats=20)
    needs = curiogym.power(tmp_path, difference=0.3)
    assert needs["repeats"].isna().all() and all("the 8 stimuli" in note for note in needs["note"])


class Quiz(Study):
    """A score is the sum of its task's luck, its seed's, and the player's answer."""

    unit: str = "episode"
    questions: int = 1
    by_task: float = 0
    by_seed: float = 0

    def task_count(self):
        return self.questions

    def play(self, task, rng):
        luck = self.by_task * np.random.default_rng(task).normal() + self.by_seed * rng.normal()
        yield Trial(score=luck + float((yield Ask("A number?"))))

    def measures(self):
        return [Measure(name="score", column="score", cluster=self.unit, primary=True, chance=0)]


def noisy(turn):
    return str(turn.rng.normal())


def test_two_agents_in_a_pilot_are_paired_on_their_seeds(tmp_path):
    play(
        tmp_path, {"quiz": {"source": Quiz, "by_seed": 2}}, {"a": noisy, "b": noisy}, repeats=1_500
    )
    needs = curiogym.power(tmp_path, difference=0.6).set_index(["agent", "against"])["repeats"]
    size, luck = needs["b", "a"], {}

    def first(rng):
        luck["now"] = 2 * rng.normal(size=size)
        return luck["now"] + rng.normal(0.6, 1, size)

    found = shown(first, lambda rng: luck["now"] + rng.normal(0, 1, size), range(size), None)
    assert found == approx(0.8, abs=0.05) and size < needs["a", "chance"]


def test_repeats_help_only_with_what_varies_within_a_task(tmp_path):
    quiz = {"source": Quiz, "unit": "task", "questions": 400, "by_task": 0.5}
    play(tmp_path, {"quiz": quiz}, noisy, repeats=4)

    @cache
    def need(gap):
        return curiogym.power(tmp_path, difference=gap).set_index("against").loc["chance"]

    for gap in (0.25, 0.085):
        tasks, repeats = need(gap)[["tasks", "repeats"]]

        def means(rng, gap=gap, tasks=tasks, repeats=repeats):
            return rng.normal(gap, np.sqrt(0.25 + 1 / repeats), tasks)

        assert shown(means, 0.0, range(tasks), None) == approx(0.8, abs=0.05)
    assert need(0.085)["tasks"] == 400 and need(0.085)["repeats"] > 4
    assert pd.isna(need(0.04)["repeats"]) and "would not make up" in need(0.04)["note"]


def test_a_dry_run_says_whether_the_budget_covers_the_design(cli, tmp_path):
    agents = {"m": {"model": "openai:m", "price": {"input": 1, "output": 1}}}
    config = {"studies": CONTROLS, "agents": agents, "repeats": 40}
    whole = curiogym.dry_run(config).iloc[0]
    short = curiogym.dry_run(config | {"budget": whole["cost"] / 3.9}).iloc[0]
    assert pd.isna(whole["covered"]) and short["covered"] == approx(1 / 3.9)
    assert (
        short["detectable_in_budget"] == curiogym.dry_run(config, repeats=10)["detectable"].item()
    )
    command = ["run", "--study", "submarine", "--agent", "openai:m", "--dry-run", "--set"]
    assert "The budget covers this" in cli(*command, "token_budget=100000000").out
    assert "The budget does not cover this" in cli(*command, "token_budget=1000").out


def test_what_cannot_be_planned_gets_its_reason(tmp_path):
    def steady(turn):
        return seeker(1)(turn) if turn.choices else noisy(turn)

    table = curiogym.dry_run(studies=["submarine", "missing-letter"], agents="first", repeats=2)
    assert "too few repeats" in table["note"][0] and "two kinds of trial" in table["note"][1]
    play(tmp_path, {"submarine": {}, "quiz": {"source": Quiz}}, {"m": steady}, repeats=4)
    play(tmp_path / "noisy", "submarine", "random", repeats=4)
    notes = curiogym.power(tmp_path).groupby("study")["note"].first()
    assert "do not vary" in notes["submarine"] and "name a difference" in notes["quiz"]
    assert "whole scale" in curiogym.power(tmp_path / "noisy", difference=50)["note"][0]
    mistakes = [{"difference": 0}, {"power": 80}, {"study": "submarin"}, {"measure": "slope"}]
    for mistake in mistakes:
        with pytest.raises(InputError, match=next(iter(mistake))):
            curiogym.power(tmp_path, **mistake)
