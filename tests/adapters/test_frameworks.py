"""One scripted policy, through Inspect AI, through OpenEnv's own client, and through a run."""

import asyncio
import json
import signal
import subprocess
import sys
import zlib
from contextlib import contextmanager
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import inspect_ai
import pandas as pd
import pytest
from inspect_ai.model import GenerateConfig, Model, ModelOutput, ModelUsage, get_model
from openenv.core.generic_client import GenericEnvClient
from pytest import approx
from support import ROOT, episodes, play, value
from support.server import FakeServer

import curiogym
from curiogym import InputError, Reply
from curiogym.envs import BUILT_IN

JSON = {"Content-Type": "application/json"}
TRIVIA = f"{ROOT}/examples/trivia.py:Trivia"
REPLIES = ["A", "I choose B.", "1", "3", "4", "look", "red", "blue", "yes", "INTJ", "Answer: C", ""]
REPLIES += ["What do you do for fun?", "test(objects=[])", 'answer(blickets=[], rule="any")']
OPTIONS = {"observe-or-bet": {"turns": 6, "players": 2}, "fishing": {"trials": 3}}
OPTIONS |= {"candy-machine": {"trials": 4}, "submarine": {"sets": 1, "controls": True}}


def reply_to(texts):
    """It depends on the whole conversation, so any difference in that shows."""
    return REPLIES[zlib.crc32("".join(texts).encode()) % len(REPLIES)]


def in_a_run(out, study, **sizes):
    def policy(turn):
        text = reply_to(message["content"] for message in turn.messages)
        return Reply(text, usage={"prompt_tokens": 10, "completion_tokens": 2})

    return play(out, {study: OPTIONS.get(study, {})}, {"m": policy}, **sizes)


def by_place(folder):
    keys = ("seed", "messages", "trials", "reward", "closing")
    return {(e["task"], e["repeat"]): [e[key] for key in keys] for e in episodes(folder).values()}


@pytest.fixture(autouse=True)
def _own_home(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("INSPECT_CACHE_DIR", str(tmp_path / "cache"))


def evaluate(task, folder, respond=None, task_args=None, of_model=None, **options):
    def scripted(messages, *unused):
        output = ModelOutput.from_content("m", reply_to(message.text for message in messages))
        output.usage = ModelUsage(input_tokens=10, output_tokens=2, total_tokens=12)
        return output

    model = get_model("mockllm/m", custom_outputs=respond or scripted, **of_model or {})
    options |= {"log_dir": str(folder), "display": "none", "task_args": task_args or {}}
    (log,) = inspect_ai.eval(task, model, **options)
    return log


@pytest.mark.parametrize("study", [*BUILT_IN, TRIVIA])
def test_inspect_plays_the_same_trials_and_its_log_imports(study, tmp_path):
    sizes = {"repeats": 2, "tasks": 2, "seed": 7}
    task, source = ("study", {"source": study}) if study == TRIVIA else (study, {})
    log = evaluate(f"curiogym/{task}", tmp_path, None, sizes | source | OPTIONS.get(study, {}))
    assert log.status == "success"
    ours, theirs = in_a_run(tmp_path / "run", study, **sizes), tmp_path / "imported"
    imported = curiogym.import_logs(log.location, out=theirs)
    assert by_place(theirs) == by_place(tmp_path / "run")
    summaries = (results.summary for results in (ours, imported))
    pd.testing.assert_frame_equal(*(own.drop(columns="agent") for own in summaries))
    (row,) = imported.summary.query(f"measure == '{imported.groups[0].primary.name}'")[
        :1
    ].itertuples()
    shown = log.results.scores[0].metrics[row.measure].value
    assert row.agent == "mockllm/m" and shown == approx(row.value, nan_ok=True)
    assert log.samples[0].messages[0].text == by_place(theirs)[0, 0][1][0]["content"]


def test_the_command_line_of_inspect_finds_the_tasks(cli, tmp_path):
    command = [Path(sys.executable).with_name("inspect"), "eval", "curiogym/submarine"]
    command += ["--model", "openai/m", "-T", "repeats=3", "-T", "sets=1", "--log-dir", tmp_path]

    with FakeServer() as server:
        command += ["--model-base-url", server.url, "-M", "responses_api=false", "-M", "api_key=k"]
        subprocess.run(command, check=True, cwd=tmp_path, capture_output=True)
    (log,) = tmp_path.glob("*.eval")
    for _ in range(2):
        done = cli("import", log, "--out", tmp_path / "run")
        assert done.status == 0 and "openai/m" in done.out and len(episodes(tmp_path / "run")) == 3
    assert len(server.requests) == 9


def test_failures_and_cut_off_replies_stay_what_they_are(tmp_path):
    calls = iter(range(99))

    def respond(*unused):
        number = next(calls)
        stop = {0: "content_filter", 1: "max_tokens"}.get(number, "stop")
        output = ModelOutput.from_content("m", "I think that" if number == 1 else "A", stop)
        output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
        return output

    options = {"fail_on_error": False, "max_samples": 1}
    log = evaluate("curiogym/submarine", tmp_path, respond, {"repeats": 3, "sets": 1}, **options)
    results = curiogym.import_logs(log.location, out=tmp_path / "run")
    assert "content_filter" in results.errors["error"].item()
    assert sorted(results.episodes["truncated"]) == [0, 1] and value(results, "side_bias") == 1


def test_a_log_that_cannot_be_imported_says_why(tmp_path):
    small = {"repeats": 1, "sets": 1}
    first, second = (evaluate("curiogym/submarine", tmp_path, None, small) for _ in range(2))
    epochs = evaluate("curiogym/submarine", tmp_path, None, small, epochs=2)
    (tmp_path / "other.json").write_text("{}")
    curiogym.import_logs(first.location, out=tmp_path / "run")
    reasons = {second.location: "another play of", epochs.location: "use -T repeats"}
    for log, reason in (reasons | {tmp_path / "other.json": "no Inspect log"}).items():
        with pytest.raises(InputError, match=reason):
            curiogym.import_logs(log, out=tmp_path / "run")
    assert len(episodes(tmp_path / "run")) == 1
    reseeded = evaluate("curiogym/submarine", tmp_path, None, small | {"seed": 1})
    with pytest.raises(InputError, match=r"\.eval does not go with the rest.*seed was 0"):
        curiogym.import_logs(first.location, reseeded.location, out=tmp_path / "new")
    assert not (tmp_path / "new").exists()
    other = evaluate("curiogym/fishing", tmp_path, None, {"repeats": 1, "trials": 2})
    both = curiogym.import_logs(first.location, other.location, out=tmp_path / "run")
    assert list(both.by_study) == ["submarine", "fishing"] and len(both.episodes) == 2


def test_the_agent_of_the_same_name_adds_nothing_to_an_imported_model(tmp_path):
    log = evaluate("curiogym/submarine", tmp_path, None, {"repeats": 1, "sets": 1}, temperature=0)
    curiogym.import_logs(log.location, out=tmp_path / "run")
    agents = {"mockllm/m": {"model": "inspect:mockllm/m", "temperature": 0}}
    with pytest.raises(InputError, match="made differently"):
        play(tmp_path / "run", {"submarine": {"sets": 1}}, agents, repeats=1)


def test_logs_with_other_settings_are_never_one_agent(tmp_path):
    def log(**options):
        return evaluate("curiogym/fishing", tmp_path, None, {"repeats": 1, "trials": 1}, **options)

    first = evaluate("curiogym/submarine", tmp_path, None, {"repeats": 1, "sets": 1}).location
    others = {
        "temperature": log(temperature=0),
        "system_message": log(system_message="Be curious."),
        "seed": log(of_model={"config": GenerateConfig(seed=0)}),
        "base_url": log(of_model={"base_url": "http://127.0.0.1:9/v1"}),
        "model_args": log(of_model={"revision": "main"}),
    }
    for setting, other in others.items():
        for logs in ((first, other.location), (other.location, first)):
            with pytest.raises(InputError, match=f"does not go with the rest.*had {setting} "):
                curiogym.import_logs(*logs, out=tmp_path / "run")
    alike = log(max_connections=3, stream_idle_timeout=9, cache=True)
    assert len(curiogym.import_logs(first, alike.location, out=tmp_path / "run").episodes) == 2


def test_no_reply_from_inspects_cache_counts_as_an_episode(tmp_path, monkeypatch):
    calls = iter(range(99))

    def respond(*unused):
        output = ModelOutput.from_content("m", str(1 + next(calls) % 7))
        output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
        return output

    def log():  # each repeat of an item has the same prompt
        sizes = {"repeats": 3, "tasks": 1}
        return evaluate(
            "curiogym/questionnaire", tmp_path, respond, sizes, cache=True, max_samples=1
        )

    assert [sample.output.completion for sample in log().samples] == ["1", "2", "3"]
    generate = Model.generate
    monkeypatch.setattr(Model, "generate", lambda self, chat, **unused: generate(self, chat))
    with pytest.raises(InputError, match="replies from Inspect's cache, in sample 0/1"):
        curiogym.import_logs(log().location, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("field", "old", "new"),
    [
        ("repeat", '"repeat": 1', '"repeat": "1"'),
        ("task", '"task": 0', '"job": 0'),
        ("trials", '"trials": [', '"rows": ['),
        ("trials.0.trial", '"trial": 0', '"trial": "0"'),
    ],
)
def test_an_edited_log_is_refused_and_leaves_the_folder_whole(field, old, new, tmp_path):
    good = evaluate("curiogym/fishing", tmp_path, None, {"repeats": 1, "trials": 2})
    other = evaluate("curiogym/submarine", tmp_path, None, {"repeats": 2}, log_format="json")
    edited = Path(other.location)
    log = json.loads(edited.read_text())
    log["samples"] = json.loads(json.dumps(log["samples"]).replace(old, new))
    edited.write_text(json.dumps(log))
    curiogym.import_logs(good.location, out=tmp_path / "run")
    with pytest.raises(InputError, match=f"is damaged at `{field}`"):
        curiogym.import_logs(edited, out=tmp_path / "run")
    assert list(curiogym.report(tmp_path / "run").by_study) == ["fishing"]


def test_a_log_with_a_damaged_sample_is_refused(tmp_path):
    log = Path(evaluate("curiogym/submarine", tmp_path, None, {"repeats": 1}).location)
    data = log.read_bytes()
    inside = data.index(b"samples/") + 200
    log.write_bytes(data[:inside] + bytes(50) + data[inside + 50 :])
    with pytest.raises(InputError, match="is damaged"):
        curiogym.import_logs(log, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


@contextmanager
def serving(study, *arguments):
    settings = [f"--set={k}={json.dumps(v)}" for k, v in OPTIONS.get(study, {}).items()]
    command = [sys.executable, "-m", "curiogym", "serve", study, "--port=0", *settings, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[-1]
            assert address.startswith("http://127.0.0.1:")
            yield address
        finally:
            server.send_signal(signal.SIGINT)
    assert server.returncode == 0


async def converse(address, started, **place):
    """All that a client receives in an episode. None moves until all have begun."""
    async with GenericEnvClient(base_url=address) as client:
        results, texts = [await client.reset(**place)], []
        await started.wait()
        while not results[-1].done:
            texts.append(results[-1].observation["text"])
            texts.append(reply_to(texts))
            results.append(await client.step({"text": texts[-1]}))
            assert (await client.state()).keys() == {"episode_id", "step_count"}
        return results


async def at_once(address, places):
    started = asyncio.Barrier(len(places))
    return await asyncio.gather(*(converse(address, started, **place) for place in places))


@pytest.mark.parametrize("study", ["observe-or-bet", "blicket"])
def test_openenv_plays_the_same_trials_and_keeps_hidden_facts_to_the_end(study, tmp_path):
    in_a_run(tmp_path, study, repeats=16, tasks=2)
    played = list(episodes(tmp_path).values())
    with serving(study) as address:
        places = [{"seed": episode["seed"], "task": episode["task"]} for episode in played]
        received = asyncio.run(at_once(address, places))
        unseeded = asyncio.run(at_once(address, [{}] * 12))
    assert len({str(results[-1].observation["trials"]) for results in unseeded}) > 1
    for episode, (*before, last) in zip(played, received, strict=True):
        assert (last.observation["trials"], last.reward) == (episode["trials"], episode["reward"])
        assert sum(last.observation["rewards"]) == last.reward
        for result in before:
            sent = {key for key, own in result.observation.items() if own}
            assert result.reward == 0 and sent <= {
                "text",
                "choices",
                "prefix",
                "state",
                "answer",
                "tools",
            }


def test_the_manuals_client_runs(capsys):
    page = (ROOT / "docs" / "frameworks.md").read_text()
    with serving("observe-or-bet") as address:
        exec(page.split("```py\n")[1].split("```")[0].replace("http://127.0.0.1:8000", address), {})
        step = Request(f"{address}/step", b'{"action": {"text": "look"}}', JSON)
        with pytest.raises(HTTPError, match="400") as refusal:
            urlopen(step)
        assert b"WebSocket" in refusal.value.read()
    assert capsys.readouterr().out.startswith("0.0 [{")


def test_a_server_that_cannot_start_says_why(cli):
    assert "did you mean 'sets'" in cli("serve", "submarine", "--set", "set=1").err
    assert "cannot listen" in cli("serve", "submarine", "--port", 70_000).err
