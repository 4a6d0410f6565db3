"""Fixtures that several tests of the analysis share."""

import pytest
from support.reports import write_hard_report


@pytest.fixture(scope="session")
def hard(tmp_path_factory):
    """The folder of a report with every kind of figure and table. No test may change it."""
    write_hard_report(out := tmp_path_factory.mktemp("hard"))
    return out
