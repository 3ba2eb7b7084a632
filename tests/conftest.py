import os
import shutil
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings and tables."""
    if not os.environ.get("PHONATE_TEST_DATA"):
        pytest.skip("PHONATE_TEST_DATA is not set")
    return Path(os.environ["PHONATE_TEST_DATA"]).resolve()


@pytest.fixture(scope="module")
def browser():
    """The Chromium on PATH. Playwright holds the thread's event loop, so it is let go after each module."""
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium")
    assert path, "The browser tests need chromium on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("PHONATE_FORBID_SKIPS"):
        report.outcome = "failed"
    return report
