"""Every study against a real llama-server with the 135M model, and a real AutoGen team."""

import socket
import subprocess
import time
import urllib.request

import pytest
from support import ROOT, episodes, play, program
from support.models import write_gguf

from curiogym import InputError
from curiogym.envs import BUILT_IN

CONTEXT = 1024
SMALL = {
    "inquiry": {},
    "fishing": {"trials": 1},
    "observe-or-bet": {"turns": 4},
    "blicket": {"max_turns": 3},
    "questionnaire": {},
    "missing-letter": {},
    "submarine": {"sets": 1},
    "candy-machine": {"trials": 1},
    "social-chat": {"rounds": 2},
    "reasoning": {"instruction": "direct"},
}


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    command, folder = program("llama-server"), tmp_path_factory.mktemp("llama")
    write_gguf(folder / "smol.gguf")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = (
        f"--host 127.0.0.1 --port {port} --ctx-size {CONTEXT} --parallel 1 --threads 1 --offline"
    )
    with (
        (folder / "log").open("wb") as log,
        subprocess.Popen(
            [command, "-m", folder / "smol.gguf", *options.split()], stdout=log, stderr=log
        ) as process,
    ):
        try:
            while True:
                assert process.poll() is None, (folder / "log").read_text()
                try:
                    urllib.request.urlopen(f"http://127.0.0.1:{port}/health").close()
                    break
                except OSError:
                    time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def agent(url, kind, **options):
    return {"m": {"model": f"{kind}:smol", "base_url": url, "max_tokens": 24, **options}}


@pytest.mark.parametrize("study", BUILT_IN)
def test_a_grammar_gives_valid_labels_in_every_study(study, url, tmp_path):
    results = play(tmp_path, {study: SMALL[study]}, agent(url, "llamacpp", mode="choice"), tasks=1)
    (episode,) = episodes(tmp_path).values()
    assert results.errors.empty and episode["usage"]["prompt_tokens"] > 50
    if study not in ("missing-letter", "blicket"):  # a word or a call is free text
        assert episode["turns"][-1]["answer"] == episode["messages"][-1]["content"]


def test_a_json_schema_gives_valid_labels(url, tmp_path):
    results = play(
        tmp_path, {"submarine": {"sets": 1}}, agent(url, "openai", mode="choice", max_tokens=64)
    )
    assert results.trials["submarine"]["window"].isin(["A", "B"]).all()


def test_vllms_constraint_is_ignored_here_and_that_is_said(url, tmp_path):
    with pytest.raises(InputError, match="ignored the choice constraint"):
        play(tmp_path, "submarine", agent(url, "vllm", mode="choice", temperature=0))


def test_extra_body_reaches_the_sampler(url, tmp_path):
    def said(name, **options):
        agents = agent(url, "llamacpp", max_tokens=6, **options)
        play(
            tmp_path / name,
            {"reasoning": {"single_turn": True, "shuffle": False}},
            agents,
            tasks=1,
            repeats=3,
        )
        return {each["messages"][1]["content"] for each in episodes(tmp_path / name).values()}

    hot = {"temperature": 5, "top_p": 1}
    assert len(said("free", **hot, extra_body={"min_p": 0})) == 3
    assert said("top", **hot, extra_body={"top_k": 1}) == said("greedy", temperature=0)


def test_logprobs_agree_with_the_model_in_transformers(url, smol, tmp_path):
    import torch

    study = {
        "submarine": {"sets": 1, "text": {"question": "{windows}\nSay only {first} or {second}."}}
    }
    play(tmp_path, study, agent(url, "llamacpp", mode="choice", logprobs=True))
    (episode,), (model, tokenizer) = episodes(tmp_path).values(), smol
    assert episode["served"][0]["model"] == "smol.gguf" and episode["served"][0]["fingerprint"]
    inputs = tokenizer.apply_chat_template(
        episode["messages"][:3], add_generation_prompt=True, return_tensors="pt"
    )
    with torch.no_grad():
        plain = model(**inputs).logits[0, -1].softmax(-1)
    found = episode["turns"][1]["label_probabilities"]
    expected = {label: float(plain[tokenizer.encode(label)[0]]) for label in "AB"}
    assert found == pytest.approx(expected, rel=0.35)  # the server's weights are quantised


def test_model_against_model(url, tmp_path):
    both = agent(url, "llamacpp", temperature=0, max_tokens=12)
    play(tmp_path, {"social-chat": {"rounds": 1, "stranger": both["m"]}}, both, tasks=1)
    (episode,) = episodes(tmp_path).values()
    heard = episode["seats"]["stranger"]["messages"][0]["content"]
    assert (
        len(said := episode["messages"][1]["content"].split()) > 2
        and heard.split()[-2:] == said[-2:]
    )


def test_an_outgrown_context_is_reported(url, tmp_path):
    results = play(
        tmp_path, "questionnaire", agent(url, "llamacpp", system="word " * CONTEXT), tasks=1
    )
    assert "outgrown the model's context" in results.errors["error"].item()


@pytest.mark.parametrize("name", ["team", "with_tool"])
def test_the_autogen_examples(name, url, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_BASE_URL", url)
    monkeypatch.setenv("MAX_TOKENS", "12")
    agent = {"model": f"autogen:{ROOT}/examples/autogen_agents.py:{name}", "speaker": "player"}
    results = play(tmp_path, "questionnaire", {"m": agent}, tasks=1)
    assert results.errors.empty, results.errors["error"].item()
    (episode,) = episodes(tmp_path).values()
    assert episode["usage"]["prompt_tokens"] > 100 and episode["usage"]["completion_tokens"] > 0
    assert name != "team" or episode["turns"][0]["reasoning"].startswith("adviser: ")
