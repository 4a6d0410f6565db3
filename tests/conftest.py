"""Fixtures that several folders of tests use."""

import gc
import os
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings
from support import models
from support.server import FakeServer

os.environ.setdefault("OMP_NUM_THREADS", "1")  # the tests run side by side

gc.set_threshold(20_000)

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


class Finished(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(scope="session")
def shared_data():
    """Outside data, which may not be copied into the project."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("CURIOGYM_DATA", default))
    if not folder.is_dir():
        pytest.skip("outside data is absent; CURIOGYM_DATA can name its folder")
    return folder


@pytest.fixture(autouse=True)
def _only_loopback(monkeypatch):
    """No test may reach a real server, or see a real key."""
    for name in [name for name in os.environ if name.startswith("OPENAI_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")


@pytest.fixture(scope="module", autouse=True)
def _own_garbage():
    """AutoGen leaves its clients open. Their warnings must not turn up in another module's test."""
    gc.freeze()  # or each collection would go through all that torch, Ray and PyMC have imported
    yield
    gc.collect()


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """The name of a tiny random Llama with a real tokenizer, for `model`."""
    folder = tmp_path_factory.mktemp("tiny")
    for part in models.tiny_model("llama"):
        part.save_pretrained(folder)
    return f"hf:{folder}"


@pytest.fixture(scope="session")
def smol():
    """The real 135M model in float32, and its tokenizer."""
    from curiogym.agents.hf import LocalAgent
    from curiogym.agents.local.loading import load

    return load(LocalAgent(model=f"hf:{models.SMOL}", dtype="float32", device="cpu"))


@pytest.fixture
def server(monkeypatch):
    """A fake OpenAI-compatible server, which is also the default one."""
    with FakeServer() as running:
        monkeypatch.setenv("OPENAI_BASE_URL", running.url)
        yield running


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs the command line in this process, and gives its status, output and errors."""
    from curiogym.cli import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["curiogym", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        gc.unfreeze()  # a command expects its process to end
        return Finished(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def no_waiting(monkeypatch):
    """Retries wait only as long as the server asks."""
    monkeypatch.setattr("curiogym.agents.servers.endpoint.backoff", lambda tries: 0)
