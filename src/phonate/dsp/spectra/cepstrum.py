"""Mel-frequency cepstra, as three matrices that any runtime can apply."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from phonate.dsp.framing import Framing, fft_size, sample_count
from phonate.dsp.spectra.filterbanks import cosine_basis, mel, mel_to_hertz, triangles
from phonate.dsp.spectra.short_time import hamming

if TYPE_CHECKING:
    from phonate.dsp.spectra.shape import BinWeights

# Below the noise of 16-bit samples, so it touches only digital silence and bands that a codec emptied.
ENERGY_FLOOR = 1e-12
_MIN_FFT_SIZE = 1024


@dataclass(frozen=True, eq=False)
class MelCepstrum:
    """Frame × `window` → |DFT|² of `size` points → × `filters` → log → × `cosines`."""

    window: np.ndarray
    hop: int
    size: int
    filters: np.ndarray
    """Shape (size/2 + 1, bands). Includes the periodogram's 1/size."""
    cosines: np.ndarray
    """The orthonormal DCT-II, shape (bands, coefficients)."""

    @classmethod
    def design(
        cls,
        rate: int,
        *,
        frame_s: float,
        stride_s: float,
        band_hz: tuple[float, float],
        bands: int,
        orders: range,
    ) -> "MelCepstrum":
        window = hamming(sample_count(frame_s, rate))
        size = max(_MIN_FFT_SIZE, fft_size(len(window)))
        low, high = mel(band_hz)
        corners = mel_to_hertz(np.linspace(low, high, bands + 2))
        filters = triangles(np.fft.rfftfreq(size, 1 / rate), corners) / size
        cosines = (
            cosine_basis(orders, bands) * np.where(np.array(orders) == 0, np.sqrt(0.5), 1)[:, np.newaxis]
        )
        return cls(
            window,
            sample_count(stride_s, rate),
            size,
            *(m.T.astype(np.float32, "C") for m in (filters, cosines)),
        )

    def frame_count(self, samples: int) -> int:
        """A frame starts at every hop; the last ones are filled with zeros."""
        return -(-samples // self.hop)

    def energies(self, samples: np.ndarray) -> np.ndarray:
        """Shape (frames, bands)."""
        # These load Numba, which designing the matrices and counting frames do without.
        from phonate.dsp.lanes import LANES, from_blocks
        from phonate.dsp.spectra.block_fft import BlockFft

        padded = np.zeros(
            max(len(samples), (self.frame_count(len(samples)) - 1) * self.hop + len(self.window)), np.float32
        )
        padded[: len(samples)] = samples
        fft = BlockFft(padded, Framing(len(self.window), self.hop, self.size), self.window)
        energies = np.empty((fft.blocks, self._weights.outputs, LANES), np.float32)
        for magnitudes, out in zip(fft, energies, strict=True):
            self._weights.apply(np.square(magnitudes, out=magnitudes), out)
        return from_blocks(energies, self.frame_count(len(samples))).T

    @cached_property
    def _weights(self) -> "BinWeights":
        from phonate.dsp.spectra.shape import BinWeights

        return BinWeights(self.filters.T)

    def coefficients(self, energies: np.ndarray) -> np.ndarray:
        """Shape (frames, coefficients)."""
        return np.log(np.maximum(energies, np.float32(ENERGY_FLOOR))) @ self.cosines
