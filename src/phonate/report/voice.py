"""A picture of one's own recording. It never goes into a study's report."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from phonate.audio.signal import Audio
from phonate.core.errors import UsageError
from phonate.core.figure import Figure
from phonate.core.files import atomic_file
from phonate.core.outputs import require_replaceable
from phonate.dsp.framing import sample_count
from phonate.dsp.spectra.short_time import hann, power_spectra
from phonate.features.analysis import Analysis
from phonate.features.tasks import Marks, task_named
from phonate.features.textgrid import Tier
from phonate.graph.limits import FRAME_RATE_HZ

_FORMATS = (".png", ".svg", ".pdf")
_SIGNATURE = "phonate measure --plot"
_COLUMNS = 1500
_TOP_HZ = 5000
_RANGE_DB = 70
_INK, _ACCENT = "#1f4e79", "#c2571a"


def plot_voice(audio: Audio, path: Path, task: str = "vowel") -> None:
    if path.suffix.lower() not in _FORMATS:
        raise UsageError(f"The plot's name must end in {', '.join(_FORMATS)}, not {path.name!r}.")
    require_replaceable(path, lambda plot: _SIGNATURE.encode() in plot.read_bytes())
    figure = voice_figure(audio, task)
    with atomic_file(path) as scratch:
        figure.savefig(scratch, format=path.suffix[1:].lower(), dpi=130, metadata={"Creator": _SIGNATURE})


def voice_figure(audio: Audio, task: str) -> Figure:
    """Waveform, spectrogram and pitch on one time axis, with what was measured and any syllables marked."""
    marks = task_named(task).marks(Analysis(audio))
    heights = (1, 2, 1) if marks.loudness_db is None else (1, 2, 1.5, 1)
    figure = Figure(figsize=(9, 1.6 * sum(heights)), layout="constrained")
    wave, spectrum, *loudness, pitch = figure.subplots(len(heights), sharex=True, height_ratios=heights)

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

    pitch.plot(_times_s(marks.f0_hz), marks.f0_hz, color=_INK, linewidth=1.2)
    _shade(wave, marks.tiers[0], "measured", _INK, 0.08)
    for axes in loudness:
        _draw_syllables(axes, marks)
    for axes in (wave, *loudness):
        if axes.get_legend_handles_labels()[0]:
            axes.legend(loc="lower right", bbox_to_anchor=(1, 1), frameon=False, borderpad=0, ncols=3)
    pitch.set(ylabel="Pitch (Hz)", xlabel="Time (s)")
    figure.align_ylabels()
    return figure


def _draw_syllables(axes: Axes, marks: Marks) -> None:
    loudness_db, tiers = np.asarray(marks.loudness_db), {tier.name: tier for tier in marks.tiers}
    times_s = _times_s(loudness_db)
    nuclei_s = [time_s for time_s, _, _ in tiers["syllables"].marks]
    axes.plot(times_s, loudness_db, color=_INK, linewidth=1)
    peaks_db = np.interp(nuclei_s, times_s, loudness_db)
    axes.plot(nuclei_s, peaks_db, "o", color=_ACCENT, markersize=4, label=f"syllables: {len(nuclei_s)}")
    _shade(axes, tiers["vowels"], "vowel", _INK, 0.12)
    _shade(axes, tiers["pauses"], "pause", _ACCENT, 0.15)
    axes.set(ylabel="Loudness (dB)", ylim=(loudness_db.max() - _RANGE_DB + 10, loudness_db.max() + 5))


def _shade(axes: Axes, tier: Tier, label: str, colour: str, alpha: float) -> None:
    for place, (start_s, stop_s, _) in enumerate(tier.marks):
        axes.axvspan(start_s, stop_s, color=colour, alpha=alpha, linewidth=0, label=None if place else label)


def _times_s(contour: np.ndarray) -> np.ndarray:
    return (np.arange(len(contour)) + 0.5) / FRAME_RATE_HZ
