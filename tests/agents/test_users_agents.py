"""`python:`."""

import asyncio
import threading
import time
from types import SimpleNamespace

import pytest
from support import play, value

from curiogym import Reply

SHORT = {"submarine": {"sets": 1}}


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


def test_blocking_policies_play_side_by_side(tmp_path):
    together = threading.Barrier(4, timeout=20)
    results = play(
        tmp_path, SHORT, lambda turn: "AB"[together.wait() % 2], repeats=4, concurrency=4
    )
    assert results.missing == 0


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
