"""What each value of the `dysphonia` set means. This is also the source of the set's names and order."""

from typing import NamedTuple


class Measure(NamedTuple):
    label: str
    unit: str
    """Empty for a pure number."""
    definition: str


TREMOR_BAND_HZ = (3.0, 12.0)
MODULATION_BANDS_HZ = {"wander": (0.5, 3.0), "slow": (3.0, 7.0), "fast": (7.0, 12.0), "flutter": (12.0, 25.0)}
FORMANTS = (1, 2, 3)


def _quotient(label: str, quantity: str, points: int) -> Measure:
    return Measure(
        label,
        "%",
        f"Mean absolute difference between a cycle's {quantity} and the mean of the {points} centred on it, "
        f"over the mean {quantity}.",
    )


def _swings(name: str, contour: str, unit: str) -> dict[str, Measure]:
    """Tremor and modulation, which are defined alike for pitch and for loudness."""
    low_hz, high_hz = TREMOR_BAND_HZ
    return {
        f"{name}_tremor_hz": Measure(
            f"{name.title()} tremor rate",
            "Hz",
            f"Rate of the strongest swing in {contour} between {low_hz:g} and {high_hz:g} Hz. "
            "It means little when the depth is small.",
        ),
        f"{name}_tremor_{unit.lower()}": Measure(
            f"{name.title()} tremor depth", unit, "Amplitude of that swing: half of its peak-to-peak size."
        ),
    } | {
        f"{name}_{band}_db": Measure(
            f"{name.title()} modulation, {low:g}–{high:g} Hz",
            "dB",
            f"Variance of {contour} at these rates; 0 dB is a standard deviation of 1 {unit}.",
        )
        for band, (low, high) in MODULATION_BANDS_HZ.items()
    }


GLOSSARY: dict[str, Measure] = {
    "f0_hz": Measure("Pitch (F0)", "Hz", "Median fundamental frequency of the voiced frames."),
    "f0_sd_st": Measure("Pitch variability", "st", "Standard deviation of F0, in semitones."),
    "f0_range_st": Measure("Pitch range", "st", "Distance from the 5th to the 95th percentile of F0."),
    "jitter_local_pct": Measure(
        "Jitter (local)", "%", "Mean absolute difference between successive periods, over the mean period."
    ),
    "jitter_rap_pct": _quotient("Jitter (RAP)", "period", 3),
    "jitter_ppq5_pct": _quotient("Jitter (PPQ5)", "period", 5),
    "shimmer_local_pct": Measure(
        "Shimmer (local)",
        "%",
        "Mean absolute difference between the amplitudes of successive cycles, over the mean amplitude.",
    ),
    "shimmer_db": Measure(
        "Shimmer (dB)", "dB", "Mean absolute difference in level between successive cycles."
    ),
    "shimmer_apq3_pct": _quotient("Shimmer (APQ3)", "amplitude", 3),
    "shimmer_apq5_pct": _quotient("Shimmer (APQ5)", "amplitude", 5),
    "shimmer_apq11_pct": _quotient("Shimmer (APQ11)", "amplitude", 11),
    "hnr_db": Measure(
        "Harmonics-to-noise ratio",
        "dB",
        "Mean of 10 log₁₀(r / (1 − r)) over the voiced frames, where r is the correlation one period apart.",
    ),
    "cpps_db": Measure(
        "Cepstral peak prominence (CPPS)",
        "dB",
        "Mean height of the smoothed power cepstrum's peak above its trend line. Lower is more dysphonic.",
    ),
    **{
        f"f{n}_hz": Measure(f"Formant F{n}", "Hz", f"Median frequency of the vocal tract's resonance {n}.")
        for n in FORMANTS
    },
    **{
        f"f{n}_spread_pct": Measure(
            f"F{n} unsteadiness",
            "%",
            f"Robust standard deviation of F{n} (1.48 median absolute deviations), over its median.",
        )
        for n in FORMANTS
    },
    **_swings("pitch", "F0", "st"),
    **_swings("loudness", "level", "dB"),
    "loudness_sd_db": Measure(
        "Loudness variability", "dB", "Standard deviation of the voiced frames' level."
    ),
    "loudness_decay_db_per_s": Measure(
        "Loudness decay", "dB/s", "How fast a line fitted to the level falls; negative if the voice swells."
    ),
    "voice_breaks": Measure(
        "Voice breaks", "", "Number of unvoiced stretches of 30 ms or more in the vowel."
    ),
    "voice_breaks_pct": Measure("Time in voice breaks", "%", "Their share of the vowel's length."),
    "ppe": Measure(
        "Pitch period entropy (PPE)",
        "",
        "Entropy, 0 to 1, of the part of F0 that its own past cannot predict.",
    ),
    "rpde": Measure(
        "Recurrence period density entropy (RPDE)",
        "",
        "Entropy, 0 to 1, of the times that the waveform takes to return to a state. Noise raises it.",
    ),
    "dfa": Measure(
        "Detrended fluctuation (DFA)",
        "",
        "1 / (1 + exp(−α)), where α is the waveform's scaling exponent from 2 to 4 ms. White noise has 0.62.",
    ),
}
NAMES = tuple(GLOSSARY)
