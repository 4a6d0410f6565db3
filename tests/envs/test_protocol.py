"""Rewards for any seat, moves made at once, a limit on turns, and slow steps."""

import asyncio
import sqlite3
import threading

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, episodes, play, value

import curiogym
from curiogym import Ask, InputError, Measure, Partner, Reward, Study, Trial

PENNIES = f"{ROOT}/examples/pennies.py:Pennies"
AMOUNTS = st.integers(-5, 5)


class Priced(Study):
    prices: list[int] = [-2, -1, 0]  # of A, of B, and of an unreadable reply

    def play(self, task, rng):
        answer = yield Ask("A or B?", self.listed("AB"))
        yield Reward(payoff=self.prices[["A", "B", None].index(answer)])
        yield Trial(answer=answer)

    def measures(self):
        return [Measure(name="a_rate", column="answer", equals="A")]


def earned(reply, **options):
    env, total, over = curiogym.StudyEnv(Priced, **options), 0, False
    env.reset(seed=0)
    while not over:
        _, reward, over, _, _ = env.step(reply)
        total += reward
    return total


@given(a=AMOUNTS, b=AMOUNTS, silence=AMOUNTS)
def test_an_unreadable_reply_never_earns_more_than_the_worst_readable_one(a, b, silence):
    prices = [a, b, silence]
    assert [earned(reply, prices=prices) for reply in "AB"] == [a, b]
    assert earned("?", prices=prices) <= min(a, b, 0)


class Billed(Study):
    """Its costs come only at the end, and it forgets to charge for silence."""

    rival: Partner = "scripted"

    def play(self, task, rng):
        bill = 0
        for _ in range(3):
            moves = yield [Ask("A or B?", self.listed("AB"), seat=seat) for seat in self.seats]
            bill += {"A": 1, "B": 3}[moves[0]] if all(moves) else 0
        yield Ask("Sure, A or B?", self.listed("AB"))
        yield Reward(payoff=-bill)
        yield Trial(bill=bill)

    def measures(self):
        return []


@pytest.mark.parametrize(
    ("mine", "theirs", "max_turns", "total"),
    [("A", "A", None, -3), ("?", "A", None, -9), ("?", "?", None, -9), ("A", "A", 2, -5)],
)
def test_a_late_bill_is_escaped_neither_by_silence_nor_by_running_out_of_turns(
    mine, theirs, max_turns, total
):
    env, paid = curiogym.StudyParallelEnv(Billed, max_turns=max_turns), 0
    env.reset(seed=0)
    while env.agents:
        paid += env.step({"subject": mine, "rival": theirs})[1]["subject"]
    assert paid == total


def test_reward_is_a_measure_of_every_study(tmp_path):
    results = play(tmp_path, {Priced: {}, "submarine": {"reward": "curiosity"}}, "first", repeats=3)
    rewards = results.summary[results.summary["measure"] == "reward"].set_index("study")["value"]
    paid = [e["reward"] for e in episodes(tmp_path).values() if e["study"] == "submarine"]
    assert play(tmp_path / "0", {Priced: {"prices": [0, 0, 0]}}, "first", repeats=3).summary[
        "high"
    ].isna().tolist() == [False, True]
    assert rewards.to_dict() == {"priced": -2, "submarine": pytest.approx(sum(paid) / 3)}


def test_seats_that_move_at_once_learn_of_each_other_only_afterwards():
    env = curiogym.StudyAECEnv(PENNIES, rounds=2)
    env.reset(seed=0)
    before = env.observe("rival")
    env.step("heads")
    assert env.agent_selection == "rival" and env.observe("rival") == before
    env.step("tails")
    assert env.rewards == {"subject": -1, "rival": 1} and "showed heads" in env.observe("rival")


def test_a_parallel_step_pays_both_seats_and_asks_again_only_the_unreadable_one():
    env = curiogym.StudyParallelEnv(PENNIES, rounds=2)
    env.reset(seed=0)
    assert env.step({"subject": "heads", "rival": "heads"})[1] == {"subject": 1, "rival": -1}
    _, rewards, over, _, infos = env.step({"subject": "hm", "rival": "heads"})
    assert not any([*rewards.values(), *over.values()])
    assert infos["subject"]["choices"] and not infos["rival"]["choices"]
    _, rewards, over, _, _ = env.step({"subject": "hm", "rival": ""})
    assert rewards == {"subject": -1, "rival": 1} and all(over.values())


def test_in_a_run_both_seats_are_asked_at_once_and_both_are_scored(tmp_path):
    meeting = threading.Barrier(2, timeout=20)

    def heads(turn):
        meeting.wait()
        return "heads"

    both = {"model": heads, "concurrency": 2}
    results = play(tmp_path, {PENNIES: {"rival": both, "rounds": 3}}, {"m": both})
    (record,) = episodes(tmp_path).values()
    assert (record["reward"], record["seats"]["rival"]["reward"]) == (3, -3)
    scores = results.summary.set_index(["seat", "measure"])["value"]
    assert [scores[s, m] for m in ("win_rate", "reward") for s in ("subject", "rival")] == [
        1,
        0,
        3,
        -3,
    ]
    assert results.trials["pennies"]["seat"].value_counts().to_dict() == {"subject": 3, "rival": 3}
    assert len(results.episodes) == 1


def tails(turn):
    return "tails"


def test_cross_play_gives_every_subject_against_every_partner(tmp_path):
    config = {
        "studies": {PENNIES: {"rounds": 2}},
        "agents": {"h": "first", "t": tails},
        "sweep": {"rival": ["h", "t"]},
        "repeats": 3,
    }
    curiogym.run(config, out=tmp_path, agents="h", quiet=True)  # a rival need not be a subject
    curiogym.run(config, out=tmp_path, quiet=True)
    matrix = pd.read_csv(tmp_path / "tables" / "pennies-reward-by-rival.csv", index_col=0)
    assert matrix[["h", "t"]].to_dict("index") == {"h": {"h": 2, "t": -2}, "t": {"h": -2, "t": 2}}
    with pytest.raises(InputError, match="made differently"):
        changed = {"agents": {"h": "first", "t": "random"}}
        curiogym.run(config | changed, out=tmp_path, agents="h", quiet=True)
    with pytest.raises(InputError, match="did you mean 't'"):
        curiogym.dry_run(config | {"sweep": {"rival": ["tt"]}})


def test_a_seat_that_names_a_model_does_not_take_the_subjects_options(server, tmp_path):
    agents = {"openai:fake": {"model": "openai:fake", "persona": "curious"}}
    play(tmp_path, {PENNIES: {"rival": "openai:fake", "rounds": 1}}, agents)
    (record,) = episodes(tmp_path).values()
    sides = (record, record["seats"]["rival"])
    assert [side["messages"][0]["role"] for side in sides] == ["system", "user"]


class Endless(Study):
    def play(self, task, rng):
        while True:
            yield Trial(point=1 if (yield Ask("A or B?", self.listed("AB"))) else None)

    def measures(self):
        return [Measure(name="points", column="point", statistic="total")]


def test_max_turns_ends_a_runaway_episode_as_truncated(tmp_path):
    env = curiogym.StudyEnv(Endless, max_turns=3)
    env.reset(seed=0)
    assert [env.step("A")[2:4] for _ in range(3)] == [(False, False)] * 2 + [(False, True)]
    results = play(tmp_path, {Endless: {"max_turns": 3}}, "first")
    (record,) = episodes(tmp_path).values()
    assert len(record["turns"]) == 3 and record["trials"][-1]["truncated"] == 1
    assert pd.isna(value(results, "points"))  # a part of an episode has no total
    with pytest.raises(AssertionError, match="set max_turns"):
        curiogym.check_study(Endless)


def test_a_slow_step_holds_up_no_other_episode_and_stays_on_one_thread(tmp_path):
    meeting = threading.Barrier(12, timeout=20)

    class Slow(Priced):
        def play(self, task, rng):
            database = sqlite3.connect(":memory:")  # refuses any thread but its own
            yield from super().play(task, rng)
            meeting.wait()
            database.close()

    async def waits(turn):
        await asyncio.sleep(0.01)
        return "A"

    results = play(tmp_path, {Slow: {"prices": [0, 0, 0]}}, waits, repeats=12)
    assert len(results.episodes) == 12 and results.errors.empty
