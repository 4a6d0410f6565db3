"""Fixtures that several folders of tests use."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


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
