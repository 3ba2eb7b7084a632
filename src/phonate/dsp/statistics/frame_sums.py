"""Descriptors taken straight from the float32 samples of each whole frame."""

import numpy as np

from phonate.dsp.framing import Framing
from phonate.dsp.jit import kernel


def mean_squares(samples: np.ndarray, window: np.ndarray, hop: int) -> np.ndarray:
    """Of each frame after it is multiplied by `window`."""
    sums = np.empty(Framing(len(window), hop).count(len(samples)), np.float32)
    _weighted_squares(samples, np.square(window, dtype=np.float32), hop, sums)
    return sums / len(window)


@kernel
def _weighted_squares(samples: np.ndarray, weights: np.ndarray, hop: int, sums: np.ndarray) -> None:
    for t in range(len(sums)):
        frame, total = samples[t * hop :], np.float32(0)
        for i in range(len(weights)):
            total += weights[i] * frame[i] * frame[i]
        sums[t] = total


def zero_crossing_rates(samples: np.ndarray, framing: Framing) -> np.ndarray:
    """Changes of sign per sample. A zero counts unless it has the same sign on both sides."""
    counts = np.empty(framing.count(len(samples)), np.float32)
    _zero_crossings(samples, framing.length, framing.hop, counts)
    return counts / framing.length


@kernel
def _zero_crossings(samples: np.ndarray, length: int, hop: int, counts: np.ndarray) -> None:
    for t in range(len(counts)):
        frame = samples[t * hop : t * hop + length]
        count = np.int32(0)
        for i in range(len(frame) - 2):
            before, here, after = frame[i], frame[i + 1], frame[i + 2]
            count = np.int32(count + ((before * here < 0) | ((here == 0) & (before * after <= 0))))
        counts[t] = count
