"""Peaks of a sampled curve."""

from phonate.dsp.jit import formula


@formula
def is_peak(before: float, here: float, after: float) -> bool:
    return (here > before) & (here > after)


@formula
def parabola_vertex(before: float, here: float, after: float) -> tuple[float, float]:
    """The offset from a peak, in samples, and the height of the parabola through it and its neighbours."""
    offset = (before - after) / (2 * ((before - here) + (after - here)))
    return offset, here - (before - after) * offset / 4
