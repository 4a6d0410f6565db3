"""`openai:`, `vllm:` and `llamacpp:` against a fake server: quirks, faults and keys."""

import asyncio
import json
import random
import time

import pytest
from aiohttp import web
from support import episodes, play, value
from support.server import FakeServer, completion, failure, sensible

import curiogym
from curiogym import InputError, RunStoppedError

KEY = "sk-test-4f9a8b7c6d5e4f3a2b1c"
SHORT = {"submarine": {"sets": 1}}


def agent(kind="openai", **options):
    return {"m": {"model": f"{kind}:fake", **options}}


def test_a_request_has_the_persona_the_history_and_the_options(server, tmp_path):
    options = {"persona": "curious", "system": "Be brief.", "temperature": 0, "top_p": 0.9}
    results = play(tmp_path, SHORT, agent(max_tokens=7, **options), repeats=2)
    last = server.requests[-1]
    assert [each["role"] for each in last["messages"]] == ["system"] + ["user", "assistant"] * 2 + [
        "user"
    ]
    assert (
        "curious student" in last["messages"][0]["content"]
        and "Be brief." in last["messages"][0]["content"]
    )
    assert (last["model"], last["temperature"], last["top_p"], last["max_tokens"]) == (
        "fake",
        0,
        0.9,
        7,
    )
    assert len({request["seed"] for request in server.requests}) == 6
    assert list(results.episodes["prompt_tokens"]) == [300, 300]


@pytest.mark.parametrize(
    ("kind", "parameter"),
    [("openai", "response_format"), ("vllm", "structured_outputs"), ("llamacpp", "grammar")],
)
def test_choice_mode_uses_each_servers_constraint_and_notices_when_it_is_ignored(
    kind, parameter, server, tmp_path
):
    results = play(tmp_path / "a", SHORT, agent(kind, mode="choice"))
    assert parameter in server.requests[0] and set(results.trials["submarine"]["window"]) <= {
        "A",
        "B",
    }
    server.respond = lambda body: completion("I would open window A.")
    with pytest.raises(InputError, match="ignored the choice constraint"):
        play(tmp_path / "b", SHORT, agent(kind, mode="choice"))
    assert not episodes(tmp_path / "b")


@pytest.mark.parametrize(
    "reply",
    [
        {"content": "B", "reasoning_content": "Surely A."},
        {"content": "B", "reasoning": "Surely A."},
        {"content": "<think>Surely A.</think>B"},
    ],
)
def test_reasoning_is_stored_and_neither_read_nor_sent_back(reply, server, tmp_path):
    server.respond = lambda body: completion(**reply)
    play(tmp_path, SHORT, agent())
    (episode,) = episodes(tmp_path).values()
    assert {(turn["answer"], turn["reasoning"]) for turn in episode["turns"]} == {
        ("B", "Surely A.")
    }
    assert "Surely" not in json.dumps(server.requests)


@pytest.mark.parametrize("content", [None, "<think>A is", "I choose A, but on second"])
def test_a_cut_off_reply_is_truncated_and_not_invalid(content, server, cli, tmp_path):
    server.respond = lambda body: completion(content, "length")
    done = cli(
        "run", "--study", "submarine", "--agent", "openai:m", "--repeats", 1, "--out", tmp_path
    )
    row = curiogym.load(tmp_path).summary.iloc[0]
    assert (row["invalid_rate"], row["truncated_rate"], row["n"]) == (0, 1, 0)
    assert done.status == 0 and "truncated" in done.out and "100%" in done.out


@pytest.mark.parametrize(
    ("is_refused", "complaint", "asked", "mended"),
    [
        (
            lambda body: "max_tokens" in body,
            "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
            {},
            lambda body: body["max_completion_tokens"] == 9,
        ),
        (
            lambda body: body["messages"][0]["role"] == "system",
            "Conversation roles must alternate user/assistant/user/assistant/...",
            {"system_as_user": True},
            lambda body: body["messages"][0]["content"].startswith("Be odd.\n\n"),
        ),
    ],
)
def test_a_quirk_is_met_in_either_seat_and_nothing_is_dropped(
    is_refused, complaint, asked, mended, server, tmp_path
):
    server.respond = lambda body: (
        failure(400, complaint) if is_refused(body) else completion("INTJ")
    )
    options = agent(max_tokens=9, system="Be odd.", **asked)
    results = play(
        tmp_path, {"social-chat": {"rounds": 3, "stranger": options["m"]}}, options, tasks=1
    )
    accepted = [body for body in server.requests if not is_refused(body)]
    assert results.missing == 0 and len(accepted) == 7 and all(map(mended, accepted))
    assert sum(each["role"] == "assistant" for each in accepted[-1]["messages"]) == 3


def test_a_rejected_temperature_stops_the_run(server, tmp_path):
    server.respond = lambda body: failure(400, "'temperature' does not support 0.2 with this model")
    with pytest.raises(InputError, match="does not take this temperature"):
        play(tmp_path, SHORT, agent(temperature=0.2))
    assert all("temperature" in body for body in server.requests)


def test_an_outgrown_context_is_reported_whether_the_server_says_so_or_not(server, tmp_path):
    def counted(body, limit):
        tokens = sum(len(each["content"]) for each in body["messages"]) // 2
        return completion(
            "A" if len(body["messages"]) % 4 == 1 else "2", prompt_tokens=min(tokens, limit)
        )

    study = {"candy-machine": {"trials": 60}}
    server.respond = lambda body: failure(400, "This model's maximum context length is 10 tokens")
    assert "outgrown" in play(tmp_path / "said", study, agent(), tasks=1).errors["error"].item()
    server.respond = lambda body: counted(body, 2048)
    assert (
        "no more than 2048"
        in play(tmp_path / "cut", study, agent(), tasks=1).errors["error"].item()
    )
    server.respond = lambda body: counted(body, 10**6)
    assert play(tmp_path / "whole", study, agent(), tasks=1).missing == 0


def test_results_are_the_same_with_15_percent_of_requests_failing(server, no_waiting, tmp_path):
    async def hang():
        await asyncio.sleep(30)

    faults = [
        lambda: failure(429, "slow down", {"Retry-After": "0.01"}),
        lambda: failure(500, "oops"),
        lambda: web.Response(status=502, text="<html>Bad gateway</html>"),
        lambda: web.json_response({"choices": []}),
        lambda: None,
        hang,
    ]
    options, luck, met = {"repeats": 24, "concurrency": 24}, random.Random(0), set()
    clean = play(tmp_path / "clean", "submarine", agent(), **options)

    def flaky(body):
        if luck.random() >= 0.15:
            return sensible(body)
        met.add(fault := luck.choice(faults))
        return fault()

    server.respond = flaky
    faulty = play(tmp_path / "faulty", "submarine", agent(timeout=1), **options)
    assert len(met) == len(faults) and episodes(tmp_path / "faulty") == episodes(tmp_path / "clean")
    assert faulty.summary.equals(clean.summary)


def test_retry_after_is_obeyed_and_the_retry_is_shown(server, cli, tmp_path):
    times = []

    def limited(body):
        times.append(time.monotonic())
        return (
            failure(429, "slow down", {"Retry-After": "1"}) if len(times) == 1 else sensible(body)
        )

    server.respond = limited
    done = cli(
        "run",
        "--study",
        "questionnaire",
        "--tasks",
        1,
        "--repeats",
        1,
        "--agent",
        "openai:m",
        "--out",
        tmp_path,
    )
    assert times[1] - times[0] >= 1 and "Retrying a request: HTTP 429" in done.err


def test_a_server_that_stays_down_stops_the_run_and_gives_no_data(server, no_waiting, tmp_path):
    server.respond = lambda body: failure(503, "down")
    with pytest.raises(RunStoppedError, match="gave up"):
        play(tmp_path, SHORT, agent(retries=2))
    assert len(server.requests) == 3 and not episodes(tmp_path)


@pytest.mark.parametrize(
    ("response", "status", "said"),
    [
        ((401, f"Incorrect API key provided: {KEY}"), 2, "refused the key"),
        ((404, "The model `m` does not exist"), 2, "has no model 'm'"),
        ((429, "You exceeded your current quota"), 1, "quota"),
    ],
)
def test_a_hopeless_failure_stops_at_once_with_one_line(
    response, status, said, server, cli, monkeypatch, tmp_path
):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.respond = lambda body: failure(*response)
    done = cli("run", "--agent", "openai:m", "--concurrency", 4, "--out", tmp_path)
    assert (done.status, len(done.err.splitlines())) == (status, 1)
    assert said in done.err and KEY not in done.err and len(server.requests) <= 4


def test_no_key_reaches_the_folder_even_if_it_is_echoed(server, cli, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    replies = iter([failure(500, f"bad {KEY}"), failure(400, f"bad {KEY}")])
    server.respond = lambda body: next(replies, None) or completion(f"3 {KEY}")
    done = cli(
        "run", "--study", "questionnaire", "--repeats", 1, "--agent", "openai:m", "--out", tmp_path
    )
    assert server.headers[0]["Authorization"] == f"Bearer {KEY}" and done.status == 1
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"[key]" in written and KEY.encode() not in written and KEY not in done.out + done.err


def test_a_base_url_gets_only_the_key_that_its_entry_names(server, monkeypatch, tmp_path):
    secrets = {"OPENAI_API_KEY": KEY, "OPENAI_ORG_ID": "org-7", "OPENAI_PROJECT_ID": "proj-7"}
    secrets |= {"OPENAI_CUSTOM_HEADERS": "X-Proxy: pass-7", "OPENAI_ADMIN_KEY": "admin-7"}
    for name, secret in (secrets | {"OTHER": "other-key"}).items():
        monkeypatch.setenv(name, secret)
    with FakeServer() as other:
        play(tmp_path / "a", SHORT, agent(base_url=other.url))
        play(tmp_path / "b", SHORT, agent(base_url=other.url, api_key_env="OTHER"))
    assert other.headers[-1]["Authorization"] == "Bearer other-key" and not server.requests
    assert KEY not in str(other.headers) and "-7" not in str(other.headers).replace(other.url, "")


def test_a_password_in_a_url_is_refused_unseen(tmp_path):
    with pytest.raises(InputError, match="no password") as refusal:
        play(tmp_path, SHORT, agent(base_url="http://me:hunter2@127.0.0.1:9/v1"))
    assert "hunter2" not in str(refusal.value) and not (tmp_path / "run.json").exists()


def test_a_refusal_is_an_invalid_answer(server, tmp_path):
    server.respond = lambda body: completion(None, refusal="I can't help with that.")
    results = play(tmp_path, SHORT, agent(mode="choice"))
    assert results.summary["invalid_rate"].eq(1).all() and value(results, "side_bias") != 0
