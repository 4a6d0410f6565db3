"""Fixtures for the tests of environments."""

import pytest


@pytest.fixture(scope="module", autouse=True)
def _own_garbage():
    """No test here opens an AutoGen client, so none needs the slow collection after its module."""
