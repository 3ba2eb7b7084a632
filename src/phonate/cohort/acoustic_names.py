"""Recognising measures of the voice by their headers.

Every word of a header must belong to acoustics, and one must name a measure. So `jitter_local` passes, and
`jitter_rating`, `tremor` and `energy` do not. A header that is missed costs the user one option, but one that
passes wrongly credits the voice with something else.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from phonate.features.names import is_feature_name


def _vocabulary(words: str) -> frozenset[str]:
    return frozenset(words.split())


_MEASURES = _vocabulary(
    """jitter jitt jita shimmer shim shdb hnr nhr cpp cpps mdvp rpde gne vfer gq avqi harmonicity formant formants
    mfcc mfccs lfcc gfcc gtcc bfcc plp rasta lpc lpcc lsp lsf cepstral cepstrum mel melspectrogram spectral chroma
    tonnetz zcr tqwt tkeo teager glottal naq rap ddp dda ppq apq sppq sapq semitone semitones hammarberg sma
    voicing voiced unvoiced wav2vec hubert wavlm xvector"""
)
# These also name questionnaire items or a listener's ratings, which are told apart by their values.
_MEASURES_OR_RATINGS = _vocabulary("pitch loudness ppe dfa fo fhi flo")
_QUALIFIERS = _vocabulary(
    """mean amean avg average median sd std stdev stddev dev var variance cv min max minimum maximum range iqr
    percentile quartile p q skew skewness kurt kurtosis slope value values norm log abs absolute rel relative loc
    local pct percent prc db hz khz st ms s sec nz de d dd delta coef coeff coefficient coefficients dec th nd rd
    band bandwidth freq frequency centroid rolloff roll off flux flatness contrast spread tilt entropy shannon
    energy amplitude ratio index peak prominence snr nsr seo lt det app cycle open closed auto corr harm to noise
    fraction frames segments stft cens final env fundamental a e i o u vowel praat"""
)
_WHOLE_NAMES = re.compile(
    r"(mean|std) (\d+ (st|nd|rd|th) )?(delta ){0,2}(log energy|delta|\d+ th)"
    r"|(mean|std dev) period pulses|num (periods )?pulses|(min|max|mean) intensity|intensity( \w+)? db"
    r"|imf (snr|nsr) \w+|(det|app) (lt )?entropy (log|shannon) \d+ coef|ed( 2)? \d+ coef"
    r"|((mean|std) )?(rms energy|log energy|zero crossing rate|alpha ratio|fundamental frequency)( mean| std| sd)?"
    r"|harmonics? to noise( ratio)?|noise to harmonics?( ratio)?|h 1 (h 2|a [123])|(speech|articulation) rate"
)
# Codes that could be anything, each with a column that stands beside it in the tables that use it for the voice.
_CODES_AND_COMPANIONS = {r"spread [12]|d 2": "rpde", r"b [1-4]": "f 4", r"ea( 2)?": "ed 1 coef"}
_PITCH_OR_FORMANT = re.compile(r"\bf [0-5]\b")
_HIGHEST_RATING = 100


def acoustic(headers: Sequence[str], values_of: Callable[[str], np.ndarray]) -> list[str]:
    """Those of a table's numeric columns that are recognisably measures of the voice."""
    spelt = {header: _words(header) for header in headers}
    present = set(spelt.values())
    # f1 beside f9 is one of a numbered series, and no formant.
    has_formants = not any(re.fullmatch(r"f ([6-9]|\d\d+)", words) for words in present)

    def passes(header: str, words: str) -> bool:
        rest, formants = _PITCH_OR_FORMANT.subn("", words) if has_formants else (words, 0)
        terms = {word for word in rest.split() if not word.isdigit()} - _QUALIFIERS
        if terms <= _MEASURES | _MEASURES_OR_RATINGS and terms & _MEASURES:
            return True
        if is_feature_name(header) and not re.fullmatch(r"ppe|dfa|sample \d+", words):
            return True
        plausible = (
            (terms <= _MEASURES_OR_RATINGS and (terms or formants))
            or _WHOLE_NAMES.fullmatch(words)
            or (re.fullmatch(r"sample \d+", words) and "sample 100" in present)
            or any(
                re.fullmatch(code, words) for code, mate in _CODES_AND_COMPANIONS.items() if mate in present
            )
        )
        return bool(plausible) and ("pulses" in words or not could_be_ratings(values_of(header)))

    return [header for header, words in spelt.items() if passes(header, words)]


def could_be_ratings(values: np.ndarray) -> bool:
    """Whether these are whole numbers on a scale such as 0 to 4 or 0 to 100, and not all the same."""
    values = values[np.isfinite(values)]
    on_a_scale = (values % 1 == 0) & (values >= 0) & (values <= _HIGHEST_RATING)
    return bool(on_a_scale.all() and len(np.unique(values)) > 1)


def numbered_series(headers: Sequence[str]) -> list[str]:
    """The headers that differ from another only by a number, as an embedding's do."""
    series = defaultdict(list)
    for header in headers:
        series[re.sub(r"\d+", "0", header)].append(header)
    return [header for members in series.values() if len(members) > 1 for header in members]


def _words(header: str) -> str:
    """
    >>> _words("locPctJitter"), _words("meanF0Hz"), _words("MDVP:Shimmer(dB)"), _words("HNRMean")
    ('loc pct jitter', 'mean f 0 hz', 'mdvp shimmer db', 'hnr mean')
    """
    header = re.sub(r"dB|kHz|MFCCs|ShdB", lambda unit: f" {unit[0].lower()} ", header)
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", header)
    return " ".join(re.findall(r"wav2vec|[^\W\d_]+|\d+", parted.casefold()))
