"""The time to screen one recording with the default model: python -m benchmarks.screening [MODEL]"""

import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import phonate
from benchmarks.real_voices import model_of_uams
from benchmarks.timing import CLIPS, cpu_milliseconds, data_folder, print_table
from phonate.audio.gate import analyse


def seconds(*arguments):
    start = time.perf_counter()
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - start


def main():
    model, vowel = (
        model_of_uams(sys.argv[1] if len(sys.argv) > 1 else "auto"),
        data_folder() / "iphone" / "Aaaaa.m4a",
    )
    audio, rows = phonate.load_audio(vowel), []
    for length_s, rate in CLIPS:
        clip = audio.with_samples(np.resize(audio.samples, length_s * audio.rate)).resampled(rate)
        assert model.screen(clip).score is not None
        times = cpu_milliseconds(partial(model.screen, clip), partial(analyse, clip))
        rows.append([f"{length_s} s, {rate / 1000:g} kHz", *(f"{ms:.1f}" for ms in times)])
    print_table(["clip", "`Model.screen`, ms", "of which the voice graph, ms"], rows)
    with tempfile.TemporaryDirectory() as folder:
        model.save(path := Path(folder) / "model.phonate")
        commands = [("-c", "import numpy, av, onnxruntime"), ("-m", "phonate", "screen", path, vowel)]
        rounds = [[seconds(*command) for command in commands] for _ in range(9)]
    imports, whole = map(statistics.median, zip(*rounds, strict=True))
    print(f"\nphonate screen: {whole:.2f} s, {whole / imports:.2f} times the imports ({imports:.2f} s)")


if __name__ == "__main__":
    main()
