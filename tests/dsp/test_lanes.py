import math

import numpy as np
import pytest

from phonate.dsp import lanes
from phonate.dsp.jit import kernel
from phonate.dsp.lanes import (
    LANES,
    any_lane,
    double,
    highest_lane,
    load,
    shift_in,
    split_exponent,
    store,
    where,
)


@kernel
def every_operation(block, out):
    a, b = load(block, 0), load(block, 1)
    store(out, 0, (2 - a) * b / 3 + -a)
    store(out, 1, where((a > b) & ~(a >= 1) | (b < -1), math.sqrt(abs(a)), 7))
    store(out, 2, max(a, b) - min(a, 0.25))
    store(out, 3, shift_in(9.0, a))
    store(out, 4, double(a) + 1e-12 - a)
    mantissa, exponent = split_exponent(abs(a))
    store(out, 5, mantissa)
    store(out, 6, exponent)
    return highest_lane(a), any_lane(a == block[0, 11]), any_lane(a > 100)


def test_operations_match_numpy():
    a, b = block = np.random.default_rng(0).normal(size=(2, LANES)).astype(np.float32)
    out = np.empty((7, LANES))
    assert every_operation(block, out) == (a.max(), True, False)
    np.testing.assert_allclose(out[0], (2 - a) * b / 3 - a, atol=1e-6)
    np.testing.assert_allclose(out[1], np.where((a > b) & (a < 1) | (b < -1), np.sqrt(abs(a)), 7))
    np.testing.assert_allclose(out[2], np.maximum(a, b) - np.minimum(a, 0.25))
    np.testing.assert_array_equal(out[3], [9, *a[:-1]])
    np.testing.assert_allclose(out[4], 1e-12, rtol=1e-2)
    np.testing.assert_array_equal(out[5] * 2 ** out[6], abs(a))
    assert np.all(np.abs(np.log2(out[5])) <= 0.5)


@pytest.mark.parametrize("frames", [1, LANES, 2 * LANES + 5])
def test_blocks_round_trip(frames):
    rows = np.arange(3.0 * frames).reshape(3, frames)
    blocks = lanes.to_blocks(rows)
    assert blocks.shape == (lanes.block_count(frames), 3, LANES)
    np.testing.assert_array_equal(lanes.from_blocks(blocks, frames), rows)
