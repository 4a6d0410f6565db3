"""A study's tools: natively through a server and AutoGen, and in plain text."""

import json
import runpy

import pytest
from autogen_agentchat.agents import AssistantAgent
from support import ROOT, episodes, play, value
from support.server import completion
from support.studies import Scales, weigh

import curiogym
from curiogym import Reply, Tool, ToolCall
from curiogym.envs.core.tools import as_tool, read_written

pytestmark = pytest.mark.filterwarnings("ignore:Resolved model mismatch")


def calling(name, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"id": f"id-{name}", "type": "function", "function": function}
    return completion(None, "tool_calls", tool_calls=[call])


def detective(body):
    """It accuses only once it has been told the weight."""
    assert [tool["function"]["name"] for tool in body["tools"]] == ["weigh", "accuse"]
    told = "They weigh 9 g." in body["messages"][-1]["content"]
    return calling("accuse", coin=2) if told else calling("weigh", coins=[2])


def solved(folder):
    (record,) = episodes(folder).values()
    assert [turn["answer"] for turn in record["turns"]] == ["weigh(coins=[2])", "accuse(coin=2)"]
    assert (record["reward"], record["trials"][0]["right"]) == (4, 1)
    return record["messages"]


def test_a_round_trip_through_a_server_keeps_openais_format(server, tmp_path):
    server.respond = detective
    agents = {"m": {"model": "openai:fake", "mode": "tools"}}
    play(tmp_path / "a", Scales, agents)
    messages = solved(tmp_path / "a")
    assert server.requests[1]["messages"] == [
        messages[0],
        messages[1] | {"content": None},
        messages[2],
    ]
    assert messages[1]["tool_calls"][0]["function"] == {
        "name": "weigh",
        "arguments": '{"coins": [2]}',
    }
    assert (messages[2]["role"], messages[2]["tool_call_id"]) == ("tool", "id-weigh")
    play(tmp_path / "b", Scales, agents, reuse=tmp_path / "a")
    assert solved(tmp_path / "b") == messages and len(server.requests) == 2


def test_a_round_trip_through_autogen(server, tmp_path):
    def assistant():
        client = runpy.run_path(f"{ROOT}/examples/autogen_agents.py")["client"]
        return AssistantAgent("detective", client())

    server.respond = detective
    play(tmp_path, Scales, {"a": {"model": "autogen:x:y", "loaded": assistant}})
    assert [m["role"] for m in solved(tmp_path)] == ["user", "assistant", "tool", "assistant"]
    assert len(server.requests) == 2


def test_a_round_trip_in_plain_text(tmp_path):
    def writer(turn):
        question = turn.messages[0]["content"]
        assert "The tool weigh: Weigh some" in question and "as weigh(coins=[...])," in question
        assert "coins is a list, in which each item is one of 1, 2, 3." in question
        told = "They weigh 9 g." in turn.messages[-1]["content"]
        return "So: accuse(2)" if told else "I will try `weigh(coins=[2])`."

    play(tmp_path, Scales, writer)
    assert [m["role"] for m in solved(tmp_path)] == ["user", "assistant"] * 2


def test_mode_tools_offers_any_studys_labels(server, tmp_path):
    def last_label(body):
        (tool,) = body["tools"]
        return calling(
            "answer", label=max(tool["function"]["parameters"]["properties"]["label"]["enum"])
        )

    server.respond = last_label
    results = play(
        tmp_path, {"submarine": {"sets": 1}}, {"m": {"model": "openai:fake", "mode": "tools"}}
    )
    assert set(results.trials["submarine"]["window"]) == {"B"}


def test_every_native_call_gets_a_result_even_when_it_is_no_answer():
    env = curiogym.StudyEnv(Scales)
    env.reset(seed=0)
    both = [{"name": "accuse", "arguments": {"coin": coin}} for coin in (1, 2)]
    assert env.step(Reply("", tool_calls=both))[4]["answer"] is None
    _, asked, *results = env._game.seats["subject"].messages
    assert [m["tool_call_id"] for m in results] == [call["id"] for call in asked["tool_calls"]]


@pytest.mark.parametrize(
    ("text", "coins"),
    [
        ("weigh([1, 3])", [1, 3]),
        ('{"name": "weigh", "arguments": {"coins": [3]}}', [3]),
        ("weigh(coins=[1]), yes, weigh(coins=[1])", [1]),
        ("weigh(coins=[1]) or weigh(coins=[2])", None),
        ("weigh(coins=[4])", None),
        ("weigh(coins=[1], fast=True)", None),
        ("weigh(coins=[1", None),
        ("weigh(coins=list(range(1, 3)))", None),
    ],
)
def test_a_written_call_is_read_only_if_it_is_one_valid_call(text, coins):
    found = read_written(text, {"weigh": as_tool(weigh)})
    assert found == (coins and ToolCall("weigh", {"coins": coins}))


def test_a_tool_can_be_made_from_types():
    assert Tool("bet", amount=int, note=(str, "")).call("3") == ("bet", {"amount": 3, "note": ""})


def test_a_study_with_tools_passes_the_checks_and_has_a_random_baseline(tmp_path):
    curiogym.check_study(Scales)
    results = play(tmp_path, Scales, "random", repeats=300)
    assert value(results, "accuracy") == pytest.approx(1 / 3, abs=0.08)
    assert results.summary["invalid_rate"].eq(0).all()
