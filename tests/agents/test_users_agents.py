"""`python:` and `autogen:`."""

import asyncio
import json
import threading

import pytest
from support import ROOT, episodes, play, value
from support.server import completion

from curiogym import InputError, Reply

SHORT = {"submarine": {"sets": 1}}
WITH_TOOL = f"autogen:{ROOT}/examples/autogen_agents.py:with_tool"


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


def uses_the_tool(body):
    if body["messages"][-1]["role"] == "tool":
        return completion("B")
    call = {"id": "c1", "type": "function", "function": {"name": "toss_coin", "arguments": "{}"}}
    return completion(None, "tool_calls", tool_calls=[call])


@pytest.mark.filterwarnings("ignore:Resolved model mismatch")
def test_an_autogen_agents_tool_calls_and_tokens_are_kept_and_each_episode_is_fresh(
    server, tmp_path
):
    server.respond = uses_the_tool
    results = play(
        tmp_path, SHORT, {"m": {"model": WITH_TOOL, "persona": "curious"}}, repeats=2, concurrency=1
    )
    assert value(results, "side_bias") == -1
    for episode in episodes(tmp_path).values():
        (call,) = episode["turns"][2]["tool_calls"]
        assert call["name"] == "toss_coin" and call["result"] in ("heads", "tails")
        assert episode["usage"] == {"prompt_tokens": 600, "completion_tokens": 60, "calls": 3}
    questions = [sum(m["role"] == "user" for m in body["messages"]) for body in server.requests]
    assert questions == [1, 1, 2, 2, 3, 3] * 2
    assert json.dumps(server.requests[-1]).count("curious student") == 1


@pytest.mark.filterwarnings("ignore:Resolved model mismatch")
def test_an_autogen_team_can_be_the_stranger_or_the_judge(server, tmp_path):
    def by_role(body):
        return completion("Secret advice." if "Advise" in body["messages"][0]["content"] else "2")

    server.respond = by_role
    team = WITH_TOOL.replace("with_tool", "team")
    results = play(
        tmp_path,
        {"social-chat": {"rounds": 2, "stranger": team, "judge": team}},
        "curious",
        tasks=1,
    )
    (episode,) = episodes(tmp_path).values()
    assert episode["messages"][2]["content"] == "2" and "Secret" not in json.dumps(
        episode["messages"]
    )
    assert value(results, "questions") == 4
    assert max(json.dumps(body).count("Two people are chatting") for body in server.requests) == 1


def test_an_autogen_agent_that_is_shared_between_episodes_is_refused(server, tmp_path):
    (tmp_path / "shared_agent.py").write_text(
        "from autogen_agentchat.agents import UserProxyAgent\n"
        "agent = UserProxyAgent('a', input_func=lambda prompt: 'A')\n"
        "def make(): return agent\n"
    )
    with pytest.raises(InputError, match="same object twice"):
        play(tmp_path / "run", SHORT, f"autogen:{tmp_path}/shared_agent.py:make", repeats=2)
