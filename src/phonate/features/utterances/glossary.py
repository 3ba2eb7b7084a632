"""What each measure of syllable repetition and of speech means."""

from phonate.features.clinical.glossary import Measure
from phonate.graph.utterance import MIN_PAUSE_S, PAUSE_DEPTH_DB

SYLLABLES = {
    "syllable_count": Measure(
        "Syllables", "", "Number of voiced peaks of loudness. Release bursts do not count."
    ),
    "syllable_rate_hz": Measure(
        "Syllable rate", "/s", "One over the mean interval between the starts of vowels, with pauses."
    ),
    "articulation_rate_hz": Measure(
        "Articulation rate", "/s", "The same, without the intervals that hold a pause."
    ),
    "irregularity_pct": Measure(
        "Irregularity", "%", "Standard deviation of the intervals over their mean, without pauses."
    ),
    "acceleration_pct_per_s": Measure(
        "Acceleration", "%/s", "How fast a line fitted to those intervals falls; negative if the pace slows."
    ),
    "loudness_decay_db_per_s": Measure(
        "Loudness decay", "dB/s", "How fast a line fitted to the syllables' peak levels falls."
    ),
    "loudness_sd_db": Measure("Loudness variability", "dB", "Standard deviation of those peak levels."),
    "vowel_ms": Measure(
        "Vowel length",
        "ms",
        "Mean time for which a syllable stays within 7 dB of its peak, or within half of a dip under 14 dB.",
    ),
    "gap_ms": Measure("Gap length", "ms", "Mean time from the end of a vowel to the next, without pauses."),
    "pause_count": Measure(
        "Pauses", "", f"Number of gaps of {MIN_PAUSE_S} s or more in intervals over 1.8 times the median."
    ),
    "pause_pct": Measure("Time in pauses", "%", "Their share of the time from the first vowel to the last."),
}
SPEECH = {
    "syllable_count": Measure(
        "Syllables", "", "Number of syllable nuclei: peaks of loudness between two dips."
    ),
    "syllable_rate_hz": Measure(
        "Speech rate", "/s", "Syllables over the time from the first sound to the last."
    ),
    "articulation_rate_hz": Measure("Articulation rate", "/s", "Syllables over that time less the pauses."),
    "pause_count": Measure(
        "Pauses",
        "",
        f"Number of stretches of {MIN_PAUSE_S} s or more that lie {PAUSE_DEPTH_DB:g} dB below the loudest speech, "
        "or hold only background, breath or clicks.",
    ),
    "pauses_per_min": Measure(
        "Pause rate", "/min", "Pauses for each minute from the first sound to the last."
    ),
    "pause_mean_s": Measure("Pause length", "s", "Their mean length."),
    "pause_pct": Measure("Time in pauses", "%", "Their share of the time from the first sound to the last."),
    "f0_hz": Measure("Pitch (F0)", "Hz", "Median fundamental frequency of the voiced frames, without creak."),
    "f0_sd_st": Measure(
        "Pitch variability", "st", "Standard deviation of F0, in semitones. Low is monopitch."
    ),
    "f0_range_st": Measure("Pitch range", "st", "Distance from the 5th to the 95th percentile of F0."),
    "loudness_sd_db": Measure(
        "Loudness variability", "dB", "Standard deviation of the level outside silences. Low is monoloudness."
    ),
    "cpps_db": Measure(
        "Cepstral peak prominence (CPPS)",
        "dB",
        "Mean height of the smoothed power cepstrum's peak above its trend line, over the voiced frames.",
    ),
}
