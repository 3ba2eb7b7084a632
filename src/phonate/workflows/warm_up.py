"""Tiny jobs that load, or on a new machine compile, what a default study needs.

Workers share them out while the command starts. Otherwise each would compile every kernel when it first met it.
"""

import numpy as np


def measuring() -> None:
    from phonate.audio.signal import Audio
    from phonate.features.analysis import Analysis
    from phonate.features.clinical import dysphonia

    times_s = np.arange(12_000) / 8_000
    cycles = 120 * times_s + 0.1 * np.sin(2 * np.pi * 5 * times_s)
    breath = np.random.default_rng(0).normal(0, 0.002, len(times_s))
    dysphonia.compute(Analysis(Audio(0.3 * (cycles % 1 - 0.5) + breath, 8_000)))


def fitting() -> None:
    from phonate.methods.auto import FOR_TABLES
    from phonate.methods.inputs import TABLE

    X = np.arange(8, dtype=np.float32).reshape(4, 2)
    FOR_TABLES.pipeline({TABLE: slice(None)}).fit(X, [0, 1, 0, 1])


def simulating() -> None:
    from phonate.dsp.voice.synthesis import Vowel, synthesise

    synthesise(Vowel(), seconds=0.2, rate=8_000, seed=0)
