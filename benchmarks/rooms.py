"""A model of UAMS on real voices in simulated rooms: python -m benchmarks.rooms [METHOD or MODEL]

The rooms come from pyroomacoustics, which training does not use.
"""

import argparse

import numpy as np
import pyroomacoustics
from scipy.signal import fftconvolve

from benchmarks.real_voices import SCORED, changes, model_of_uams, results, voices
from benchmarks.timing import print_table

DISTANCES_M = (0.1, 0.3, 0.6, 1.0)
RT60_S = np.linspace(0.3, 0.7, 9)


def responses(rt60_s, random):
    """From a mouth to a microphone at each distance, in a room of 3 to 5 m."""
    size = random.uniform([3, 3, 2.4], [5, 5, 3])
    absorption, order = pyroomacoustics.inverse_sabine(rt60_s, size)
    room = pyroomacoustics.ShoeBox(
        size, 8000, materials=pyroomacoustics.Material(absorption), max_order=order
    )
    mouth, angle = (
        random.uniform([1.2, 1.2, 1.1], [size[0] - 1.2, size[1] - 1.2, 1.6]),
        random.uniform(0, 2 * np.pi),
    )
    room.add_source(mouth)
    room.add_microphone_array((mouth + np.outer(DISTANCES_M, [np.cos(angle), np.sin(angle), 0])).T)
    room.compute_rir()
    return [response / np.linalg.norm(response) for (response,) in room.rir]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="auto")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    model, (sounds, healthy) = model_of_uams(options.model), voices()
    random = np.random.default_rng(options.seed)
    rooms = [responses(rt60_s, random) for rt60_s in RT60_S]

    before = results(model, sounds)
    rows = [
        [
            "as recorded",
            np.sum(before[healthy] == "flagged"),
            "",
            f"{np.sum(~np.isin(before, SCORED))} have none",
        ]
    ]
    for place, distance in enumerate(DISTANCES_M):
        echoes = [fftconvolve(audio.samples, rooms[n % len(rooms)][place]) for n, audio in enumerate(sounds)]
        after = results(model, [audio.with_samples(echo) for audio, echo in zip(sounds, echoes, strict=True)])
        rows.append(
            [f"{100 * distance:.0f} cm", np.sum(after[healthy] == "flagged"), *changes(before, after)]
        )
    header = [f"healthy flagged, of {healthy.sum()}", f"changed, of {len(sounds)}", "lost their score"]
    print_table(["distance", *header], rows)


if __name__ == "__main__":
    main()
