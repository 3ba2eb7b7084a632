"""Both papers' features for many distinct simulated 10 s ALAC files: whole commands, decoding included.

Usage: throughput.py FOLDER [FILES]. The files (0.8 MB each) are made in FOLDER once and kept.
"""

import shutil
import sys
import time
from pathlib import Path

import numpy as np
from timing import print_table, run_phonate

from phonate.audio.decode import load_audio
from phonate.audio.encode import encode
from phonate.core.parallel import Workers
from phonate.simulation.voices import draw_person, record

SETS = ["--set", "mfcc", "--set", "gemaps", "--set", "avec2013"]
PEER_FILES = 100


def make(path):
    random = np.random.default_rng(int(path.stem))
    person = draw_person(random, parkinsons=random.random() < 0.14, effect=1, confounding=0)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(
        encode(record(person, random, seconds=10.04, rate=44_100), container="ipod", codec="alac")
    )


def by_peers(paths):
    import librosa
    import opensmile

    extractors = [opensmile.Smile(opensmile.FeatureSet[name]) for name in ("GeMAPSv01b", "ComParE_2016")]
    for path in paths:
        samples = load_audio(path).samples
        librosa.feature.mfcc(
            y=samples, sr=44_100, n_mfcc=13, n_fft=1024, win_length=882, hop_length=441, n_mels=40
        )
        for extractor in extractors:
            extractor.process_signal(samples, 44_100)


def peers_per_second(paths):
    """Warm, and with nothing written: the comparison favours the peers."""
    list(Workers(2).map(by_peers, [paths[:4]] * 2))
    start = time.perf_counter()
    list(Workers(2).map(by_peers, [paths[::2], paths[1::2]]))
    return len(paths) / (time.perf_counter() - start)


def main(folder, files=6500):
    audio, few = Path(folder) / "audio", int(files) // 10
    paths = [
        audio / ("few" if number < few else "rest") / f"{number:06d}.m4a" for number in range(int(files))
    ]
    list(Workers().map(make, [path for path in paths if not path.exists()]))
    environment = {"PHONATE_CACHE": str(Path(folder) / "cache")}

    def run(source, count, jobs, suffix, *, cached=False):
        if not cached:
            shutil.rmtree(environment["PHONATE_CACHE"], ignore_errors=True)
        output = Path(folder) / f"features.{suffix}"
        seconds, peak = run_phonate(
            "features", source, *SETS, "-o", output, "--jobs", jobs, environment=environment
        )
        output.unlink()
        return [
            f"{count:,}",
            jobs,
            suffix,
            "full" if cached else "empty",
            f"{seconds:.1f}",
            f"{count / seconds:.1f}",
            f"{peak:.2f}",
        ]

    run(paths[0], 1, 1, "csv")  # compiles the kernels if need be
    rows = [run(audio / "few", few, jobs, "parquet") for jobs in (1, 2)]
    rows += [run(audio / "few", few, 2, "parquet", cached=True), run(audio, len(paths), 2, "parquet")]
    rows += [run(audio, len(paths), 2, suffix, cached=True) for suffix in ("parquet", "csv")]
    print_table(["files", "workers", "output", "cache", "seconds", "files a second", "peak memory, GB"], rows)
    print(
        f"\nopenSMILE and librosa, 2 workers, {PEER_FILES} of the files: "
        f"{peers_per_second(paths[:PEER_FILES]):.2f} a second"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
