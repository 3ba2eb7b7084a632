"""A real Dask scheduler and two worker processes on loopback."""

import json
import subprocess
import sys
import threading
import time

import pytest

import phonate
from phonate.features.cache import FeatureCache

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("cluster")]

DASK = [sys.executable, "-m", "dask"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    from distributed import Client

    folder = tmp_path_factory.mktemp("dask")
    shared = ["--scheduler-file", folder / "scheduler.json", "--host", "127.0.0.1", "--no-dashboard"]
    shared += ["--dashboard-address", "127.0.0.1:0"]
    worker = [*DASK, "worker", *shared, "--nthreads", "1", "--no-nanny"]
    commands = [[*DASK, "scheduler", *shared, "--port", "0"], worker, worker]
    processes = [subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) for command in commands]
    try:
        with Client(scheduler_file=str(folder / "scheduler.json"), set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield json.loads((folder / "scheduler.json").read_text())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_workers_that_cannot_see_the_audio(cluster, voices_table, tmp_path, monkeypatch):
    # A path through /proc/self leads each process to its own working folder.
    monkeypatch.chdir(voices_table.parent)
    with pytest.raises(phonate.UsageError, match="workers cannot read"):
        phonate.write_features(
            "/proc/self/cwd/audio", "gemaps", tmp_path / "out.csv", scheduler=cluster[0], cache=False
        )


@pytest.mark.parametrize(
    ("target", "kind"),
    [
        ("severity", {"outcome": "score", "people": 24}),
        ("diagnosis", {"outcome": "groups", "people": 24}),
        ("parkinsons", {"tasks": ["vowel", "syllables"], "people": 16}),
    ],
)
def test_each_outcome_and_tasks_give_the_local_numbers(cluster, tmp_path, target, kind):
    table = phonate.simulate(tmp_path, effect=3, seconds=3, rate=8000, jobs=1, **kind)
    cohort = phonate.read_cohort(table, target=target, outcome=kind.get("outcome"))
    remote, local = (
        phonate.run_study(cohort, folds=2, repeats=1, cache=False, **where)
        for where in ({"scheduler": cluster[0]}, {"jobs": 1})
    )
    assert (remote.results, remote.model.graph) == (local.results, local.model.graph)
    assert remote.predictions.equals(local.predictions)


def test_a_study_equals_the_local_one_though_a_worker_is_killed(cluster, voices_table, tmp_path, monkeypatch):
    address, workers = cluster
    monkeypatch.setenv("PHONATE_CACHE", str(tmp_path))
    cohort, store = phonate.read_cohort(voices_table, target="parkinsons"), FeatureCache()

    def kill_midway():
        deadline = time.monotonic() + 120
        while len(list(store.folder.glob("*/*"))) < 55 and time.monotonic() < deadline:
            time.sleep(0.005)
        workers[0].kill()

    threading.Thread(target=kill_midway, daemon=True).start()
    remote = phonate.run_study(cohort, repeats=1, scheduler=address)
    assert [worker.poll() is None for worker in workers] == [False, True]
    local = phonate.run_study(cohort, repeats=1, jobs=1, cache=False)
    assert (remote.results, remote.model.graph) == (local.results, local.model.graph)
    assert remote.predictions.equals(local.predictions)


def test_a_scheduler_with_no_workers_left(cluster, voices_table, tmp_path, monkeypatch):
    from distributed import Client

    address, workers = cluster
    for worker in workers:
        worker.kill()
    with Client(address, set_as_default=False) as client:
        while client.nthreads():
            time.sleep(0.05)
    monkeypatch.setattr("phonate.core.parallel._CONNECT_TIMEOUT_S", 1)
    with pytest.raises(phonate.UsageError, match="no workers"):
        phonate.write_features(voices_table, "gemaps", tmp_path / "out.csv", scheduler=address, cache=False)
