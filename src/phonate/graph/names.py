"""What the voice graph's outputs mean, for those that run it and those that build it."""

from itertools import pairwise

FAULTS = (
    "silence",
    "speech",
    "not-a-voice",
    "too-short",
    "clipped",
    "not-a-vowel",
    "several-voices",
    "noisy",
    "narrow-band",
    "glitches",
    "faded",
)
"""The output `fault` is the place in this list of the first that applies, or the list's length if none does."""

NOTES = (
    "takes",
    "other-vowel",
    "other-sounds",
    "hum",
    "offset",
    "short",
    "breaks",
    "uneven-level",
    "clipped",
    "background",
    "echo",
)
"""The output `notes` has a number for each of these, which is NaN if it does not apply."""

CEPSTRA = 11
CONTOURS = ("pitch", "hnr", "cpp", "level", *(f"cepstrum{order}" for order in range(1, CEPSTRA + 1)))
MODULATION_BANDS_HZ = tuple(pairwise((1, 3, 6, 9, 14, 25, 45)))
SUMMARIES = ("mean", "spread", *(f"swing_{low}-{high}Hz" for low, high in MODULATION_BANDS_HZ))
# The mean level would tell the phone's gain, and nothing of the voice.
FEATURES = tuple(
    f"{contour}_{summary}"
    for contour in CONTOURS
    for summary in SUMMARIES
    if (contour, summary) != ("level", "mean")
)

TIMBRE_BANDS_HZ = tuple(pairwise((100, 550, 1400, 2300, 3600)))
