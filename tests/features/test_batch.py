"""The cache, and what happens to a long run when things go wrong around it."""

import errno
import os
import shutil
import signal
import stat
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import phonate
from phonate.audio.encode import encode
from phonate.core.parallel import Workers
from phonate.features.batch import Batch
from phonate.features.cache import FeatureCache
from phonate.features.jobs import Extract, ExtractCopies, Inspect, Probe
from phonate.features.recipe import Recipe

EARLIER = "file,problem\nearlier.wav,no-voice\n"
SETS = ["mfcc", "gemaps", "avec2013"]


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("PHONATE_CACHE", str(tmp_path / "cache"))
    return FeatureCache()


@pytest.fixture
def folder(voices_table, tmp_path):
    """Three recordings: few enough to be read in this process."""
    (tmp_path / "audio").mkdir()
    for path in sorted((voices_table.parent / "audio").iterdir())[:3]:
        shutil.copy(path, tmp_path / "audio")
    return tmp_path / "audio"


def table(folder, **options):
    phonate.write_features(folder, "gemaps", folder.parent / "out.csv", **options)
    return (folder.parent / "out.csv").read_text()


def entries(store):
    return list(store.folder.glob("*/[!.]*"))


def test_a_second_run_decodes_nothing(store, folder, monkeypatch):
    first = table(folder)
    monkeypatch.setattr("phonate.features.jobs.load_audio", lambda *_: pytest.fail("decoded again"))
    assert table(folder) == first
    assert {stat.S_IMODE(path.stat().st_mode) for path in entries(store)} == {0o600}
    assert stat.S_IMODE(store.folder.stat().st_mode) == 0o700


def test_a_changed_file_or_setting_is_never_served_stale(store, folder):
    first = table(folder)
    for options in ({"rate": 8000}, {"trim": "none"}):
        assert first != table(folder, **options) == table(folder, **options, cache=False)
    path = next(folder.iterdir())
    audio, times = phonate.load_audio(path), path.stat()
    path.write_bytes(encode(audio.with_samples(audio.samples / 2)))
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert first != table(folder) == table(folder, cache=False)


@pytest.mark.parametrize(
    "harm", [lambda old, _: b"", lambda old, _: old[:-1] + bytes([old[-1] ^ 1]), lambda _, other: other]
)
def test_a_damaged_entry_is_made_again(harm, store, folder):
    first, good = table(folder), {path: path.read_bytes() for path in entries(store)}
    for (path, content), other in zip(good.items(), [*good.values()][::-1], strict=True):
        path.write_bytes(harm(content, other))
    assert table(folder) == first
    assert {path: path.read_bytes() for path in entries(store)} == good


def test_a_cache_that_cannot_be_written_costs_nothing(store, folder, monkeypatch):
    def full(path, content):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    assert table(folder) == table(folder, cache=False)
    assert not list(store.folder.glob("*/*"))


def test_the_cache_command(store, folder, cli):
    table(folder, cache=False)
    assert "0 entries" in cli("cache")[1]
    table(folder)
    assert "removed 6 entries" in cli("cache", "--clear")[1] and not entries(store)


def start(source, output, *options, **popen):
    sets = [word for name in SETS for word in ("--set", name)]
    command = [
        sys.executable,
        "-m",
        "phonate",
        "features",
        source,
        *sets,
        "-o",
        output,
        "--jobs",
        "2",
        *options,
    ]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **popen)


def wait_for(condition, process):
    deadline = time.monotonic() + 120
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.005)


@pytest.fixture(scope="module")
def expected(voices_table, tmp_path_factory):
    path = tmp_path_factory.mktemp("expected") / "out.csv"
    phonate.write_features(voices_table, SETS, path, cache=False, jobs=1)
    return path.read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize(("interrupt", "stored"), [("SIGINT", 60), ("SIGKILL", 10), ("SIGKILL", 70)])
def test_an_interrupted_run_resumes(interrupt, stored, voices_table, expected, store, tmp_path):
    output = tmp_path / "out.csv"
    output.write_text(EARLIER)
    run = start(voices_table, output, start_new_session=True)
    wait_for(lambda: len(entries(store)) >= stored, run)
    # Ctrl-C reaches the workers too; kill -9 leaves them to notice.
    (os.killpg if interrupt == "SIGINT" else os.kill)(run.pid, signal.Signals[interrupt])
    messages = run.communicate(timeout=60)[1]
    assert output.read_text() == EARLIER
    assert "Traceback" not in messages, messages
    kept = {path: path.stat().st_mtime_ns for path in entries(store)}
    start(voices_table, output).communicate()
    assert output.read_bytes() == expected
    assert {path: path.stat().st_mtime_ns for path in kept} == kept


@pytest.mark.slow
def test_two_runs_at_once(voices_table, expected, store, tmp_path):
    runs = [start(voices_table, tmp_path / "out.csv") for _ in range(2)]
    assert [(run.communicate(), run.returncode)[1] for run in runs] == [0, 0]
    assert (tmp_path / "out.csv").read_bytes() == expected


@pytest.mark.slow
def test_a_full_disk_keeps_the_earlier_output(voices_table, expected, store, tmp_path):
    import resource

    (tmp_path / "out.csv").write_text(EARLIER)
    # Room for some cache entries, but not for the largest, nor for the output.
    run = start(
        voices_table,
        tmp_path / "out.csv",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10_000,) * 2),
    )
    messages = run.communicate()[1]
    assert (run.returncode, "Traceback" in messages, "free space" in messages) == (2, False, True)
    assert {path.name: path.is_dir() or path.read_text() for path in tmp_path.iterdir()} == {
        "cache": True,
        "out.csv": EARLIER,
    }
    start(voices_table, tmp_path / "out.csv").communicate()
    assert (tmp_path / "out.csv").read_bytes() == expected


@pytest.mark.slow
def test_a_file_that_kills_its_worker_costs_that_file(voices_table, store):
    class Fragile(Probe):
        def __call__(self, recording):
            if recording.source.name == "sim007_1.flac":
                os.kill(os.getpid(), signal.SIGKILL)
            return super().__call__(recording)

        def __repr__(self):
            return "Fragile"

    paths = sorted((voices_table.parent / "audio").iterdir())[:12]
    jobs = [Fragile(), Extract(Recipe("gemaps", 16_000, "ends"))]
    reasons = [outcomes[1].reason for outcomes in Batch(Workers(2)).run(paths, jobs, "")]
    assert (reasons, len(entries(store))) == ([None] * 6 + ["crashed"] + [None] * 5, 22)


def test_work_done_ahead_is_served_later_without_decoding_again(folder, monkeypatch):
    paths, job = sorted(folder.iterdir()), Extract(Recipe.plan("pitch-swings", rate=8000))
    expected = [one.values.tolist() for (one,) in Batch(cache=False).run(paths, [job], "")]
    batch = Batch(cache=False)
    assert [one.facts["rate"] for (one,) in batch.run(paths, [Probe()], "", ahead=[job])] == [16_000] * 3
    monkeypatch.setattr("phonate.features.jobs.load_audio", lambda *_, **__: pytest.fail("decoded again"))
    assert [one.values.tolist() for (one,) in batch.run(paths[::-1], [job], "")] == expected[::-1]


@pytest.mark.parametrize("count", [1, 50, 600, 16_000])
@pytest.mark.parametrize("level", [0, 0.5])
def test_copies_of_what_the_gate_will_refuse_end_no_run(tmp_path, count, level):
    (tmp_path / "junk.flac").write_bytes(encode(phonate.Audio(np.full(count, level, np.float32), 8000)))
    ((verdict,),) = Batch(cache=False).run([tmp_path / "junk.flac"], [Inspect()], "", ahead=[ExtractCopies()])
    assert verdict.reason
