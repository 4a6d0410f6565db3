"""A real two-node Ray cluster on loopback."""

import asyncio
import os
import shutil
import tempfile
import threading
import time
from pathlib import Path

import pytest
from support import ROOT, episodes, play
from support.server import failure, sensible

import curiogym
from curiogym import InputError, RunStoppedError
from curiogym.sims.cost.usage import read_unfinished

POLICY = """
import os, pathlib, time
from beside_ray_policy import SIDES
from curiogym import Reply

def policy(turn):
    return SIDES[turn.rng.integers(2)]

def located(turn):
    import ray
    time.sleep(0.05)
    return Reply("A", reasoning=f"{ray.get_runtime_context().get_node_id()} {__file__}")

class Counting:
    turns = 0

    def __call__(self, turn):
        self.turns += 1
        return Reply("A", reasoning=str(self.turns))

def slow(turn):
    time.sleep(0.02)
    return policy(turn)
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    # Without these settings Ray asks cloud metadata addresses, and listens beyond loopback.
    home = tmp_path_factory.mktemp("home")
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory() as scratch:
        patch.setenv("HF_HOME", os.getenv("HF_HOME", str(Path.home() / ".cache" / "huggingface")))
        patch.setenv("HOME", str(home))
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        patch.setenv("RAY_TMPDIR", scratch)
        patch.setenv("RAY_health_check_period_ms", "300")
        from ray.cluster_utils import Cluster

        running = Cluster()
        try:
            node = {"num_cpus": 1, "object_store_memory": 100_000_000}
            running.add_node(include_dashboard=False, **node)
            running.add_node(resources={"second": 1}, **node)
            yield running
        finally:
            running.shutdown()


@pytest.fixture
def policy_file(tmp_path):
    (tmp_path / "beside_ray_policy.py").write_text("SIDES = 'AB'")
    (tmp_path / "policy.py").write_text(POLICY)
    return tmp_path / "policy.py"


def test_results_equal_local_ones_and_the_users_code_is_sent(
    cluster, policy_file, server, monkeypatch, tmp_path
):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-only-the-driver-has-this")
    trivia = shutil.copy(ROOT / "examples" / "trivia.py", tmp_path)
    studies = {"submarine": {"sets": 2}, f"{trivia}:Trivia": {}}
    agents = {
        "own": f"python:{policy_file}:policy",
        "lasting": {"model": f"python:{policy_file}:Counting", "life": 2},
        "served": "openai:m",
        "inline": lambda turn: "B",
    }
    play(tmp_path / "here", studies, agents, repeats=4)
    server.headers.clear()
    play(tmp_path / "there", studies, agents, repeats=4, ray=cluster.address)
    assert episodes(tmp_path / "there") == episodes(tmp_path / "here")
    assert server.headers[0]["Authorization"] == "Bearer sk-only-the-driver-has-this"


def test_the_calls_of_an_episode_that_a_stop_cut_off_are_counted(cluster, server, tmp_path):
    async def runs_dry(body):
        if len(server.requests) < 3:
            return sensible(body)
        for _ in range(3000):
            if read_unfinished(tmp_path).tokens == 330:  # with this call in flight
                return failure(402, "no credit")
            await asyncio.sleep(0.01)
        return failure(400, "the driver never heard of the calls")

    server.respond = runs_dry
    with pytest.raises(RunStoppedError, match="quota"):
        play(tmp_path, "submarine", "openai:m", ray=cluster.address)
    assert curiogym.load(tmp_path).spent.tokens in (220, 330)


def test_workers_ask_the_budget_before_each_call(cluster, server, tmp_path):
    options = {"token_budget": 30 * 110, "sweep": {"sets": [1, 40]}, "ray": cluster.address}
    with pytest.raises(RunStoppedError, match="no room for another call"):
        play(tmp_path, "submarine", "openai:m", repeats=8, **options)
    assert 25 < len(server.requests) <= 30


def test_both_nodes_play_from_their_own_copy_of_the_policy(cluster, policy_file, tmp_path):
    play(
        tmp_path,
        "submarine",
        f"python:{policy_file}:located",
        repeats=16,
        concurrency=4,
        ray=cluster.address,
    )
    places = {tuple(each["turns"][0]["reasoning"].split()) for each in episodes(tmp_path).values()}
    assert len({node for node, _ in places}) == 2 and str(policy_file) not in dict(places).values()


def test_a_model_loads_once_for_a_worker(cluster, tiny, tmp_path):
    from curiogym.sims.config.plan import make_plan
    from curiogym.sims.config.run_config import resolve_config
    from curiogym.sims.run.progress import Progress
    from curiogym.sims.run.runner import play_missing
    from curiogym.sims.store.describing import describe_run
    from curiogym.sims.store.folder import RunFolder

    folder = shutil.copytree(tiny.removeprefix("hf:"), tmp_path / "model")
    agents = {"m": {"model": f"hf:{folder}", "mode": "choice"}}
    options = {"repeats": 1, "concurrency": 1, "ray": {"workers": 1}}
    config = resolve_config(
        options | {"sweep": {"persona": ["none", "curious"]}}, "questionnaire", agents
    )

    class RemovesTheWeights(Progress):
        def finished(self, outcome):
            shutil.rmtree(folder, ignore_errors=True)

    cells = make_plan(config)
    with RunFolder(tmp_path / "run", describe_run(config, cells)) as run:
        play_missing(config, cells, run, RemovesTheWeights(quiet=True), cluster.address)
    assert len(episodes(tmp_path / "run")) == 48


def test_stored_replies_are_reused_on_a_cluster(cluster, server, tmp_path):
    first = play(tmp_path / "a", "submarine", "openai:m")
    again = play(tmp_path / "b", "submarine", "openai:m", reuse=tmp_path / "a", ray=cluster.address)
    assert len(server.requests) == 18 and again.summary.equals(first.summary)


def test_a_policy_is_replayed_where_it_plays(cluster, tmp_path):
    def run(side):
        driver = os.getpid()
        agents = {"m": lambda turn: side[os.getpid() == driver]}
        return play(tmp_path, "submarine", agents, ray=cluster.address)

    run("AB")
    assert not run("AB").missing
    with pytest.raises(InputError, match="other replies"):
        run("BA")


def test_a_worker_that_reserved_no_gpu_sees_none(cluster, tmp_path):
    def policy(turn):
        return curiogym.Reply("4", reasoning=repr(os.environ.get("CUDA_VISIBLE_DEVICES")))

    play(tmp_path, "questionnaire", policy, tasks=1, ray=cluster.address)
    assert [each["turns"][0]["reasoning"] for each in episodes(tmp_path).values()] == ["''"]


def test_a_run_that_waits_for_a_busy_cluster_says_so(cluster, monkeypatch, tmp_path):
    import ray
    from ray.util.placement_group import placement_group, remove_placement_group

    from curiogym.sims.run.cluster import joined
    from curiogym.sims.run.progress import Progress

    said = []

    def frees_the_cluster(self, line):
        said.append(line)
        remove_placement_group(everything)

    monkeypatch.setattr("curiogym.sims.run.cluster.SECONDS_TO_START", 0.5)
    monkeypatch.setattr(Progress, "say", frees_the_cluster)
    with joined(cluster.address):
        everything = placement_group([{"CPU": 1}] * 2)
        ray.get(everything.ready())
        results = play(tmp_path, "submarine", "first", ray=cluster.address)
    assert "Waiting for the Ray cluster, which is busy" in said[0] and results.missing == 0


def test_what_the_cluster_lacks_is_said_at_once(cluster, cli, tmp_path):
    done = cli(
        "run",
        "--agent",
        "first",
        "--ray",
        cluster.address,
        "--set",
        "ray.gpus=1",
        "--out",
        tmp_path,
    )
    assert done.status == 2 and "room for 0 workers of 1 CPUs and 1 GPUs" in done.err


@pytest.mark.parametrize("address", ["127.0.0.1:9", "local"])
def test_it_only_joins_a_cluster_that_is_there(address, cluster, tmp_path):
    with pytest.raises(InputError, match="cannot join"):
        play(tmp_path, "submarine", "first", ray=address)


def test_a_node_that_is_removed_midway_loses_nothing(cluster, policy_file, monkeypatch, tmp_path):
    from curiogym.sims.run.progress import Progress

    said, log = [], tmp_path / "there" / "episodes.jsonl"
    monkeypatch.setattr(Progress, "say", lambda self, line: said.append(line))

    def remove_a_node():
        while not log.exists() or log.read_bytes().count(b"\n") < 40:
            time.sleep(0.01)
        cluster.remove_node(next(iter(cluster.worker_nodes)), allow_graceful=False)

    threading.Thread(target=remove_a_node, daemon=True).start()
    arguments = ("submarine", {"m": {"model": f"python:{policy_file}:slow", "concurrency": 96}})
    play(tmp_path / "there", *arguments, repeats=96, concurrency=8, ray=cluster.address)
    play(tmp_path / "here", *arguments, repeats=96, concurrency=96)
    assert any("worker was lost" in line for line in said)
    assert episodes(tmp_path / "there") == episodes(tmp_path / "here")
