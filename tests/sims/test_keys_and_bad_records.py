"""No key reaches a file or the terminal, and no odd value stops a run or a report."""

import json
import shutil
from urllib.parse import quote

import pytest
from aiohttp import web
from support import ROOT, episodes, play, value
from support.server import completion

import curiogym
from curiogym import Ask, InputError, Measure, Reply, Study, Trial
from curiogym.redaction import Redactor, public_options

SHORT = {"submarine": {"sets": 1}}
KEY = "Zq81/kT4+mW9xr7Lp2-Vb5Nc3Yd6Hs0Jf"


def everything(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def escaped(text):
    return "".join(f"\\u{ord(each):04X}" for each in text)


@pytest.mark.parametrize(
    "name", ["OPENAI_API_KEY_2", "openai_api_key", "API_KEYS", "MYKEY", "HF_TOKEN_READ", "DB_PASS"]
)
def test_a_key_that_a_policys_exception_quotes_is_blanked_out(name, monkeypatch):
    monkeypatch.setenv(name, f"another-key-1234,{KEY}")
    assert Redactor()(f"bad key {KEY}!") == f"bad key [{name}]!"


@pytest.mark.parametrize(
    "spelling",
    [
        KEY.replace("/", "\\/"),
        escaped(KEY),
        json.dumps(escaped(KEY))[1:-1],
        quote(KEY, ""),
        KEY[:25],
    ],
)
def test_a_key_is_known_in_any_spelling(spelling):
    assert Redactor([KEY])({"said": [f"<{spelling}>"]}) == {"said": ["<[key]>"]}


def test_a_key_of_a_known_shape_needs_no_variable():
    text = "A risk-taking-and-thrill-seeking key: sk-proj-Ab3dEf6hIj9lMn2pQr5t"
    assert Redactor()(text) == "A risk-taking-and-thrill-seeking key: [key]"
    assert Redactor()(f"Bearer {'0a' * 16}'") == "Bearer [key]'"


@pytest.mark.parametrize("error", ["ValueError", "curiogym.InputError"])
def test_no_file_and_no_message_has_a_key_that_a_policy_quotes(error, cli, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY_2", KEY)
    (tmp_path / "leaky.py").write_text(
        "import os, curiogym\n"
        "def policy(turn):\n"
        "    key = os.environ['OPENAI_API_KEY_2']\n"
        "    if turn.rng.random() < 0.1:\n"
        f"        raise {error}(key)\n"
        "    return curiogym.Reply(f'INTJ {key}', key, tool_calls=[{'a': ValueError(key)}])"
    )
    agent = f"python:{tmp_path}/leaky.py:policy"
    arguments = ["--study", "social-chat", "--repeats", 1, "--out", tmp_path / "run"]
    done = cli("run", "--agent", agent, "--set", f"agents.{agent}.system={KEY}", *arguments)
    assert "[OPENAI_API_KEY_2]" in done.err and KEY[:12] not in done.out + done.err
    assert KEY[:12].encode() not in everything(tmp_path / "run")


@pytest.mark.parametrize("status", [200, 400])
def test_a_key_that_a_server_echoes_with_escapes_is_blanked_out(
    status, server, monkeypatch, tmp_path
):
    monkeypatch.setenv("WHATEVER", KEY)
    said = {"choices": [{"message": {"content": "A @", "reasoning": "@"}}], "error": {"x": "@"}}
    text = json.dumps(said).replace("@", escaped(KEY))
    server.respond = lambda body: web.Response(status=status, text=text)
    agents = {"m": {"model": "openai:m", "api_key_env": "WHATEVER"}}
    curiogym.run(studies=SHORT, agents=agents, repeats=1, out=tmp_path, quiet=True)
    written = everything(tmp_path)
    assert b"[key]" in written and KEY.encode() not in written and b"005A" not in written
    assert KEY not in json.dumps(server.requests)


def quoting(turn, **params):
    if turn.repeat:
        raise ValueError(f"refused: {params}")
    return Reply("A", reasoning=str(params))


@pytest.mark.parametrize(
    "params",
    [
        {"api_key": KEY},
        {"token": KEY, "note": f"use {KEY}"},
        {"client": {"headers": {"X-Api-Key": KEY}}},
        {"credentials": ["me", KEY]},
        {"url": f"http://127.0.0.1:9/v1?key={KEY}"},
        {"url": f"http://me:{quote(KEY, '')}@127.0.0.1:9/v1"},
    ],
)
def test_a_key_in_params_is_stored_nowhere_in_any_seat_or_factor(params, tmp_path):
    agent = {"model": quoting, "params": params}
    studies = {"social-chat": {"rounds": 1, "stranger": agent}}
    config = {"sweep": {f"params.{name}": [value] for name, value in params.items()}}
    options = {"repeats": 2, "tasks": 1, "out": tmp_path, "quiet": True}
    results = curiogym.run(config, studies=studies, agents={"m": agent}, **options)
    assert (len(results.episodes), len(results.errors)) == (1, 1)
    assert b"[secret]" in everything(tmp_path) and KEY[-12:].encode() not in everything(tmp_path)


def test_a_studys_own_key_is_stored_nowhere_and_a_new_one_resumes(tmp_path):
    class Searching(Sorting):
        search_token: str

    for repeats, key in enumerate((KEY, KEY[::-1]), 1):
        assert not play(
            tmp_path, {Searching: {"search_token": key}}, "first", repeats=repeats
        ).missing
        assert key.encode() not in everything(tmp_path)


def test_an_option_that_is_only_named_like_a_key_is_kept():
    params = {"key": "A", "sort_key": "more_uncertain", "eos_token": "<|reserved_token_1|>"}
    options = {"params": params | {"s3_key": "tables/v2/q_1.npz"}, "password": "swordfish"}
    assert public_options(options) == options


class Sorting(Study):
    def play(self, task, rng):
        answer = yield Ask("Which?", self.listed(["more_uncertain", "less_uncertain"]))
        yield Trial(more_uncertain=1, picked=answer)

    def measures(self):
        return [
            Measure(name="column", column="more_uncertain"),
            Measure(name="label", column="picked", equals="more_uncertain"),
        ]


def test_a_variable_that_is_no_key_renames_no_column_and_no_label(monkeypatch, tmp_path):
    monkeypatch.setenv("SORT_KEY", "more_uncertain")
    results = play(tmp_path, Sorting, "first")
    assert [value(results, name) for name in ("column", "label")] == [1, 1]


class UnprintableError(Exception):
    def __str__(self):
        raise TypeError


@pytest.mark.parametrize("error", [ValueError("half \ud83d a pair"), UnprintableError()])
def test_an_odd_error_is_only_a_failed_episode(error, tmp_path):
    def policy(turn):
        raise error

    results = curiogym.run(studies=SHORT, agents=policy, repeats=1, out=tmp_path)
    assert results.errors["error"].item().startswith(type(error).__name__)


@pytest.mark.parametrize(
    ("usage", "tokens"),
    [
        ({"prompt_tokens": 5, "completion_tokens": "1"}, 6),
        ({"prompt_tokens": 5.0, "completion_tokens": float("nan")}, 5),
        ({"prompt_tokens": 5, "completion_tokens": None, "calls": "many", "cost": 3}, 5),
        ({"prompt_tokens": 5, "completion_tokens": 2, "prompt_tokens_details": {"cached": 1}}, 7),
        ({"prompt_tokens": -1, "completion_tokens": 10**400}, 0),
    ],
)
@pytest.mark.parametrize("served", [False, True])
def test_odd_usage_is_counted_as_far_as_it_can_be(usage, tokens, served, server, tmp_path):
    body = json.loads(completion("Answer: A").text) | {"usage": usage}
    server.respond = lambda request: web.json_response(body)
    agent = "openai:m" if served else lambda turn: Reply("Answer: A", usage=usage)
    results = play(tmp_path, {"reasoning": {}, **SHORT}, agent, tasks=1)
    assert results.missing == 0 and results.spent == (4 * tokens, None)


def test_odd_values_anywhere_in_an_episode_leave_a_report(tmp_path):
    class Odd(Study):
        def play(self, task, rng):
            yield Ask("Half \ud83d a pair?")
            yield Trial({"\udc00": "\ud83d", "nan": float("nan"), "inf": float("inf"), "l": [1]})

        def measures(self):
            return [Measure(name=name, column=name) for name in ("nan", "inf", "l")]

    reply = Reply("x", reasoning=["\ud83d"], tool_calls=[{"\ud83d": {1, 2}}], finish_reason=0)
    results = curiogym.run(studies=Odd, agents=lambda turn: reply, out=tmp_path, quiet=True)
    assert len(episodes(tmp_path)) == 10 and results.summary["value"].isna().sum() == 3


def test_a_released_folder_with_bad_records_still_has_its_report(tmp_path):
    folder = shutil.copytree(ROOT / "tests" / "data" / "format-1", tmp_path / "old")
    before = curiogym.load(folder).spent.tokens
    for name, old, new in [
        (
            "errors.jsonl",
            '"a planted failure","usage":{}',
            r'"\ud83d","usage":{"prompt_tokens":"1"}',
        ),
        ("episodes.jsonl", '"completion_tokens":0', '"completion_tokens":NaN'),
    ]:
        text = (folder / name).read_text()
        assert old in text
        (folder / name).write_text(text.replace(old, new))
    results = curiogym.report(folder)
    assert (len(results.episodes), len(results.errors), results.spent.tokens) == (29, 1, before + 1)


def test_a_line_that_is_no_episode_is_named(tmp_path):
    play(tmp_path, SHORT, "first")
    with (tmp_path / "episodes.jsonl").open("a") as file:
        file.write("[]\n")
    with pytest.raises(InputError, match="line 2 is damaged"):
        curiogym.load(tmp_path)
