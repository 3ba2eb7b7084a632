import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings and tables."""
    if not os.environ.get("PHONATE_TEST_DATA"):
        pytest.skip("PHONATE_TEST_DATA is not set")
    return Path(os.environ["PHONATE_TEST_DATA"]).resolve()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("PHONATE_FORBID_SKIPS"):
        report.outcome = "failed"
    return report
