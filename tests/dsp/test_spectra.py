import numpy as np
import pytest
from scipy.signal import windows

from phonate.dsp.framing import Framing, frames
from phonate.dsp.lanes import from_blocks, new_block
from phonate.dsp.spectra import short_time
from phonate.dsp.spectra.block_fft import BlockFft, Spectrogram

NOISE = np.random.default_rng(0).normal(size=40_000).astype(np.float32)


def test_windows_match_scipy():
    np.testing.assert_allclose(short_time.hamming(320), windows.hamming(320), atol=1e-7)
    np.testing.assert_allclose(short_time.hann(320), windows.hann(320), atol=1e-7)
    np.testing.assert_allclose(short_time.gaussian(320), windows.gaussian(320, 0.2 * 319), atol=1e-7)


def test_power_spectra_match_a_float64_fft():
    window = short_time.hann(400)
    blocks = list(short_time.power_spectra(NOISE, window, 160))
    expected = np.abs(np.fft.rfft(frames(NOISE.astype(float), 400, 160) * window, 512)) ** 2
    assert len(blocks) > 1
    assert blocks[0].dtype == np.float32
    np.testing.assert_allclose(np.concatenate(blocks), expected, rtol=1e-4, atol=1e-3)


@pytest.mark.parametrize(
    "framing", [(80, 40), (160, 80), (512, 128), (882, 441), (1103, 441), (2646, 441), (5760, 960)]
)
def test_block_fft_matches_numpy_in_phase_and_magnitude(framing):
    framing = Framing(*framing)
    window, padding = short_time.hamming(framing.length), framing.size - framing.length
    windowed = frames(NOISE.astype(float), framing.length, framing.hop) * window
    expected = np.fft.rfft(np.pad(windowed, [(0, 0), (padding // 2, padding - padding // 2)])).T

    fft = BlockFft(NOISE, framing, window)
    found = [(magnitudes.copy(), fft.spectrum[::2] + 1j * fft.spectrum[1::2]) for magnitudes in fft]
    magnitudes, spectrum = (
        from_blocks(np.array(blocks), len(windowed)) for blocks in zip(*found, strict=True)
    )
    np.testing.assert_allclose(spectrum, expected, atol=1e-4)
    np.testing.assert_allclose(magnitudes, np.abs(expected), atol=1e-4)


@pytest.mark.parametrize("kept_blocks", [0, 3, 100])
def test_spectrogram_reads_the_same_however_much_it_keeps(kept_blocks):
    fft = BlockFft(NOISE, Framing(480, 80), short_time.gaussian(480))
    expected = [block.copy() for block in fft]
    spectrogram = Spectrogram(fft, kept_blocks * new_block(fft.bins).nbytes)
    next(spectrogram.read(keeping=True))  # a reader that stops early
    for keeping in (False, True, True, False):
        np.testing.assert_array_equal([block.copy() for block in spectrogram.read(keeping=keeping)], expected)
