"""What hosted providers do with tools: malformed calls, thinking, and the fields they refuse."""

import json
import runpy

import pytest
from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.teams import RoundRobinGroupChat
from support import ROOT, episodes, play
from support.server import MALFORMED, calling, completion, failure, refused_call, streamed
from support.studies import Scales, accuse

import curiogym
from curiogym import Ask, InputError, Partner, Study, Trial
from curiogym.agents.registry import make_agent

pytestmark = pytest.mark.filterwarnings("ignore:Resolved model mismatch")

SHORT = {"submarine": {"sets": 1}}


def agent(**options):
    return {"m": {"model": "openai:fake", "mode": "tools", **options}}


def autogen(stream=False, team=False):
    def build():
        client = runpy.run_path(f"{ROOT}/examples/autogen_agents.py")["client"]
        one = AssistantAgent("detective", client(), model_client_stream=stream)
        return RoundRobinGroupChat([one], max_turns=1) if team else one

    return {"m": {"model": "autogen:x:y", "loaded": build}}


def in_turn(server, *responses):
    """These responses, and then the right accusation."""
    waiting = iter(responses)
    server.respond = lambda body: next(waiting, lambda: calling("accuse", coin=2))()


def answers(folder):
    (record,) = episodes(folder).values()
    return [turn["answer"] for turn in record["turns"]]


@pytest.mark.parametrize("player", [agent(), autogen(), autogen(team=True)])
@pytest.mark.parametrize("provider", MALFORMED)
def test_a_malformed_call_is_asked_for_again_and_is_then_invalid(
    provider, player, server, tmp_path
):
    server.respond = lambda body: MALFORMED[provider]()
    results = play(tmp_path, Scales, player, token_budget=10_000)
    (record,) = episodes(tmp_path).values()
    assert results.errors.empty and record["trials"][0]["invalid"] == 1
    first, second = server.requests
    assert "could not use" in second["messages"][-1]["content"] and first != second
    assert "malformed" in record["turns"][0]["tool_calls"][0]
    assert results.spent.tokens == (220 if provider in ("openrouter", "gemini") else 0)


@pytest.mark.filterwarnings("ignore:No text content")
@pytest.mark.parametrize("provider", ["groq", "gemini"])
def test_a_malformed_call_in_autogens_stream_is_asked_for_again(provider, server, tmp_path):
    in_turn(server, MALFORMED[provider])
    whole = server.respond
    server.respond = lambda body: streamed(whole(body))
    play(tmp_path, Scales, autogen(stream=True))
    assert answers(tmp_path) == [None, "accuse(coin=2)"]


@pytest.mark.parametrize("player", [agent(), autogen()])
def test_a_refused_call_that_can_be_read_is_the_answer(player, server, tmp_path):
    in_turn(server, lambda: refused_call('{"name": "weigh", "arguments": {"coins": [2]}}'))
    priced = {"m": player["m"] | {"price": {"input": 1, "output": 1}}}
    assert play(tmp_path, Scales, priced, budget=1).cautions == []
    assert answers(tmp_path) == ["weigh(coins=[2])", "accuse(coin=2)"]


def test_the_words_before_a_malformed_call_are_no_answer(server, tmp_path):
    server.respond = lambda body: completion("A", "MALFORMED_FUNCTION_CALL")
    play(tmp_path, SHORT, agent())
    assert set(answers(tmp_path)) == {None}
    assert "its call is malformed" in server.requests[1]["messages"][-1]["content"]


@pytest.mark.parametrize("offer", [{}, {"tools": [accuse], "or_text": True}])
def test_a_refused_call_is_never_taken_for_prose(offer, server, tmp_path):
    class Talk(Study):
        def play(self, task, rng):
            yield Trial(said=(yield Ask("Well?", **offer)))

        def measures(self):
            return []

    in_turn(server, lambda: refused_call("<call>browse the web"), lambda: completion("Hello."))
    play(tmp_path, Talk, agent())
    assert answers(tmp_path) == [None, "Hello."]


@pytest.mark.parametrize("player", [agent(), autogen()])
def test_vllm_is_never_sent_broken_json(player, server, tmp_path):
    def vllm(body):
        try:
            for call in (c for m in body["messages"] for c in m.get("tool_calls", ())):
                json.loads(call["function"]["arguments"])
        except ValueError as error:
            return failure(400, str(error))
        return calling("accuse", coin=2) if server.requests[1:] else calling("weigh", '{"coins": [')

    server.respond = vllm
    play(tmp_path, Scales, player)
    assert answers(tmp_path) == [None, "accuse(coin=2)"]


@pytest.mark.parametrize(
    "thought",
    [
        {"reasoning_content": "Coin 2?"},
        {"reasoning_content": ""},
        {
            "reasoning": "Coin 2?",
            "reasoning_details": [{"type": "reasoning.text", "signature": "s"}],
        },
    ],
)
def test_reasoning_goes_back_with_its_call_in_a_run_and_in_its_reuse(thought, server, tmp_path):
    in_turn(server, lambda: calling("weigh", coins=[2], beside=thought))
    play(tmp_path / "a", Scales, agent())
    assert thought.items() <= server.requests[1]["messages"][1].items()
    play(tmp_path / "b", Scales, agent(), reuse=tmp_path / "a")
    assert len(server.requests) == 2 and answers(tmp_path / "b") == answers(tmp_path / "a")


def test_deepseek_gets_the_field_that_it_demands_after_a_reply_with_no_call(server, tmp_path):
    def deepseek(body):
        said = [message for message in body["messages"] if message["role"] == "assistant"]
        if not all(message.get("reasoning_content") for message in said):
            return failure(400, "The `reasoning_content` must be passed back to the API.")
        return calling("accuse", coin=2) if said else completion("Hm.", reasoning_content="Coin 2?")

    server.respond = deepseek
    results = play(tmp_path, Scales, agent())
    assert answers(tmp_path) == [None, "accuse(coin=2)"]
    assert "blank reasoning_content" in results.served["adaptations"].item()


def test_reasoning_reaches_no_other_seat_and_the_report_is_written(server, tmp_path):
    class Pair(Study):
        other: Partner = {"model": "openai:other", "mode": "tools"}

        def play(self, task, rng):
            for _ in range(2):
                call = yield Ask("Which?", tools=[accuse])
                yield Ask(f"They said {call}. And you?", tools=[accuse], seat="other")
            yield Trial()

        def measures(self):
            return []

    server.respond = lambda body: calling(
        "accuse", coin=2, beside={"reasoning_content": f"secret of {body['model']}"}
    )
    curiogym.run(studies=Pair, agents=agent(), repeats=1, out=tmp_path, quiet=True)
    seen = [(body["model"], json.dumps(body).count("secret of fake")) for body in server.requests]
    assert seen == [("fake", 0), ("other", 0), ("fake", 1), ("other", 0)]
    assert (tmp_path / "report.html").exists()


@pytest.mark.parametrize("own", [{}, {"tool_choice": "required", "parallel_tool_calls": True}])
def test_one_call_is_asked_for_and_none_is_forced_unless_the_user_says(own, server, tmp_path):
    """DeepSeek and Anthropic refuse a forced call while thinking, and OpenRouter stops thinking."""
    in_turn(server)
    play(tmp_path / "a", Scales, agent(extra_body=own))
    play(tmp_path / "b", "reasoning", agent(extra_body=own), tasks=1)
    offered, bare = (
        {k: v for k, v in server.requests[at].items() if "tool_" in k} for at in (0, 1)
    )
    assert offered == (own or {"parallel_tool_calls": False}) and bare == {}


def test_a_server_that_rejects_parallel_tool_calls_is_not_sent_it(server, tmp_path):
    server.respond = lambda body: (
        failure(400, "Unsupported parameter: 'parallel_tool_calls' is not supported with tools.")
        if "parallel_tool_calls" in body
        else calling("accuse", coin=2)
    )
    (row,) = play(tmp_path / "a", Scales, agent(), repeats=3).served.itertuples()
    assert (row.episodes, row.adaptations) == (3, "parallel_tool_calls is not sent")
    with pytest.raises(InputError, match="does not take this parallel_tool_calls"):
        play(tmp_path / "b", Scales, agent(extra_body={"parallel_tool_calls": False}))


def test_parallel_calls_that_differ_each_get_a_result_and_are_no_answer(server, tmp_path):
    calls = [
        {"id": f"c{n}", "function": {"name": "accuse", "arguments": f'{{"coin": {n}}}'}}
        for n in (1, 3)
    ]
    in_turn(server, lambda: completion(None, "tool_calls", tool_calls=calls))
    play(tmp_path, Scales, agent())
    assert answers(tmp_path) == [None, "accuse(coin=2)"]
    assert [m["tool_call_id"] for m in server.requests[1]["messages"][2:]] == ["c1", "c3"]


@pytest.mark.parametrize(
    ("name", "arguments", "read"),
    [
        ("weigh", {"coins": "[1, 2]"}, "weigh(coins=[1, 2])"),
        ("accuse", {"coin": "3"}, "accuse(coin=3)"),
        ("weigh<|channel|>commentary", {"coins": [1]}, "weigh(coins=[1])"),
    ],
)
def test_a_value_as_a_string_or_a_marker_on_a_name_is_read(name, arguments, read, server, tmp_path):
    in_turn(server, lambda: calling(name, **arguments))
    play(tmp_path, Scales, agent())
    assert answers(tmp_path)[0] == read
    sent = [call for m in server.requests[-1]["messages"] for call in m.get("tool_calls", ())]
    assert {call["function"]["name"] for call in sent} <= {"weigh"}


def test_an_effort_that_anthropic_would_ignore_is_refused():
    options = {"model": "openai:m", "reasoning_effort": "low"}
    assert make_agent(options).reasoning_effort == "low"
    with pytest.raises(InputError, match="ignores reasoning_effort"):
        make_agent(options | {"base_url": "https://api.anthropic.com/v1"})  # which opens nothing


def test_a_vllm_with_no_parser_for_calls_stops_the_run(server, tmp_path):
    server.respond = lambda body: failure(400, '"auto" tool choice requires --tool-call-parser')
    with pytest.raises(InputError, match=r"mode: tools.*--tool-call-parser"):
        play(tmp_path, Scales, agent())


@pytest.mark.parametrize(
    "response",
    [
        lambda: failure(400, "This model only support stream mode"),
        lambda: failure(400, "Stream must be set to true"),
        lambda: streamed(completion("A")),
    ],
)
def test_a_server_that_only_streams_stops_the_run_at_once(response, server, tmp_path):
    server.respond = lambda body: response()
    with pytest.raises(InputError, match=r"^[^\n]*only streams[^\n]*inspect:[^\n]*$"):
        play(tmp_path, SHORT, agent(mode="text"), repeats=5, concurrency=1)
    assert len(server.requests) == 1
