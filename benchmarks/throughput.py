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
PEER_FILES = 40
WORKERS = 2


def make(path):
    random = np.random.default_rng(int(path.stem))
    person = draw_person(random, parkinsons=random.random() < 0.14, effect=1, confounding=0)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(
        encode(record(person, random, seconds=10.04, rate=44_100), container="ipod", codec="alac")
    )


def seconds_by_peers(paths):
    """Warm, from decoded audio and with nothing written: the comparison favours the peers."""
    import librosa
    import opensmile

    extractors = [opensmile.Smile(opensmile.FeatureSet[name]) for name in ("GeMAPSv01b", "ComParE_2016")]
    recordings = [load_audio(path).samples for path in paths]
    start = time.perf_counter()
    for samples in recordings:
        librosa.feature.mfcc(
            y=samples, sr=44_100, n_mfcc=13, n_fft=1024, win_length=882, hop_length=441, n_mels=40
        )
        for extractor in extractors:
            extractor.process_signal(samples, 44_100)
    return time.perf_counter() - start


def peers_per_second(paths):
    workers, shares = Workers(WORKERS), [paths[first::WORKERS] for first in range(WORKERS)]
    list(workers.map(seconds_by_peers, [paths[:2]] * WORKERS))
    seconds = workers.map(seconds_by_peers, shares)
    return sum(len(share) / taken for share, taken in zip(shares, seconds, strict=True))


def main(folder, files=650):
    audio = Path(folder) / f"audio-{files}"
    paths = [audio / f"{number:06d}.m4a" for number in range(int(files))]
    list(Workers().map(make, [path for path in paths if not path.exists()]))
    environment = {"PHONATE_CACHE": str(Path(folder) / "cache")}

    def run(source, jobs, suffix, *, cached=False):
        if not cached:
            shutil.rmtree(environment["PHONATE_CACHE"], ignore_errors=True)
        output = Path(folder) / f"features.{suffix}"
        seconds_and_peak = run_phonate(
            "features", source, *SETS, "-o", output, "--jobs", jobs, environment=environment
        )
        output.unlink()
        return seconds_and_peak

    def row(jobs, suffix, cache, seconds, peak):
        return [jobs, suffix, cache, f"{seconds:.2f}", f"{len(paths) / seconds:.1f}", f"{peak:.2f}"]

    run(paths[0], 1, "csv")  # compiles the kernels if need be
    rows, ratios = [row(1, "parquet", "empty", *run(audio, 1, "parquet"))], []
    peers = peers_per_second(paths[:PEER_FILES])
    for suffix in ("parquet", "csv"):
        first = run(audio, WORKERS, suffix)
        _, again, _ = sorted(run(audio, WORKERS, suffix, cached=True) for _ in range(3))
        rows += [row(WORKERS, suffix, "empty", *first), row(WORKERS, suffix, "full", *again)]
        ratios.append([suffix, f"{len(paths) / first[0] / peers:.1f}×", f"{first[0] / again[0]:.1f}×"])
    print(f"{len(paths):,} files. A run with a full cache is the median of three.\n")
    print_table(["workers", "output", "cache", "seconds", "files a second", "peak memory, GB"], rows)
    print(
        f"\nopenSMILE and librosa on {WORKERS} workers, decoding not counted: {peers:.2f} files a second.\n"
    )
    print_table(["output", "first run against the peers", "cached run against the first"], ratios)


if __name__ == "__main__":
    main(*sys.argv[1:])
