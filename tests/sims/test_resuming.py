"""A run folder survives anything short of losing the disk."""

import asyncio
import errno
import json
import multiprocessing
import os
import random
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
from support import ROOT, episodes, play
from support.server import completion, sensible

import curiogym
from curiogym import InputError, RunStoppedError
from curiogym.sims.config.plan import digest
from curiogym.sims.store import folder as run_folder

SHORT = {"submarine": {"sets": 1}}
MODEL = {"m": {"model": "openai:m"}}


def test_more_repeats_and_agents_play_only_what_is_missing(server, tmp_path):
    play(tmp_path / "grown", SHORT, MODEL, repeats=2)
    play(
        tmp_path / "grown",
        SHORT,
        {"m": {"model": "openai:m", "timeout": 5}, "random": {}},
        repeats=3,
    )
    assert len(server.requests) == 9
    play(tmp_path / "whole", SHORT, MODEL | {"random": {}}, repeats=3)
    assert episodes(tmp_path / "grown") == episodes(tmp_path / "whole")
    assert play(tmp_path / "grown", SHORT, "first").episodes["agent"].nunique() == 3


@pytest.mark.parametrize(
    ("studies", "agents", "options", "named"),
    [
        ({"submarine": {"sets": 2}}, MODEL, {}, "submarine.sets was 1, and is now 2"),
        (SHORT, {"m": {"model": "openai:m", "temperature": 0}}, {}, "m.temperature was None"),
        (SHORT, {"m": "random"}, {}, "m.model was 'openai:m'"),
        (SHORT, MODEL, {"seed": 1}, "seed was 0"),
        (SHORT, MODEL, {"sweep": {"persona": ["curious"]}}, "m.persona was not swept"),
    ],
)
def test_a_config_that_would_mix_results_is_refused(
    studies, agents, options, named, server, tmp_path
):
    play(tmp_path, SHORT, MODEL)
    before = (tmp_path / "run.json").read_bytes()
    with pytest.raises(InputError, match=named):
        play(tmp_path, studies, agents, **options)
    assert (tmp_path / "run.json").read_bytes() == before


def test_a_changed_partner_or_items_file_is_refused(server, tmp_path):
    def chat(**stranger):
        return {"social-chat": {"rounds": 1, "stranger": {"model": "openai:m", **stranger}}}

    play(tmp_path / "chat", chat(), "first", tasks=1)
    play(tmp_path / "chat", chat(timeout=9), "first", tasks=2)
    with pytest.raises(InputError, match=r"stranger\.persona was 'none'"):
        play(tmp_path / "chat", chat(persona="curious"), "first")

    study = {"questionnaire": {"items": tmp_path / "items.csv"}}
    (tmp_path / "items.csv").write_text("item,subscale,reversed\nOne.,X,no")
    play(tmp_path / "form", study, "first")
    (tmp_path / "items.csv").write_text("item,subscale,reversed\nOne.,X,yes")
    with pytest.raises(InputError, match="contents of its files"):
        play(tmp_path / "form", study, "first")


def test_a_failed_episode_is_played_again_and_its_error_kept(tmp_path):
    play(tmp_path, SHORT, {"m": lambda turn: 1 / 0})
    results = play(tmp_path, SHORT, {"m": lambda turn: "A"})
    assert results.missing == 0 and results.errors.empty
    assert "ZeroDivisionError" in (tmp_path / "errors.jsonl").read_text()


def test_two_runs_cannot_share_a_folder(tmp_path):
    command = [sys.executable, "-m", "curiogym", "run", "--agent", "first", "--out", tmp_path]
    with run_folder.locked(tmp_path):
        second = subprocess.run(command, capture_output=True, text=True)
    assert second.returncode == 2 and "another run is writing" in second.stderr


def test_a_folder_with_the_users_own_files_is_not_overwritten(tmp_path):
    (tmp_path / "summary.csv").write_text("mine")
    with pytest.raises(InputError, match="choose another folder"):
        play(tmp_path, SHORT, "first")


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_twenty_kills_lose_nothing_repeat_nothing_and_pay_for_no_finished_episode(server, tmp_path):
    model = {"m": {"model": "openai:m", "base_url": server.url}}  # a fork server keeps an old env
    arguments, options = (SHORT, model), {"repeats": 400, "concurrency": 8}
    play(tmp_path / "calm", *arguments, **options)
    calm, seeds_of = episodes(tmp_path / "calm"), {}
    for name, episode in calm.items():  # the sampling seeds tell whose a request is
        rng = np.random.default_rng(digest(0, name, "subject"))
        seeds_of[name] = {int(rng.integers(2**31)) for _ in episode["turns"]}
    assert set.union(*seeds_of.values()) == {body["seed"] for body in server.requests}

    out, luck = tmp_path / "stormy", random.Random(0)
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["curiogym.api", "curiogym.agents.servers.kinds", "support"])
    finished = set()
    for kill in range(21):
        server.requests.clear()
        process = context.Process(target=play, args=(out, *arguments), kwargs=options)
        process.start()
        if kill < 20:
            moment = luck.randrange(1, 50)
            while len(server.requests) < moment:
                assert process.is_alive()
                time.sleep(0.001)
            process.kill()
        process.join()
        time.sleep(0.02)  # for its last requests to land
        assert not any(
            seeds_of[name] & {body["seed"] for body in server.requests} for name in finished
        )
        log = out / "episodes.jsonl"
        finished = {record["id"] for _, record in run_folder.read_lines(log)}
        if kill < 20 and kill % 2 and log.read_bytes().endswith(b"\n"):
            line = json.dumps(calm[min(calm.keys() - finished)]).encode()
            with log.open("ab") as file:
                file.write(line[: luck.randrange(1, len(line))])
    assert process.exitcode == 0 and episodes(out) == calm


def test_ctrl_c_leaves_a_folder_that_resumes(server, tmp_path):
    async def stalls(body):
        await asyncio.sleep(60 * (len(server.requests) > 5))
        return sensible(body)

    server.respond = stalls
    arguments = (
        f"run --study questionnaire --agent openai:m --repeats 1 --concurrency 2 --out {tmp_path}"
    )
    with subprocess.Popen(
        [sys.executable, "-m", "curiogym", *arguments.split()],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while len(server.requests) < 7:
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        said = process.communicate()[1]
    assert process.returncode == 1 and "resumes" in said and "Traceback" not in said
    assert len(episodes(tmp_path)) == 5
    server.respond = sensible
    assert play(tmp_path, "questionnaire", "openai:m").missing == 0


def test_a_full_disk_leaves_a_folder_that_resumes(tmp_path):
    import resource

    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    arguments = f"run --study submarine --agent random --repeats 20 --out {tmp_path / 'full'}"
    command = [sys.executable, "-m", "curiogym", *arguments.split()]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=small_disk)
    assert (
        done.returncode == 1
        and os.strerror(errno.EFBIG) in done.stderr
        and "Traceback" not in done.stderr
    )
    assert 0 < len(episodes(tmp_path / "full")) < 20
    for name in ("full", "roomy"):
        play(tmp_path / name, "submarine", "random", repeats=20)
    assert episodes(tmp_path / "full") == episodes(tmp_path / "roomy")


def test_it_runs_inside_a_notebooks_event_loop(tmp_path):
    async def cell():
        return curiogym.run(out=tmp_path, studies="submarine", agents="curious", quiet=True)

    assert isinstance(asyncio.run(cell()).summary, pd.DataFrame)


def test_a_folder_of_format_1_opens_whole(tmp_path):
    folder = shutil.copytree(ROOT / "tests" / "data" / "format-1", tmp_path / "old")
    then = pd.read_csv(folder / "summary.csv")
    results = curiogym.report(folder)
    assert set(results.episodes["episode"]) == episodes(folder).keys() and len(results.errors) == 1
    keys = ["study", "agent", "measure", "value", "n", "invalid_rate", "truncated_rate"]
    now = pd.read_csv(folder / "summary.csv")
    redefined = then["measure"] == "eig_slope"  # as the changelog says
    pd.testing.assert_frame_equal(now[keys][~redefined], then[keys][~redefined])
    assert len(results.by_study) == 6 and then["value"].notna().sum() > 100


def test_a_folder_of_format_2_opens_whole_and_its_stimuli_are_a_sample(tmp_path):
    folder = shutil.copytree(ROOT / "tests" / "data" / "format-2", tmp_path / "old")
    then = pd.read_csv(folder / "summary.csv")
    manifest, key = json.loads((folder / "run.json").read_text()), "a-plain-key-in-params"
    manifest["agents"]["sloppy"]["options"]["params"] = {"api_key": key}
    (folder / "run.json").write_text(json.dumps(manifest))
    results = curiogym.report(folder)
    assert set(results.episodes["episode"]) == episodes(folder).keys()
    keys, now = ["study", "agent", "measure", "value", "n"], pd.read_csv(folder / "summary.csv")
    pd.testing.assert_frame_equal(now[keys], then[keys])
    assert len(results.by_study) == 9 and then["value"].notna().sum() > 80
    stimuli = {group.study: group.primary.stimulus for group in results.groups}
    played = {"questionnaire": "item_pair", "missing-letter": "word", "submarine": "kind"}
    assert stimuli.items() >= (played | {"social-chat": "type"}).items()
    assert list(results.scorecard.query("kind == 'controlled'")["study"].unique()) == ["fishing"]
    assert key not in (folder / "report.html").read_text()


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "run.json").write_text('{"format": 99}')
    with pytest.raises(InputError, match="upgrade"):
        curiogym.load(tmp_path)


def test_a_stopped_run_still_has_its_report(server, tmp_path):
    config = {"token_budget": 700, "studies": SHORT, "agents": MODEL}
    with pytest.raises(RunStoppedError):
        curiogym.run(config, out=tmp_path, quiet=True)
    assert "Unfinished: 8 planned episodes" in (tmp_path / "report.html").read_text()


def test_what_failed_episodes_used_is_counted(server, tmp_path):
    server.respond = lambda body: (
        completion(None, "content_filter") if len(body["messages"]) > 3 else sensible(body)
    )
    results = play(
        tmp_path, SHORT, {"m": {"model": "openai:m", "price": {"input": 1, "output": 1}}}
    )
    assert "content filter" in results.errors["error"].item() and results.spent == (330, 0.00033)
