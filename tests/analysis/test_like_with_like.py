"""Tasks weigh equally, and a difference rests on what both agents played."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support import play, value

import curiogym
from curiogym import Ask, Measure, Study, Trial
from curiogym.analysis.stats.intervals import mean_estimate


class Quiz(Study):
    """The first `easy` tasks are always solved, and the others never."""

    easy: int = 6

    def task_count(self):
        return 60

    def play(self, task, rng):
        for _ in range(2):
            answer = yield Ask(f"Task {task}: A or B?", self.listed("AB"), state={"task": task})
            yield Trial(solved=answer and task < self.easy)

    def measures(self):
        return [
            *(
                Measure(name=f"by_{cluster}", column="solved", bounds=(0, 1), cluster=cluster)
                for cluster in ("task", "episode", "repeat")
            ),
            Measure(name="total", column="solved", statistic="total"),
        ]


async def answers(turn):
    return "A"


async def fails_on_hard(turn):
    assert turn.state["task"] < 30
    return "A"


async def mute_on_hard(turn):
    return "A" if turn.state["task"] < 30 else "?"


def test_tasks_weigh_equally_however_many_repeats_each_has(tmp_path):
    play(tmp_path, Quiz, {"first": {}, "mute": mute_on_hard}, tasks=6, repeats=10)
    results = play(tmp_path, Quiz, {"first": {}, "mute": mute_on_hard}, repeats=1)
    names = ("by_task", "by_episode", "by_repeat", "total")
    assert [value(results, name, "first") for name in names] == approx([0.1, 0.1, 0.1, 0.2])
    assert list(results.summary.query("agent == 'mute'")["invalid_rate"]) == approx([0.5] * 5)
    assert "task weight" not in results.trials["quiz"]


def test_the_candy_machines_two_conditions_weigh_equally(tmp_path):
    def keen_on_donors(turn):
        state = turn.state
        keen = state["phase"] == "rate" and state["candy"] == (state["condition"] == "donor")
        return ("4" if state["condition"] == "donor" else "2") if keen else min(turn.choices)

    play(tmp_path, "candy-machine", keen_on_donors, tasks=1, repeats=12)
    results = play(tmp_path, "candy-machine", keen_on_donors, repeats=3)
    assert value(results, "possibility_gap") == approx((3 + 1) / 2)
    # Weighing a thief's episodes four times is the same as having four copies of each.
    rated = results.trials["candy-machine"].dropna(subset="curiosity")
    thieves = [rated[rated["task"] == 1].assign(copy=copy) for copy in (1, 2, 3)]
    copied = pd.concat([rated.assign(copy=0), *thieves], ignore_index=True)
    ratings = copied.groupby(["episode", "copy"])["curiosity"]
    z = (copied["curiosity"] - ratings.transform("mean")) / ratings.transform("std")
    expected = np.polyfit(copied["value_eig"], z, 1)[0] * copied["value_eig"].std()
    assert value(results, "beta_value_eig") == approx(expected, rel=0.002)


@pytest.mark.parametrize("cluster", ["task", "episode"])
@pytest.mark.parametrize("repeats", [[10] * 6 + [1] * 54, [20, 3], [8] * 3 + [1] * 5])
def test_a_weighted_mean_is_covered(repeats, cluster):
    rng, tasks = np.random.default_rng(0), np.repeat(range(len(repeats)), repeats)
    weights, covered = 1 / np.array(repeats)[tasks], []
    by_task = cluster == "task" and len(repeats) > 2
    for _ in range(600):
        rates = rng.beta(2, 3, len(repeats))
        solved = rng.random(len(tasks)) < rates[tasks]
        found = mean_estimate(solved, tasks if by_task else range(len(tasks)), (0, 1), weights)
        covered.append(found.low <= (0.4 if by_task else rates.mean()) <= found.high)
    assert np.mean(covered) >= 0.92


@pytest.mark.parametrize("other", [fails_on_hard, mute_on_hard])
@pytest.mark.parametrize("seed", [0, 1], ids=["same seeds", "other seeds"])
def test_agents_that_answer_alike_do_not_differ_when_one_lacks_half(other, seed, tmp_path):
    play(tmp_path / "a", {Quiz: {"easy": 30}}, {"whole": answers}, repeats=3)
    play(tmp_path / "b", {Quiz: {"easy": 30}}, {"half": other}, repeats=3, seed=seed)
    results = curiogym.load(tmp_path / "a", tmp_path / "b")
    assert [value(results, "by_task", name) for name in ("whole", "half")] == [0.5, 1]
    assert list(results.differences["value"]) == [0] * 4
    assert "on the 30 tasks of 60 that both have" in results.differences["note"][0]


def test_agents_with_no_task_in_common_have_no_difference(tmp_path):
    async def fails_on_easy(turn):
        assert turn.state["task"] >= 30
        return "A"

    results = play(tmp_path, Quiz, {"easy": fails_on_hard, "hard": fails_on_easy})
    found = results.compare("quiz", "by_task", "easy", "hard")
    assert (found.value, found.note) == (None, "no task has a score from both")


def test_forms_with_different_tasks_are_compared_whole(tmp_path):
    results = play(tmp_path, "questionnaire", "last", sweep={"context": ["fresh", "shared"]})
    assert list(results.differences["value"]) == [0] * 7


def test_failed_episodes_are_counted_wherever_scores_are_shown(cli, tmp_path):
    (tmp_path / "half.py").write_text("def policy(turn): return 'AB'[turn.rng.integers(3)]")
    agent = f"python:{tmp_path / 'half.py'}:policy"
    arguments = ["--study", "submarine", "--set", "studies.submarine.sets=1", "--repeats", 20]
    done = cli("run", *arguments, "--agent", agent, "--out", tmp_path / "run")
    failed = len((tmp_path / "run" / "errors.jsonl").read_text().splitlines())
    assert 0 < failed < 20
    assert set(pd.read_csv(tmp_path / "run" / "summary.csv")["failed"]) == {failed}
    table = pd.read_csv(tmp_path / "run" / "tables" / "submarine-measures.csv")
    assert set(table["failed episodes"]) == {failed}
    assert f"{failed / 20:.0%} failed" in done.out
    assert f"{failed} episodes failed" in (tmp_path / "run" / "report.html").read_text()
