"""Every call is counted as it is made, at the price of the time."""

import asyncio
import json
import multiprocessing
import time

import pytest
from pytest import approx
from support import ROOT, episodes, play
from support.released import format_1_in_todays_words
from support.server import completion, failure, sensible

import curiogym
from curiogym import RunStoppedError

SHORT = {"submarine": {"sets": 1}}


def priced(price, **options):
    """The fake server reports 110 tokens a call."""
    return {"m": {"model": "openai:m", "price": {"input": price, "output": price}, **options}}


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_kills_do_not_let_a_run_outspend_its_budget(server, tmp_path):
    # An episode is 18 calls, and the budget is 120.
    arguments = (tmp_path, "submarine", priced(1e6 / 110, base_url=server.url))
    options = {"repeats": 40, "budget": 120, "concurrency": 4}
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["curiogym.api", "curiogym.agents.servers.kinds", "support"])

    async def stalls(body):
        await asyncio.sleep(60 * (len(server.requests) > moment))
        return sensible(body)

    server.respond = stalls
    for moment, in_flight in ((10, 1), (45, 4), (62, 3)):
        process = context.Process(target=play, args=arguments, kwargs=options)
        process.start()
        while len(server.requests) < moment + in_flight:
            assert process.is_alive()
            time.sleep(0.001)
        process.kill()
        process.join()
        assert curiogym.load(tmp_path).spent.cost == approx(len(server.requests))
    server.respond = sensible
    with pytest.raises(RunStoppedError, match="no room"):
        play(*arguments, **options)
    assert 120 - 18 < len(server.requests) <= 120
    assert curiogym.load(tmp_path).spent == (
        110 * len(server.requests),
        approx(len(server.requests)),
    )


def test_the_calls_of_an_episode_that_a_stop_cut_off_are_counted(server, tmp_path):
    server.respond = lambda body: (
        sensible(body) if len(server.requests) < 3 else failure(402, "no credit")
    )
    with pytest.raises(RunStoppedError):
        play(tmp_path, SHORT, priced(1))
    server.respond = sensible
    assert play(tmp_path, SHORT, priced(1)).spent == (550, approx(0.00055))


def test_a_run_that_loses_no_call_leaves_no_ledger(server, tmp_path):
    assert play(tmp_path, SHORT, priced(1), repeats=5).spent.tokens == 5 * 330
    assert not (tmp_path / "unfinished.json").exists()


def test_a_changed_price_does_not_reprice_the_past(server, tmp_path):
    play(tmp_path, SHORT, {"m": {"model": "openai:m"}}, repeats=1)
    for repeats, price in ((2, 1000), (3, 10)):
        results = play(tmp_path, SHORT, priced(price), repeats=repeats)
    # What was played before it had any price takes the first that it was given.
    costs = results.episodes.query("agent == 'm'")["cost"]
    assert list(costs) == approx([0.33, 0.33, 0.0033]) and results.spent.cost == approx(0.6633)
    with pytest.raises(RunStoppedError, match=r"with 0\.6633 spent"):
        play(tmp_path, SHORT, priced(0.001), repeats=4, budget=0.7)


def test_a_released_folder_keeps_the_price_that_it_was_played_at(tmp_path):
    folder = format_1_in_todays_words(tmp_path / "old")
    manifest = json.loads((folder / "run.json").read_text())
    manifest["agents"]["flaky[persona=curious]"]["operational"]["price"] = {"input": 2, "output": 0}
    (folder / "run.json").write_text(json.dumps(manifest))
    tokens = sum(episode["usage"]["prompt_tokens"] for episode in episodes(folder).values())
    assert tokens > 0

    def flaky(turn):
        return "A"

    agents = {"flaky": {"model": flaky, "price": {"input": 9, "output": 9}}}
    options = {"sweep": {"persona": ["curious"]}, "repeats": 2}
    with pytest.raises(curiogym.InputError, match="another version of curiogym's reader"):
        play(folder, SHORT, agents, **options)
    results = play(folder, SHORT, agents, same_policy=True, **options)
    assert results.spent.cost == approx(2 * tokens / 1e6)


class Paid:
    calls = 0

    def __call__(self, turn):
        Paid.calls += 1
        return curiogym.Reply(turn.choices[0], usage={"prompt_tokens": 10})


@pytest.mark.parametrize("limit", [{"token_budget": 1500}, {"budget": 1.5}])
@pytest.mark.parametrize(
    ("own", "config"),
    [({"life": 100}, {}), ({"concurrency": 16}, {"sweep": {"turns": [2, 200]}})],
    ids=["life", "sweep"],
)
def test_a_budget_is_checked_before_each_call(own, config, limit, monkeypatch, tmp_path):
    monkeypatch.setattr(Paid, "calls", 0)
    agents = {"m": {"model": Paid, "price": {"input": 1000, "output": 0}, **own}}
    with pytest.raises(RunStoppedError, match="no room for another call"):
        play(tmp_path, "observe-or-bet", agents, repeats=100, **config, **limit)
    assert (
        140 < Paid.calls <= 150 and Paid.calls * 10 <= curiogym.load(tmp_path).spent.tokens <= 1500
    )


def test_seats_that_move_at_once_share_the_budget(server, tmp_path):
    study = {f"{ROOT}/examples/pennies.py:Pennies": {"rival": "self"}}
    with pytest.raises(RunStoppedError, match="no room for another call"):
        play(tmp_path, study, "openai:m", token_budget=5 * 110)
    assert len(server.requests) == 5 and curiogym.load(tmp_path).spent.tokens == 550


@pytest.mark.parametrize("limit", [{"token_budget": 10**6}, {"budget": 1}])
def test_a_budget_stops_at_the_first_reply_with_no_counts(limit, server, tmp_path):
    server.respond = lambda body: completion("A", top={"usage": None})
    agents = priced(1) if "budget" in limit else "openai:m"
    with pytest.raises(curiogym.InputError, match="reports no token counts"):
        play(tmp_path, "submarine", agents, repeats=5, **limit)
    assert len(server.requests) == 1


def test_a_policy_that_costs_nothing_needs_no_counts(tmp_path):
    assert play(tmp_path, SHORT, lambda turn: "A", token_budget=0).missing == 0
