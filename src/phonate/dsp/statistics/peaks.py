"""Peaks of a sampled curve."""

from typing import Any

import numpy as np

from phonate.dsp.jit import formula
from phonate.dsp.lanes import LANES, highest_lane, load

Number = Any  # a scalar or lanes


@formula
def is_peak(before: Number, here: Number, after: Number) -> Number:
    return (here > before) & (here > after)


@formula
def parabola_vertex(before: Number, here: Number, after: Number) -> tuple[Number, Number]:
    """The offset from a peak, in samples, and the height of the parabola through it and its neighbours."""
    offset = (before - after) / (2 * ((before - here) + (after - here)))
    return offset, here - (before - after) * offset / 4


@formula
def extremes(values: np.ndarray) -> tuple[float, float]:
    """The least and the greatest of a contiguous array; (∞, −∞) if it is empty."""
    if len(values) < LANES:
        least, greatest = np.inf, -np.inf
        for i in range(len(values)):
            least, greatest = min(least, values[i]), max(greatest, values[i])
        return least, greatest
    low = high = load(values, len(values) - LANES)
    for i in range(0, len(values) - LANES, LANES):
        low, high = min(low, load(values, i)), max(high, load(values, i))
    return -highest_lane(-low), highest_lane(high)
