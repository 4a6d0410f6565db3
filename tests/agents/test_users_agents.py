"""`python:`."""

import asyncio
import threading
import time
from types import SimpleNamespace

import pytest
from support import ROOT, play, value

import curiogym
from curiogym import Reply

SHORT = {"submarine": {"sets": 1}}


class Crowd:
    """Counts the `most` calls that were inside it at once."""

    def __init__(self):
        self._inside, self.most = [], 0

    def __enter__(self):
        self._inside.append(None)
        self.most = max(self.most, len(self._inside))

    def __exit__(self, *error):
        self._inside.pop()


def test_a_file_can_hold_a_function_an_async_function_or_a_class(tmp_path):
    (tmp_path / "beside_policy.py").write_text("SIDE = 'B'")
    (tmp_path / "random.py").write_text(
        "from beside_policy import SIDE\n"
        "def plain(turn): return SIDE\n"
        "async def waits(turn): return SIDE\n"
        "class OnceA:\n"
        "    used = False\n"
        "    def __call__(self, turn):\n"
        "        side, self.used = 'AB'[self.used], True\n"
        "        return side\n"
    )
    agents = {name: f"python:{tmp_path}/random.py:{name}" for name in ("plain", "waits", "OnceA")}
    results = play(tmp_path / "run", SHORT, agents, repeats=4)
    assert [value(results, "side_bias", name) for name in agents] == [-1, -1, pytest.approx(-1 / 3)]


def test_a_blocking_policy_plays_as_many_episodes_at_once_as_its_entry_says(tmp_path):
    together, crowd = threading.Barrier(3, timeout=20), Crowd()

    def policy(turn):
        with crowd:
            return "AB"[together.wait() % 2]

    sweep = {"persona": ["none", "curious"]}
    agents = {"m": {"model": policy, "concurrency": 3}}
    assert play(tmp_path, "questionnaire", agents, tasks=6, sweep=sweep).missing == 0
    assert crowd.most == 3


def test_a_resumed_run_may_change_a_policys_concurrency(tmp_path):
    for repeats, own in enumerate([{}, {"concurrency": 4}, {"concurrency": 2}], 1):
        agents = {"m": {"model": lambda turn: "A", **own}}
        assert len(play(tmp_path, SHORT, agents, repeats=repeats).episodes) == repeats


class Tally:
    """One object for all episodes. It opens window A only if it has seen no other's turn."""

    def __init__(self):
        self.repeats = set()

    def __call__(self, turn):
        self.repeats.add((turn.repeat, id(turn.rng)))
        time.sleep(0.001)
        return "AB"[len(self.repeats) > 1]

    def on_episode_end(self, ending):
        self.repeats.clear()


class AsyncTally(Tally):
    async def __call__(self, turn):
        await asyncio.sleep(0.001)
        return super().__call__(turn)


@pytest.mark.parametrize("kind", [Tally, AsyncTally])
def test_a_shared_instance_plays_one_episode_at_a_time_in_all_its_entries(kind, tmp_path):
    shared = kind()
    agents = {"one": shared, "other": {"model": shared, "concurrency": 8}}
    results = play(tmp_path, SHORT, agents, repeats=5, sweep={"persona": ["none", "curious"]})
    assert list(results.summary.query("measure == 'side_bias'")["value"]) == [1] * 4


@pytest.mark.parametrize("width", [None, 2])
def test_policies_in_each_others_seats_neither_overlap_nor_deadlock(width, tmp_path):
    crowds = {"a": Crowd(), "b": Crowd()}

    def member(name):
        def policy(turn):
            with crowds[name if width else "a"]:
                time.sleep(0.001)
                return turn.choices[0]

        return {"model": policy, "concurrency": width}

    # Its seats move at once.
    study, sweep = f"{ROOT}/examples/pennies.py:Pennies", {"rival": ["a", "b"]}
    results = play(tmp_path, study, {n: member(n) for n in crowds}, repeats=3, sweep=sweep)
    assert results.missing == 0 and 1 <= crowds["a"].most <= (2 * width if width else 1)


def test_a_policy_that_plays_alone_keeps_no_other_agent_waiting(tmp_path):
    together, met = asyncio.Barrier(3), threading.Event()

    async def waits(turn):
        await together.wait()
        met.set()
        return "4"

    def alone(turn):
        assert met.wait(20)
        return "4"

    agents = {"alone": alone, "waits": {"model": waits, "timeout": 20}}
    assert play(tmp_path, "questionnaire", agents, tasks=6, concurrency=4).missing == 0


@pytest.mark.parametrize("own", [{}, {"concurrency": 1}, {"concurrency": 2}])
def test_the_progress_line_says_what_would_speed_up_a_slow_policy(
    own, capsys, monkeypatch, tmp_path
):
    for name in ("SLOW_EPISODE", "SLOW_IN_ALL"):
        monkeypatch.setattr(f"curiogym.sims.run.progress.{name}", 0)
    agents = {"mine": {"model": lambda turn: "A", **own}}
    curiogym.run(studies=SHORT, agents=agents, repeats=2, out=tmp_path)
    assert ("set agents.mine.concurrency" in capsys.readouterr().err) == (not own)


@pytest.mark.parametrize("form", ["function", "method", "class", "in a library's object"])
def test_policies_that_share_a_network_never_get_each_others_answers(form, tmp_path):
    import torch

    class Forgetful(torch.nn.Module):
        """It keeps its output on itself, as Stable-Baselines3's networks do."""

        def __init__(self):
            super().__init__()
            self.output = None

        def forward(self, side):
            self.output = side
            time.sleep(0.005)
            return self.output

    network = Forgetful()
    library = SimpleNamespace(policy=network)

    def always(side):
        class Policy:
            def __call__(self, turn):
                return network(side)

        return {
            "function": lambda turn: network(side),
            "method": Policy().__call__,
            "class": Policy,
            "in a library's object": lambda turn: library.policy(side),
        }[form]

    results = play(tmp_path, SHORT, {side: always(side) for side in "AB"}, repeats=8)
    assert [value(results, "side_bias", side) for side in "AB"] == [1, -1]


LOADED_LATE = """
import functools, time

@functools.cache
def network():
    from stable_baselines3 import PPO

    return PPO("MlpPolicy", "CartPole-v1", device="cpu").policy

def decide(held, side):
    held.last = side
    time.sleep(0.005)
    return held.last

def function(turn, side):
    return decide(network(), side)

class Policy:
    def __init__(self, side):
        self.side, self.network = side, network()

    def __call__(self, turn):
        return decide(self.network, self.side)
"""
IMPORT = "from stable_baselines3 import PPO\n"


@pytest.mark.parametrize("name", ["function", "Policy"])
@pytest.mark.parametrize("imported", ["at the top", "in the loader"])
def test_nor_do_those_that_load_it_while_they_play(imported, name, tmp_path):
    source = IMPORT + LOADED_LATE.replace(IMPORT, "") if imported == "at the top" else LOADED_LATE
    (tmp_path / "late.py").write_text(source)
    model = f"python:{tmp_path}/late.py:{name}"
    agents = {side: {"model": model, "params": {"side": side}} for side in "AB"}
    results = play(tmp_path / "run", SHORT, agents, repeats=8)
    assert [value(results, "side_bias", side) for side in "AB"] == [1, -1]


def test_nor_does_one_whose_helper_is_imported_inside_it(tmp_path):
    (tmp_path / "network_helper.py").write_text(LOADED_LATE)
    (tmp_path / "lazy.py").write_text(
        "def policy(turn, side):\n"
        "    import network_helper\n"
        "    return network_helper.function(turn, side)\n"
    )
    model = f"python:{tmp_path}/lazy.py:policy"
    agents = {side: {"model": model, "params": {"side": side}} for side in "AB"}
    results = play(tmp_path / "run", SHORT, agents, repeats=8)
    assert [value(results, "side_bias", side) for side in "AB"] == [1, -1]


def test_an_async_policy_with_a_network_still_waits_side_by_side(tmp_path):
    import torch

    network, together = torch.nn.Identity(), asyncio.Barrier(4)

    class Waits:
        async def __call__(self, turn):
            return network("AB"[await together.wait() % 2])

    agents = {"m": {"model": Waits, "timeout": 20}}
    assert play(tmp_path, SHORT, agents, repeats=4, concurrency=4).missing == 0


@pytest.mark.parametrize(
    "error", [KeyError("x"), SystemExit(3), StopIteration(), asyncio.CancelledError()]
)
@pytest.mark.parametrize("is_async", [False, True])
def test_a_policy_that_raises_fails_only_that_episode(error, is_async, tmp_path):
    def plain(turn):
        if "a puzzle" in turn.state["item"]:
            raise error
        return "4"

    async def waits(turn):
        return plain(turn)

    results = play(tmp_path, "questionnaire", {"m": waits if is_async else plain})
    assert (len(results.episodes), len(results.errors), results.missing) == (23, 1, 1)
    assert results.summary["invalid_rate"].eq(0).all()


@pytest.mark.parametrize(
    ("reply", "message"),
    [(None, "a reply is a str"), (5, "a reply is a str"), ("A" * 1_000_001, "over the limit")],
    ids=["none", "number", "huge"],
)
def test_what_is_no_reply_is_an_error_and_not_data(reply, message, tmp_path):
    assert message in play(tmp_path, SHORT, lambda turn: reply).errors["error"].item()


def test_a_policy_cannot_edit_the_record_or_leak_a_key(monkeypatch, tmp_path):
    monkeypatch.setenv("VENDOR_API_KEY", "vk-1234567890abcdef")

    def meddles(turn):
        turn.messages[0]["content"] = "edited"
        turn.state["levels"]["A"] = 99
        return Reply("A \ud83d", tool_calls=[{"output": "vk-1234567890abcdef"}])

    results = play(tmp_path, SHORT, meddles)
    text = (tmp_path / "episodes.jsonl").read_text()
    assert "edited" not in text and "vk-123" not in text and "[VENDOR_API_KEY]" in text
    assert results.trials["submarine"]["level"].max() <= 7
