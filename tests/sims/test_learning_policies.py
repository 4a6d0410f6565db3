"""A policy's own parameters, what it is told, and a memory that lasts across episodes."""

import os

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from support import episodes, play, value
from support.players import seeker

import curiogym
from curiogym import Ask, InputError, Measure, Reply, RunStoppedError, Study, Trial
from curiogym.analysis.stats.intervals import mean_estimate, reclustered

SHORT = {"submarine": {"sets": 1}}


class Diver:
    def __init__(self, share=0.5, notes=None):
        self.choose = seeker(share)
        if notes is not None:
            assert not notes, "one episode's notes reached the next"
            notes.append("mine")

    def __call__(self, turn):
        return self.choose(turn)


def fixed(turn, window="A"):
    return window


def test_params_reach_a_class_or_a_function_and_can_be_swept(tmp_path):
    agents = {"diver": {"model": Diver, "params": {"notes": []}}, "random": {}}
    agents["fixed"] = {"model": fixed, "params": {"window": "B"}}
    results = play(tmp_path, SHORT, agents, repeats=3, sweep={"params.share": list(np.arange(2))})
    rows = results.summary.query("measure == 'mean_uncertainty' and agent == 'diver'")
    assert dict(zip(rows["params.share"], rows["value"], strict=True)) == {0: 1, 1: 7}
    assert value(results, "side_bias", "fixed") == -1 and results.errors.empty
    agents["fixed"]["params"] = {"window": "A"}
    with pytest.raises(InputError, match=r"params\.window was 'B'"):
        play(tmp_path, SHORT, agents, repeats=3, sweep={"params.share": [0, 1]})


@pytest.mark.parametrize(
    ("agent", "config", "message"),
    [
        ({"model": Diver, "params": {"shar": 1}}, {}, "unexpected keyword argument 'shar'"),
        ({"model": Diver}, {"sweep": {"params.shar": [0, 1]}}, "no policy here has a parameter"),
        ({"model": Diver, "params": {"share": object()}}, {}, r"agents\.m\.params"),
        ({"model": fixed, "life": 2}, {"repeats": 2}, "needs a class"),
        ({"model": Diver, "life": 4}, {"repeats": 6}, "a multiple of that"),
        ({}, {"sweep": {"model": ["first", "first"]}}, "lists a name twice"),
        *(
            ({"model": own}, {"sweep": {"model": ["openai:a", "openai:b"]}}, r"sweep params\.model")
            for own in (fixed, "python:mine.py:policy", "autogen:mine.py:team")
        ),
    ],
)
def test_a_mistake_is_found_before_anything_is_played(agent, config, message, tmp_path):
    with pytest.raises(InputError, match=message):
        play(tmp_path, SHORT, {"m": agent or "first"}, **config)
    assert not list(tmp_path.iterdir())


def test_models_can_be_swept_and_are_never_pooled(server, tmp_path):
    def config(*models):
        sweep = {"model": list(models), "persona": ["none", "curious"]}
        return {"studies": SHORT, "agents": {"m": {"system": "Hi."}, "random": {}}, "sweep": sweep}

    curiogym.run(config("openai:a", fixed), out=tmp_path, repeats=3, quiet=True)
    results = curiogym.run(
        config("openai:a", "openai:b", fixed), out=tmp_path, repeats=3, quiet=True
    )
    assert pd.Series(request["model"] for request in server.requests).value_counts().to_dict() == {
        "a": 18,
        "b": 18,
    }
    assert set(results.scorecard["agent"]) == {
        *(f"m (model {name})" for name in ("openai:a", "openai:b", "python:fixed")),
        "random",
    }
    assert set(results.summary["model"].dropna()) == {"openai:a", "openai:b", "python:fixed"}
    assert (results.effects["factor"] == "agent").sum() == 2


class Scholar:
    """Pays for every answer, and remembers it."""

    def __init__(self):
        self.words = {}

    def __call__(self, turn):
        self.pattern = turn.state["pattern"]
        known = self.words.get(self.pattern)
        place = f"{turn.study}/{turn.task}/{turn.repeat}/{len(self.words)}"
        return Reply(("1" if known else "4") if turn.choices else known or "zebra", reasoning=place)

    def on_episode_end(self, ending):
        assert ending.reward == (self.pattern in self.words) and len(ending.messages) == 4
        if ending.text.startswith("The word was"):
            self.words[self.pattern] = ending.text.split()[-1].strip(".")


def test_a_life_keeps_what_it_paid_for_and_the_next_starts_afresh(tmp_path):
    agents = {"lasting": {"model": Scholar, "life": 2}, "forgetful": Scholar}
    results = play(tmp_path, "missing-letter", agents, repeats=6, tasks=5)
    trials = results.trials["missing-letter"]
    by_repeat = trials.groupby(["agent", "repeat"])["correct"].mean()
    assert list(by_repeat["lasting"]) == [0, 1] * 3 and not by_repeat["forgetful"].any()
    assert results.errors.empty

    own = [e for e in episodes(tmp_path).values() if e["agent"] == "lasting"]
    places = [episode["turns"][0]["reasoning"].rpartition("/") for episode in own]
    assert [place[0] for place in places] == [
        f"missing-letter/{e['task']}/{e['repeat']}" for e in own
    ]
    assert [place[2] for place in places] == list("0123455555") * 3
    assert [episode["task"] for episode in own[:10]] != [0, 1, 2, 3, 4] * 2
    again = {"lasting": agents["lasting"]}
    play(tmp_path / "again", "missing-letter", again, repeats=6, tasks=5, concurrency=1)
    assert episodes(tmp_path / "again") == {episode["id"]: episode for episode in own}
    with pytest.raises(InputError, match="had 5 tasks"):
        play(tmp_path, "missing-letter", agents, repeats=6, tasks=6)


class Number(Study):
    def play(self, task, rng):
        yield Trial(number=float((yield Ask("A number?"))))

    def measures(self):
        return [Measure(name="number", column="number", primary=True, chance=0)]


class Stubborn:
    """Its first whim stays for life."""

    whim = None

    def __call__(self, turn):
        self.whim = self.whim or turn.rng.normal()
        return str(self.whim + turn.rng.normal(0, 0.1))


def test_intervals_count_lives_and_not_episodes(tmp_path):
    results = play(tmp_path, Number, {"m": {"model": Stubborn, "life": 20}}, repeats=120)
    lives = results.trials["number"].groupby("life_number")["number"].mean()
    expected = stats.t.interval(0.95, 5, lives.mean(), stats.sem(lives))
    assert tuple(results.scorecard.loc[0, ["low", "high"]]) == approx(expected)
    needed = curiogym.power(tmp_path, difference=0.5)["repeats"][0]
    assert needed % 20 == 0 and needed / 20 == approx(2 + (2.8 * lives.std() / 0.5) ** 2, rel=0.2)


class Rater:
    """It keeps nothing, and mostly likes one squirrel more than the other."""

    def __call__(self, turn):
        if turn.state.get("phase") != "rate" or turn.rng.random() < 0.3:
            return turn.choices[turn.rng.integers(len(turn.choices))]
        return str(1 + 2 * (turn.state["condition"] == "thief") + turn.state["candy"])


@pytest.mark.parametrize("study", ["candy-machine", "questionnaire"])
def test_a_life_changes_intervals_and_never_a_score(study, tmp_path):
    config = {"studies": [study], "repeats": 12}
    apart, lasting = (
        curiogym.run(config, agents={"m": {"model": Rater, **own}}, out=tmp_path / name, quiet=True)
        for name, own in {"apart": {}, "lasting": {"life": 2}}.items()
    )
    assert list(lasting.summary["value"]) == approx(list(apart.summary["value"]), nan_ok=True)
    (own,), (other,) = (results.scorecard.itertuples() for results in (lasting, apart))
    assert lasting.groups[0].scores[own.measure].estimate.clusters == 6
    assert 0.3 < (own.high - own.low) / (other.high - other.low) < 3


def test_units_that_are_merged_give_the_interval_of_their_means():
    values = np.random.default_rng(0).normal(size=(6, 4)) + np.c_[range(6)]
    found = reclustered(mean_estimate(values.ravel(), range(24)), pd.Series(range(24)) // 4, None)
    means = values.mean(axis=1)
    assert (found.low, found.high) == approx(
        stats.t.interval(0.95, 5, means.mean(), stats.sem(means))
    )


def test_an_audit_does_not_take_one_lifes_whim_for_an_effect(tmp_path):
    sweep = {"persona": ["none", "curious", "emotionless"]}
    agents = {"m": {"model": Stubborn, "life": 20}}
    assert play(tmp_path, Number, agents, repeats=60, sweep=sweep, audit=True).findings.empty


def test_a_life_that_fails_is_played_again_from_its_start(tmp_path, monkeypatch):
    class Counter:
        count = 0

        def __call__(self, turn):
            self.count += 1
            assert not (turn.repeat == 4 and "BROKEN" in os.environ)
            return Reply(str(self.count), usage={"prompt_tokens": 10})

    config = {"studies": [Number], "agents": {"m": {"model": Counter, "life": 3}}, "repeats": 6}
    monkeypatch.setenv("BROKEN", "1")
    results = curiogym.run(config, out=tmp_path, quiet=True)
    assert (len(results.episodes), results.failed, results.spent.tokens) == (3, 2, 40)
    monkeypatch.delenv("BROKEN")
    with pytest.raises(RunStoppedError, match="no room"):
        curiogym.run(config | {"token_budget": 60}, out=tmp_path, quiet=True)
    results = curiogym.run(config, out=tmp_path, quiet=True)
    assert (
        np.array_equal(results.trials["number"]["number"], [1, 2, 3] * 2) and results.errors.empty
    )
