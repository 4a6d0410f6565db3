"""Nothing that hangs holds up a run, or its exit."""

import asyncio
import signal
import subprocess
import sys
import threading
import time

import pytest
from aiohttp import web
from support import episodes, play
from support.server import FakeServer

from curiogym import RunStoppedError
from curiogym.sims.run.progress import Progress

SHORT = {"submarine": {"sets": 1}}
HANGS = {
    "plain": "def policy(turn): hang()",
    "waiting": "async def policy(turn): await asyncio.to_thread(hang)",
    "blocking": "async def policy(turn): hang()",
    "constructor": "class policy:\n    def __init__(self): hang()",
    "stubborn": (
        "async def policy(turn):\n"
        "    while True:\n"
        "        with contextlib.suppress(BaseException): await asyncio.to_thread(hang)"
    ),
}
OPENING = """
import asyncio, contextlib, pathlib, time
import curiogym

def hang():
    pathlib.Path("hanging").touch()
    time.sleep(10_000)
"""
STUDY = """
class Stuck(curiogym.Study):
    def play(self, task, rng):
        yield curiogym.Ask("?")
        hang()

    def measures(self):
        return []
"""


def started(folder, code, arguments):
    (folder / "mine.py").write_text(f"{OPENING}\n{code}")
    return subprocess.Popen(
        [sys.executable, "-m", "curiogym", "run", *arguments.split(), "--out", "run"],
        cwd=folder,
        stderr=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def ended(process):
    """Its status and errors. The limit only keeps a fault from hanging the tests too."""
    try:
        said = process.communicate(timeout=120)[1]
    finally:
        process.kill()
    return process.returncode, said


@pytest.mark.parametrize("kind", HANGS)
def test_a_policy_that_hangs_fails_its_episodes_and_the_process_ends(kind, tmp_path):
    agent = "python:mine.py:policy"
    arguments = f"--study submarine --repeats 3 --concurrency 2 --agent {agent}"
    status, said = ended(
        started(tmp_path, HANGS[kind], f"{arguments} --set agents.{agent}.timeout=0.2")
    )
    assert status == 1 and "no reply in 0.2 s" in said and "3 episodes failed" in said


@pytest.mark.parametrize("kind", ["plain", "blocking", "stubborn", "study"])
def test_one_ctrl_c_exits(kind, tmp_path):
    players = "--study submarine --agent python:mine.py:policy"
    if kind == "study":
        players = "--study mine.py:Stuck --agent first"
    process = started(tmp_path, HANGS.get(kind, STUDY), players)
    while not (tmp_path / "hanging").exists():
        assert process.poll() is None
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)
    status, said = ended(process)
    assert status == 1 and "interrupted" in said and "Traceback" not in said


@pytest.mark.parametrize("is_async", [False, True])
def test_one_episode_that_hangs_takes_no_other_with_it(is_async, tmp_path):
    release = threading.Event()

    def plain(turn):
        if "a puzzle" in turn.state["item"]:
            release.wait()
        return "4"

    async def blocks(turn):
        return plain(turn)

    agents = {"m": {"model": blocks if is_async else plain, "timeout": 2, "concurrency": 2}}
    results = play(tmp_path, "questionnaire", agents, concurrency=1)
    release.set()
    assert (len(results.episodes), len(results.errors)) == (23, 1)


@pytest.mark.parametrize("ends", [True, False])
def test_no_call_runs_beside_one_that_timed_out(ends, monkeypatch, tmp_path):
    release, inside, overlaps = threading.Event(), [], []

    def policy(turn):
        overlaps.append(len(inside))
        inside.append(None)
        if turn.task == 1:
            release.wait()
            time.sleep(0.05)
        inside.pop()
        return "4"

    monkeypatch.setattr("curiogym.agents.lanes.SECONDS_OF_GRACE", 60 * ends, raising=False)
    if ends:
        monkeypatch.setattr(Progress, "_say_once", lambda self, line: release.set())
    agents = {"m": {"model": policy, "timeout": 0.5}, "random": {}}
    results = play(tmp_path, "questionnaire", agents, tasks=6)
    release.set()
    assert not any(overlaps) and len(results.errors) == (1 if ends else 5)
    assert ends or "still running" in results.errors["error"].iloc[-1]


def test_a_policys_own_timeout_is_reported_as_itself(tmp_path):
    def policy(turn):
        raise TimeoutError("of its own")

    assert play(tmp_path, SHORT, policy).errors["error"].item() == "TimeoutError: of its own"


def test_an_autogen_agent_that_hangs_fails_its_episode(tmp_path):
    (tmp_path / "silent.py").write_text(
        "import asyncio\n"
        "from autogen_agentchat.agents import UserProxyAgent\n"
        "async def never(prompt, token): await asyncio.Event().wait()\n"
        "def make(): return UserProxyAgent('a', input_func=never)\n"
    )
    agents = {"m": {"model": f"autogen:{tmp_path}/silent.py:make", "timeout": 1}}
    assert "no reply in 1 s" in play(tmp_path / "run", SHORT, agents).errors["error"].item()


def test_a_server_that_drips_bytes_times_out(no_waiting, tmp_path):
    class Dripping(FakeServer):
        async def _handle(self, request):
            await (response := web.StreamResponse()).prepare(request)
            while True:
                await response.write(b" ")
                await asyncio.sleep(0.02)

    with Dripping() as server, pytest.raises(RunStoppedError, match="timed out"):
        agent = {"model": "openai:m", "base_url": server.url, "timeout": 0.3, "retries": 1}
        play(tmp_path, SHORT, {"m": agent})
    assert not episodes(tmp_path)


def test_a_local_model_that_hangs_stops_the_run(tiny, monkeypatch, tmp_path):
    release = threading.Event()
    monkeypatch.setattr("curiogym.agents.local.engine.Engine._forward", lambda *_: release.wait())
    with pytest.raises(RunStoppedError, match=r"`timeout` of 0\.2 s"):
        play(tmp_path, SHORT, {"m": {"model": tiny, "timeout": 0.2}})
    release.set()
