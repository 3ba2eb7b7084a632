"""phonate's features in words. Each name is a contour and what was made of it, and both are looked up here."""

import re

from phonate.features.clinical.glossary import GLOSSARY
from phonate.features.sets import FEATURE_SETS
from phonate.features.utterances.glossary import SPEECH, SYLLABLES
from phonate.methods.fusion.tasks import block_name

Words = dict[str, str]
"""From a pattern to its words, which may quote the pattern's groups."""

_WHOLE: Words = {
    r"mfcc(\d+)_frame(\d+)": r"MFCC \1 in frame \2",
    r"sample(\d+)": r"Waveform at sample \1",
    r"pixel_y(\d+)_x(\d+)": r"Picture of the waveform, row \1, column \2",
    r"(?:encoder:.+\.)?encoder_layer(\d+)_unit(\d+)_mean": r"Encoder layer \1, unit \2: mean",
    r"(?:encoder:.+\.)?encoder_layer(\d+)_unit(\d+)_log_sd": r"Encoder layer \1, unit \2: SD",
    r"log_share_(\d+)-(\d+)Hz": r"Share of energy at \1–\2 Hz",
    "loudnessPeaksPerSec": "Loudness peaks per second",
    "VoicedSegmentsPerSec": "Voiced stretches per second",
    "MeanVoicedSegmentLengthSec|F0final_sma_f0v_meanSegLen": "Voiced stretches: mean length",
    "StddevVoicedSegmentLengthSec|F0final_sma_f0v_segLenStddev": "Voiced stretches: SD of length",
    "MeanUnvoicedSegmentLength|F0final_sma_f0p_meanSegLen": "Unvoiced stretches: mean length",
    "StddevUnvoicedSegmentLength|F0final_sma_f0p_segLenStddev": "Unvoiced stretches: SD of length",
    "F0final_sma_f0v_maxSegLen": "Voiced stretches: the longest",
    "F0final_sma_f0v_minSegLen": "Voiced stretches: the shortest",
    "F0final_sma_f0p_maxSegLen": "Unvoiced stretches: the longest",
    "F0final_sma_f0p_minSegLen": "Unvoiced stretches: the shortest",
    "F0final_sma_f0v_duration": "Length of the recording",
    "F0final_sma_f0v_nnz": "Voiced share of the recording",
    "equivalentSoundLevel_dBp": "Mean sound level",
}
_CONTOURS: Words = {
    r"pitch|F0final|F0semitoneFrom27\.5Hz": "Pitch",
    "hnr|logHNR|HNRdBACF": "Harmonics-to-noise ratio",
    "cpp": "Cepstral peak prominence",
    "level": "Level",
    "loudness|audspec_lengthL1norm": "Loudness",
    r"cepstrum(\d+)": r"Cepstral coefficient \1",
    r"mfcc(\d+)": r"MFCC \1",
    "jitterLocal": "Jitter",
    "jitterDDP": "Jitter (DDP)",
    "shimmerLocal|shimmerLocaldB": "Shimmer",
    "voicingFinalUnclipped": "Strength of voicing",
    r"logRelF0-H1-(\w+)": r"Harmonic difference H1–\1",
    r"F(\d)frequency": r"Formant F\1",
    r"F(\d)bandwidth": r"Bandwidth of F\1",
    r"F(\d)amplitudeLogRelF0": r"Relative level of F\1",
    "alphaRatio": "Alpha ratio",
    "hammarbergIndex": "Hammarberg index",
    r"slope(\d+)-(\d+)": r"Spectral slope at \1–\2 Hz",
    r"fband(\d+)-(\d+)": r"Power at \1–\2 Hz",
    r"spectralRollOff(\d+)\.0": r"Spectral roll-off at \1%",
    "psySharpness": "Sharpness",
    "pcm_zcr": "Zero-crossing rate",
    **{
        f"spectral{name}": f"Spectral {name.lower()}"
        for name in ("Flux", "Entropy", "Variance", "Skewness", "Kurtosis", "Harmonicity", "Flatness")
    },
}
_SUMMARIES: Words = {
    "mean|amean": "mean",
    "spread": "spread",
    r"swing_(\d+)-(\d+)Hz": r"swings at \1–\2 Hz",
    "stddev": "SD",
    "stddevNorm": "SD relative to the mean",
    "posamean": "mean of positive values",
    "rqmean": "root mean square",
    "(skewness|kurtosis|flatness)": r"\1",
    r"percentile1\.0": "1st percentile",
    r"quartile2|percentile50\.0": "median",
    r"percentile(\d+)\.0": r"\1th percentile",
    "quartile1": "lower quartile",
    "quartile3": "upper quartile",
    "iqr1-2": "lower quartile to median",
    "iqr2-3": "median to upper quartile",
    "iqr1-3": "interquartile range",
    "pctlrange0-1": "1st to 99th percentile",
    "pctlrange0-2": "20th to 80th percentile",
    "meanRisingSlope": "mean steepness of rises",
    "meanFallingSlope": "mean steepness of falls",
    "stddevRisingSlope": "SD of steepness of rises",
    "stddevFallingSlope": "SD of steepness of falls",
    "meanPeakDist": "mean time between peaks",
    "peakDistStddev": "unevenness of peaks in time",
    "peakRangeRel": "spread of peaks",
    "minRangeRel": "spread of valleys",
    "peakMeanRel": "relative height of peaks",
    "meanSegLen": "mean time between crossings",
    "maxSegLen": "longest time between crossings",
    "minSegLen": "shortest time between crossings",
    "segLenStddev": "SD of time between crossings",
    "linregc1": "trend",
    "linregerrA": "scatter about its trend",
    "qregc1": "curvature",
    "qregerrA": "scatter about a parabola",
    r"upleveltime(\d+)": r"time above \1% of its range",
    "risetime": "share of time rising",
    "lpgain": "unpredictability",
    r"lpc(\d)": r"predictor coefficient \1",
}
_STANDARD_NAME = re.compile(
    r"(?:pcm_fftMag_)?(?P<contour>.+?)(?:(?P<frames>U?V)(?P<band>\d+-\d+)?)?_sma(?:3|3nz)?"
    r"(?P<delta>_de)?(?:\[(?P<order>\d+)\])?_(?P<summary>.+)"
)
_FRAMES = {None: "", "V": " when voiced", "UV": " when unvoiced"}


def feature_in_words(name: str) -> str:
    """A name that is not phonate's stays as it is.

    >>> feature_in_words("avec2013.pcm_fftMag_mfcc_sma_de[15]_stddev")
    'MFCC 15, rate of change: SD'
    >>> feature_in_words("slopeUV0-500_sma3nz_amean"), feature_in_words("pitch_swing_3-6Hz")
    ('Spectral slope at 0–500 Hz when unvoiced: mean', 'Pitch: swings at 3–6 Hz')
    """
    task, joined, feature = name.partition(block_name("", ""))
    if joined:
        return f"{feature_in_words(feature)} ({task})"
    prefix, _, rest = name.partition(".")
    own = rest if prefix in FEATURE_SETS else name
    if own in GLOSSARY:
        return GLOSSARY[own].label
    if measure_of := (SYLLABLES | SPEECH).get(own.removeprefix("log_")):
        return measure_of.label
    if whole := _looked_up(own, _WHOLE):
        return whole
    if parts := _STANDARD_NAME.fullmatch(own):
        contour, summary = parts["contour"] + (parts["band"] or parts["order"] or ""), parts["summary"]
        detail = _FRAMES[parts["frames"]] + ", rate of change" * bool(parts["delta"])
    else:
        (contour, _, summary), detail = own.partition("_"), ""
    subject, measure = _looked_up(contour, _CONTOURS), _looked_up(summary, _SUMMARIES)
    return f"{subject}{detail}: {measure}" if subject and measure else name


def _looked_up(text: str, words: Words) -> str | None:
    matches = ((re.fullmatch(pattern, text), phrase) for pattern, phrase in words.items())
    return next((match.expand(phrase) for match, phrase in matches if match), None)
