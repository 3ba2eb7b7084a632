"""A picture of one's own recording. It never goes into a study's report."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from phonate.audio.gate import analyse
from phonate.audio.signal import Audio
from phonate.core.errors import UsageError
from phonate.core.files import atomic_file
from phonate.core.outputs import require_replaceable
from phonate.dsp.framing import sample_count
from phonate.dsp.spectra.short_time import hann, power_spectra
from phonate.graph.limits import FRAME_RATE_HZ

_FORMATS = (".png", ".svg", ".pdf")
_SIGNATURE = "phonate measure --plot"
_COLUMNS = 1500
_TOP_HZ = 5000
_RANGE_DB = 70
_INK = "#1f4e79"


def plot_voice(audio: Audio, path: Path) -> None:
    """Waveform, spectrogram and pitch on one time axis, with the takes that were measured marked."""
    if path.suffix.lower() not in _FORMATS:
        raise UsageError(f"The plot's name must end in {', '.join(_FORMATS)}, not {path.name!r}.")
    require_replaceable(path, lambda plot: _SIGNATURE.encode() in plot.read_bytes())
    figure = Figure(figsize=(9, 6.5), layout="constrained")
    wave, spectrum, pitch = figure.subplots(3, sharex=True, height_ratios=(1, 2, 1))

    starts = np.unique(np.arange(_COLUMNS) * len(audio.samples) // _COLUMNS)
    bounds = (extreme.reduceat(audio.samples, starts) for extreme in (np.minimum, np.maximum))
    wave.fill_between(starts / audio.rate, *bounds, color=_INK, linewidth=0.3)
    wave.set(ylabel="Amplitude (full scale 1)", xlim=(0, audio.duration))

    narrow = audio.resampled(min(audio.rate, 2 * _TOP_HZ))
    window = hann(min(sample_count(0.04, narrow.rate), len(narrow.samples)))
    hop = max(1, len(narrow.samples) // _COLUMNS)
    decibels = 10 * np.log10(np.concatenate(list(power_spectra(narrow.samples, window, hop))).T + 1e-12)
    extent = (0, audio.duration, 0, narrow.rate / 2000)
    spectrum.imshow(
        decibels, "Greys", origin="lower", aspect="auto", extent=extent, vmin=decibels.max() - _RANGE_DB
    )
    spectrum.set(ylabel="Frequency (kHz)")

    voice = analyse(audio)
    pitch.plot(np.arange(len(voice.f0_hz)) / FRAME_RATE_HZ, voice.f0_hz, color=_INK, linewidth=1.2)
    if not voice.fault:
        spans = [
            wave.axvspan(*take, color=_INK, alpha=0.08, linewidth=0) for take in voice.takes / audio.rate
        ]
        wave.legend(
            spans[:1], ["measured"], loc="lower right", bbox_to_anchor=(1, 1), frameon=False, borderpad=0
        )
    pitch.set(ylabel="Pitch (Hz)", xlabel="Time (s)")
    figure.align_ylabels()
    with atomic_file(path) as scratch:
        figure.savefig(scratch, format=path.suffix[1:].lower(), dpi=130, metadata={"Creator": _SIGNATURE})
