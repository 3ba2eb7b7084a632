import numpy as np

from phonate.dsp.quantising import sixteen_bit


def test_samples_are_cut_towards_zero_and_clipped():
    samples = np.append(np.random.default_rng(0).uniform(-1.1, 1.1, 50_000), [-16, -1, 1, 16]).astype(
        np.float32
    )
    expected = (samples * 32768).clip(-32768, 32767).astype(np.int16).astype(np.float32) / 32767
    np.testing.assert_array_equal(sixteen_bit(samples), expected)
