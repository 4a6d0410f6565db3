"""A reply of the greatest length is read, and one slow step holds up no other.

There are no clocks here: at this length, work that grows with the square would take hours.
"""

import asyncio
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from curiogym import StudyEnv
from curiogym.envs.questions import questions_about_partner
from curiogym.envs.reasoning import maths

LONGEST = 1_000_000
READERS = ["observe-or-bet", "fishing", "missing-letter", "blicket", "social-chat", "reasoning"]


@pytest.mark.parametrize("run", ["\n", "([{.", "1"])
@pytest.mark.parametrize("study", READERS)
def test_a_long_run_is_read(study, run):
    env = StudyEnv(study)
    env.reset(seed=0)
    reply = f"No {run * (LONGEST // len(run) - 5)} x"
    assert env.step(reply)[-1]["answer"] == (reply if study == "social-chat" else None)


@pytest.mark.parametrize(
    ("study", "reply", "answer"),
    [
        ("reasoning", "!?" * 400_000 + "\nAnswer: A", "A"),
        ("social-chat", "a" * 800_000 + "'t you?", None),
    ],
    ids=["marks", "letters"],
)
def test_a_long_run_is_counted(study, reply, answer):
    env = StudyEnv(study)
    env.reset(seed=0)
    assert env.step(reply)[-1]["answer"] == (answer or reply)


@pytest.mark.parametrize(
    "run", ["test(", '{"name": ', "test\n", "<function=test><parameter=a>", "test('\\", "a.", "<"]
)
@pytest.mark.parametrize("opening", ["", "test(1) "])
def test_a_long_run_of_broken_calls_is_read(opening, run):
    env = StudyEnv("blicket")
    env.reset(seed=0)
    assert env.step(opening + run * (LONGEST // len(run) - 9))[-1]["answer"] is None


def test_a_long_run_of_requests_is_one_sentence():
    message = "tell me more, " * (LONGEST // 14 - 2) + "who wrote Hamlet?"
    assert questions_about_partner(message) == []


def test_a_slow_comparison_holds_up_no_other(monkeypatch):
    began, may_end, exchange = Event(), Event(), maths._Worker._exchange

    def slow_for_one(worker, request):
        if "slow" in request:
            began.set()
            return str(may_end.wait(60))
        return exchange(worker, request)

    monkeypatch.setattr(maths._Worker, "_exchange", slow_for_one)
    with ThreadPoolExecutor() as threads:
        slow = threads.submit(maths.compare_as_maths.__wrapped__, "slow", "slow")
        began.wait()
        assert maths.compare_as_maths.__wrapped__("y + y", "2y").correct
        may_end.set()
        assert slow.result().correct


WAITING = """
from threading import Event
from curiogym import Ask, Study, Trial

began, released = Event(), Event()

class Waiting(Study):
    def play(self, task, rng):
        if (yield Ask("Well?")) == "wait":
            began.set()
            yield Trial(was_released=released.wait(60))
        else:
            began.wait(60)
            released.set()

    def measures(self):
        return []
"""


def test_the_server_steps_one_client_while_another_is_busy_and_limits_a_reply(tmp_path):
    from openenv.core.generic_client import GenericEnvClient

    async def says(address, text):
        async with GenericEnvClient(base_url=address) as client:
            await client.reset()
            return await client.step({"text": text})

    async def clients(address):
        slow, _ = await asyncio.gather(says(address, "wait"), says(address, "x" * LONGEST))
        assert slow.observation["trials"][0]["was_released"]
        with pytest.raises(RuntimeError, match="VALIDATION"):
            await says(address, "x" * (LONGEST + 1))

    (file := tmp_path / "waiting.py").write_text(WAITING)
    command = [sys.executable, "-m", "curiogym", "serve", f"{file}:Waiting", "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            asyncio.run(clients(server.stdout.readline().split()[-1]))
        finally:
            server.send_signal(signal.SIGINT)
