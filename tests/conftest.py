import os
from pathlib import Path

import pytest

from phonate.core.garbage import collect_rarely
from tests.chromium import chromium

# Tests already run one to a core, where idle threads that spin only take time from the others.
os.environ.setdefault("OMP_NUM_THREADS", "1")
collect_rarely()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's fast tests go to one worker, so that its fixtures are made once."""
    for item in items:
        if not item.get_closest_marker("slow"):
            item.add_marker(pytest.mark.xdist_group(item.nodeid.partition("::")[0]))


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings and tables."""
    if not os.environ.get("PHONATE_TEST_DATA"):
        pytest.skip("PHONATE_TEST_DATA is not set")
    return Path(os.environ["PHONATE_TEST_DATA"]).resolve()


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("PHONATE_FORBID_SKIPS"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """No test reads or fills the user's own feature cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PHONATE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def voices_table(tmp_path_factory):
    """The table of 40 simulated people with a strong effect, and one short recording each. Do not change it."""
    import phonate

    return phonate.simulate(
        tmp_path_factory.mktemp("voices"), people=40, effect=2.5, seconds=2.5, rate=16_000, jobs=1
    )


@pytest.fixture
def cli(capsys):
    """Runs a command in this process, and returns its exit status, standard output and standard error."""
    from phonate.cli.main import main
    from phonate.core.progress import log

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return stopped.value.code, *capsys.readouterr()

    yield run
    log.handlers.clear()


@pytest.fixture(scope="session")
def visit_study(tmp_path_factory):
    """A folder with 18 simulated people's three tasks, and their study, which is saved in its `out`."""
    import phonate

    folder, tasks = tmp_path_factory.mktemp("visits"), ["vowel", "syllables", "speech"]
    table = phonate.simulate(folder, people=18, tasks=tasks, effect=3, seconds=4, rate=8000, jobs=1)
    table.write_text(table.read_text().replace(",speech", ",Rainbow"))
    study = phonate.run_study(phonate.read_cohort(table, target="parkinsons"), folds=2, repeats=1, jobs=1)
    study.save(folder / "out")
    return folder, study
