"""Each stated limit, tried in a process whose memory and CPU time are capped."""

import io
import subprocess
import sys
import zipfile

import av
import numpy as np
import pandas as pd
import pytest

from phonate.audio.encode import encode
from phonate.audio.signal import MAX_DURATION_S, Audio
from phonate.cohort.sheets import MAX_ROWS
from phonate.dsp.voice.synthesis import Vowel, synthesise

pytestmark = pytest.mark.slow

CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_DATA, ({gigabytes} << 30,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (120,) * 2)
from phonate.cli.main import main
main()
"""


def capped(*arguments, gigabytes=2):
    done = subprocess.run(
        [sys.executable, "-c", CAPPED.format(gigabytes=gigabytes), *map(str, arguments)],
        capture_output=True,
        text=True,
    )
    assert "Traceback" not in done.stderr
    return done.returncode, done.stdout + done.stderr


def test_hours_of_audio_in_a_small_file(tmp_path):
    """Decoded, these four hours would take 2.8 GB."""
    with av.open(
        io.BytesIO(encode(Audio(np.zeros(48_000), 48_000), container="webm", codec="libopus"))
    ) as short:
        packet = [bytes(one) for one in short.demux()][10]
        with av.open(tmp_path / "long.webm", "w") as output:
            stream = output.add_stream_from_template(short.streams.audio[0])
            for number in range(4 * 3600 * 50):
                copy = av.Packet(packet)
                copy.stream, copy.time_base, copy.pts = stream, short.streams.audio[0].time_base, 20 * number
                output.mux(copy)
    status, said = capped("measure", tmp_path / "long.webm")
    assert (status, "too-long" in said) == (1, True)


def test_the_longest_recording_is_measured(tmp_path):
    vowel = synthesise(Vowel(), seconds=20, rate=48_000, seed=0)
    (tmp_path / "long.wav").write_bytes(
        encode(Audio(np.resize(vowel, MAX_DURATION_S * 48_000), 48_000), container="wav", codec="pcm_s16le")
    )
    sets = ["--set", "egemaps", "--set", "avec2013", "--set", "dysphonia"]
    # The cap also counts the address space that libraries reserve and never use.
    options = ["--no-cache", "-o", tmp_path / "out.csv"]
    assert capped("features", tmp_path / "long.wav", *sets, *options, gigabytes=3)[0] == 0
    assert pd.read_csv(tmp_path / "out.csv")["dysphonia.f0_hz"][0] == pytest.approx(120, abs=1)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_too_many_rows(suffix, tmp_path):
    table, path = pd.DataFrame({"person": np.arange(MAX_ROWS + 1), "label": 1}), tmp_path / f"cohort.{suffix}"
    getattr(table, f"to_{suffix}")(path, index=False)
    status, said = capped("study", path, "--target", "label", "-o", tmp_path / "out")
    assert (status, "over 1,000,000 rows" in said) == (2, True)


@pytest.mark.parametrize(
    ("entry", "command"), [("card.json", "screen"), ("xl/worksheets/sheet1.xml", "study")]
)
def test_an_archive_that_unpacks_to_gigabytes(entry, command, tmp_path):
    path = tmp_path / "archive"
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open(entry, "w") as file,
    ):
        for _ in range(70):
            file.write(b" " * (16 << 20))
    status, said = capped(
        command, path, *([path] if command == "screen" else ["--target", "x", "-o", tmp_path / "out"])
    )
    assert (status, "unpacks to over" in said) == (2, True)
