"""What the array API lacks: sliding windows, runs and weighted summaries.

`product`, `largest`, `mean` and `gather` stand in for ndonnx's own, whose guards against empty arrays and NaN
would double the size of the graph and the time that it takes to load.
"""

from collections.abc import Callable
from typing import Any

import ndonnx as ndx
import numpy as np
import spox.opset.ai.onnx.v19 as op
from ndonnx import Array
from numpy.typing import ArrayLike

TINY = 1e-20
_SAMPLED_PLACES = 16


def constant(values: ArrayLike) -> Array:
    array = np.asarray(values)
    return ndx.asarray(array.astype(np.float32) if array.dtype.kind == "f" else array)


def operator(function: Callable[..., Any], *inputs: Array | np.ndarray, **attributes: Any) -> Array:
    """Apply an ONNX operator."""
    arrays = [value if isinstance(value, Array) else constant(value) for value in inputs]
    return ndx.asarray(function(*(array.unwrap_spox() for array in arrays), **attributes))


def real(values: Array) -> Array:
    return ndx.astype(values, ndx.float32)


def whole(values: Array) -> Array:
    """Rounded towards zero."""
    return ndx.astype(values, ndx.int64)


def length(values: Array) -> Array:
    return values.dynamic_shape[0]


def product(left: Array | np.ndarray, right: Array | np.ndarray) -> Array:
    return operator(op.matmul, left, right)


def largest(values: Array, axis: int = -1) -> Array:
    return operator(op.reduce_max, values, np.array([axis]), keepdims=0)


def smallest(values: Array, axis: int = -1) -> Array:
    return operator(op.reduce_min, values, np.array([axis]), keepdims=0)


def mean(values: Array, axis: int = -1) -> Array:
    return operator(op.reduce_mean, values, np.array([axis]), keepdims=0)


def count(mask: Array, axis: int = -1) -> Array:
    return ndx.sum(real(mask), axis=axis)


def gather(values: Array | np.ndarray, places: Array | np.ndarray, axis: int = 0) -> Array:
    """Like `take`, with places of any shape."""
    return operator(op.gather, values, places, axis=axis)


def each_row(values: Array, places: Array) -> Array:
    """From each row of `values`, the one at that row's place."""
    return ndx.take_along_axis(values, places[:, None], axis=1)[:, 0]


def padded(values: Array, before: Array | int, after: Array | int, mode: str = "constant") -> Array:
    """Lengthened along the first axis, with zeros or with the `edge`."""
    if isinstance(before, int) and isinstance(after, int):
        widths = constant([before, after])
    else:
        widths = ndx.stack([ndx.asarray(before), ndx.asarray(after)])
    first_axis = op.const(np.array([0]))
    return ndx.asarray(op.pad(values.unwrap_spox(), widths.unwrap_spox(), axes=first_axis, mode=mode))


def later(values: Array, steps: int) -> Array:
    """Each row's value `steps` rows later, or earlier if that is negative. The ends repeat."""
    if steps > 0:
        return padded(values, 0, steps, "edge")[steps:, ...]
    return padded(values, -steps, 0, "edge")[:steps, ...]


def decibels(power: Array) -> Array:
    return ndx.log(power + TINY) * (10 / np.log(10)).item()


def weighted_mean(values: Array, weights: Array) -> Array:
    """Of the rows of `values`; 0 if there is no weight."""
    return product(weights, values) / (ndx.sum(weights) + TINY)


def quantile(values: Array, among: Array, share: Array | float) -> Array:
    """The value at that share of the way through those `among`, in rising order."""
    ordered = ndx.sort(ndx.where(among, values, 1e9))
    return gather(ordered, whole(share * ndx.maximum(count(among) - 1, 0.0)))


def shares_of(power: Array) -> Array:
    """Each row over its sum."""
    return power / (ndx.sum(power, axis=1) + TINY)[:, None]


def refined_peak(
    left: Array, middle: Array, right: Array, least_curvature: float = 1e-6
) -> tuple[Array, Array]:
    """The top of the parabola through three neighbours: how far it lies from the middle one, and its height."""
    shift = ndx.clip(
        (right - left) / ndx.maximum(2 * (2 * middle - left - right), least_curvature), -1.0, 1.0
    )
    return shift, middle + (right - left) * shift / 4


def spread_over(weights: Array) -> Array:
    """A few places that stand for all those with weight."""
    so_far = ndx.cumulative_sum(weights)
    return ndx.searchsorted(
        so_far, constant((np.arange(_SAMPLED_PLACES) + 0.5) / _SAMPLED_PLACES) * so_far[-1]
    )


def greater_known(first: Array, second: Array) -> Array:
    """The greater, or the one that is not NaN."""
    return ndx.where(ndx.isnan(first) | (second > first), second, first)


def sliding_mean(values: Array, reach: int) -> Array:
    """The mean of each row and its `reach` neighbours on both sides."""
    return _pooled(op.average_pool, real(values), reach)


def sliding_max(values: Array, reach: int) -> Array:
    return _pooled(lambda *inputs, **attributes: op.max_pool(*inputs, **attributes)[0], real(values), reach)


def widened(mask: Array, reach: int) -> Array:
    """True within `reach` places of any True."""
    return sliding_max(mask, reach) > 0


def narrowed(mask: Array, reach: int) -> Array:
    """True where all within `reach` places are, counting what lies beyond the ends as False."""
    return ~widened(~padded(mask, 1, 1), reach)[1:-1]


def filtered(rows: Array, kernels: np.ndarray) -> Array:
    """Each of the `rows` correlated with each centred kernel, shape (rows, kernels, places)."""
    reach = kernels.shape[1] // 2
    return operator(op.conv, rows[:, None, :], kernels[:, None, :].astype(np.float32), pads=[reach, reach])


def runs(mask: Array) -> tuple[Array, Array]:
    """The starts and the stops of the stretches of True."""
    bounded = padded(mask, 1, 1)
    edges = ndx.reshape(ndx.nonzero(bounded[1:] ^ bounded[:-1])[0], (-1, 2))
    return edges[:, 0], edges[:, 1]


def sums_between(values: Array, starts: Array, stops: Array) -> Array:
    """The sum of the rows from each start to its stop."""
    # In float32, ten minutes of running total would swamp a short stretch.
    totals = ndx.cumulative_sum(ndx.astype(values, ndx.float64), axis=0, include_initial=True)
    return real(gather(totals, stops) - gather(totals, starts))


def between(places: Array, starts: Array, stops: Array) -> Array:
    """Whether each place lies in each stretch, shape (stretches, places)."""
    return (places >= starts[:, None]) & (places < stops[:, None])


def first_true(conditions: list[Array]) -> Array:
    """The place in the list of the first condition that holds, or the list's length."""
    return ndx.argmax(real(ndx.stack([*conditions, ndx.asarray(True)])), axis=0)


def _pooled(pool: Callable[..., Any], values: Array, reach: int) -> Array:
    rows = values[None, None, :] if values.ndim == 1 else values.mT[None, :, :]
    pooled = operator(pool, rows, kernel_shape=[2 * reach + 1], pads=[reach, reach])
    return ndx.reshape(pooled, (-1,)) if values.ndim == 1 else ndx.squeeze(pooled, 0).mT
