"""`inspect:`, with the real package: its mock model, and its providers on a fake server."""

import asyncio
import json
from functools import partial

import pytest
from inspect_ai import model as inspects
from inspect_ai.tool import ToolCall
from support import episodes, play, value
from support.server import MALFORMED, calling, completion, failure, recorded, streamed
from support.studies import Scales

from curiogym import InputError, RunStoppedError

SHORT = {"submarine": {"sets": 1}}
KEY = "Zq81kT4mW9xr7Lp2Vb5N"


@pytest.fixture
def agent(server, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("FAKE_API_KEY", KEY)

    def entry(provider="openai-api/fake", stream=False, **options):
        own = {"base_url": server.url, "model_args": {"max_retries": 0, "stream": stream}}
        return {"m": {"model": f"inspect:{provider}/m", **own, **options}}

    return entry


def turns(folder):
    (record,) = episodes(folder).values()
    return record["turns"]


def test_the_mock_model_gets_its_signed_reasoning_back_with_its_call(monkeypatch, tmp_path):
    thoughts = [
        inspects.ContentReasoning(reasoning="Coin 2?", signature="s"),
        inspects.ContentReasoning(reasoning="0xF00", redacted=True),
    ]
    chats = []

    def respond(chat, tools, choice, config):
        chats.append(chat)
        assert (choice, config.parallel_tool_calls) == ("auto", False)
        call = ToolCall("c", *(("accuse", {"coin": 2}) if chat[1:] else ("weigh", {"coins": [2]})))
        message = inspects.ChatMessageAssistant(content=thoughts, tool_calls=[call])
        output = inspects.ModelOutput.from_message(message, "tool_calls")
        output.usage = inspects.ModelUsage(
            input_tokens=4, input_tokens_cache_read=6, output_tokens=2, total_tokens=15
        )
        return output

    mock = partial(inspects.get_model, custom_outputs=respond)
    monkeypatch.setattr("curiogym.adapters.inspect_agent.chat.get_model", mock)
    agents = {"m": {"model": "inspect:mockllm/m", "mode": "tools"}}
    assert value(play(tmp_path, Scales, agents), "accuracy") == 1
    _, said, result = chats[1]
    assert said.content == thoughts and (result.function, result.tool_call_id) == ("weigh", "c")
    first = turns(tmp_path)[0]
    assert first["reasoning"] == "Coin 2?"
    assert first["usage"] == {"prompt_tokens": 10, "completion_tokens": 5}


@pytest.mark.parametrize("stream", [False, True])
def test_a_providers_thinking_model_plays_with_tools(stream, agent, server, tmp_path):
    def respond(body):
        made = calling("weigh", coins=[2], beside={"reasoning_content": "Coin 2?"})
        made = calling("accuse", coin=2) if body["messages"][1:] else made
        return streamed(made) if body.get("stream") else made

    server.respond = respond
    results = play(tmp_path, Scales, agent(stream=stream, mode="tools"))
    assert value(results, "accuracy") == 1 and results.spent.tokens == 220
    first, second = server.requests
    assert (first["tool_choice"], first["parallel_tool_calls"]) == ("auto", False)
    assert first["tools"][1]["function"]["parameters"]["properties"]["coin"]["enum"] == [1, 2, 3]
    assert second["messages"][1]["reasoning_content"] == "Coin 2?"
    assert first.get("stream", False) == stream
    assert episodes(tmp_path).popitem()[1]["served"] == [{"model": "fake", "server": server.url}]


def test_it_is_swept_and_resumed_with_no_cache_and_no_key_stored(agent, server, tmp_path):
    def run(repeats, **options):
        agents = agent(max_tokens=7, top_p=0.5, temperature=0, persona="curious", **options)
        sweep = {"generate.presence_penalty": [0.25, 0.75]}
        return play(tmp_path, "questionnaire", agents, sweep=sweep, repeats=repeats, tasks=1)

    server.respond = lambda body: completion(f"Answer: 4\n{KEY}")
    assert len(run(2).episodes) == 4 and len(run(3, retries=1).episodes) == 6
    sent = [(body["max_tokens"], body["top_p"], body["temperature"]) for body in server.requests]
    assert sent == [(7, 0.5, 0)] * 6 and server.headers[0]["Authorization"] == f"Bearer {KEY}"
    assert sorted(body["presence_penalty"] for body in server.requests) == [0.25] * 3 + [0.75] * 3
    assert server.requests[0]["messages"][0]["role"] == "system"
    assert not any(KEY.encode() in p.read_bytes() for p in tmp_path.rglob("*") if p.is_file())
    with pytest.raises(InputError, match="model_args"):
        run(3, stream=True)


@pytest.mark.parametrize(
    ("provider", "response"),
    [
        *(("openai-api/fake", response) for response in MALFORMED.values()),
        ("openai-api/fake", lambda: calling("weigh", '{"coins": [')),
        ("openrouter", MALFORMED["openrouter"]),
    ],
)
def test_a_malformed_call_is_asked_for_again(provider, response, agent, server, tmp_path):
    server.respond = lambda body: calling("accuse", coin=2) if server.requests[1:] else response()
    agents = agent(provider, mode="tools", api_key_env="FAKE_API_KEY")
    play(tmp_path, Scales, agents, token_budget=10_000)
    assert [turn["answer"] for turn in turns(tmp_path)] == [None, "accuse(coin=2)"]
    assert "tool_calls" not in json.dumps(server.requests[1]["messages"])


@pytest.mark.parametrize(
    ("response", "kind", "said"),
    [
        (lambda: failure(401, f"No such key: {KEY}"), InputError, r"refused the key.*\[key\]"),
        (lambda: failure(404, "Not found"), InputError, "has no model"),
        (lambda: recorded("openai_400_temperature"), InputError, "temperature"),
        (lambda: recorded("openai_429_insufficient_quota"), RunStoppedError, "quota"),
        (lambda: failure(503, "Busy"), RunStoppedError, "gave up.*Busy"),
    ],
)
def test_an_error_that_no_episode_could_get_past_stops_the_run(
    response, kind, said, agent, server, tmp_path
):
    server.respond = lambda body: response()
    with pytest.raises(kind, match=said):
        play(tmp_path, SHORT, agent(temperature=0, retries=0), repeats=3, concurrency=1)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("response", "failed"),
    [
        (lambda: recorded("openai_400_context"), 1),
        (lambda: recorded("azure_400_content_filter"), 1),
        (lambda: completion("A", "something_new"), 1),
        (lambda: completion("A", "aborted"), 0),
        (lambda: failure(503, "Busy"), 0),
        (lambda: None, 0),
    ],
)
def test_another_error_is_retried_or_fails_one_episode_and_is_no_answer(
    response, failed, agent, server, no_waiting, tmp_path
):
    server.respond = lambda body: completion("B") if server.requests[1:] else response()
    results = play(tmp_path, SHORT, agent(), repeats=2, concurrency=1)
    assert (len(results.errors), len(results.episodes)) == (failed, 2 - failed)
    assert set(results.trials["submarine"]["window"]) == {"B"}


def test_a_server_that_hangs_times_out(agent, server, tmp_path):
    server.respond = lambda body: asyncio.Event().wait()
    with pytest.raises(RunStoppedError, match="timed out"):
        play(tmp_path, SHORT, agent(timeout=0.1, retries=0))


def test_a_server_that_counts_no_tokens_cannot_pass_a_budget(agent, server, monkeypatch, tmp_path):
    monkeypatch.setenv("FAKE_BASE_URL", server.url)
    server.respond = lambda body: completion("A", top={"usage": None})
    with pytest.raises(InputError, match="no token counts"):
        play(tmp_path, SHORT, agent(base_url=None), token_budget=1000)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"model": "inspect:gpt"}, "inspect:PROVIDER/MODEL"),
        ({"model": "inspect:nobody/m"}, "cannot load nobody/m"),
        ({"model": "inspect:openai-api/keyless/m"}, "KEYLESS_API_KEY"),
        ({"mode": "choice"}, "'text' or 'tools'"),
        ({"generate": {"cache": True}}, "generate.cache"),
        ({"generate": {"seed": 1}}, "generate.seed"),
        ({"generate": {"top_q": 1}}, "top_q"),
        ({"model_args": {"api_key": KEY}}, "api_key_env"),
    ],
)
def test_a_wrong_option_is_one_line(options, said, agent, server, tmp_path):
    with pytest.raises(InputError, match=said) as refusal:
        play(tmp_path, SHORT, agent(**options))
    assert not server.requests and KEY not in str(refusal.value) and "\n" not in str(refusal.value)


def test_a_server_that_only_streams_says_how_to_ask_for_that(agent, server, tmp_path):
    server.respond = lambda body: failure(400, "This model only support stream mode")
    with pytest.raises(InputError, match="stream: true"):
        play(tmp_path, Scales, agent())
