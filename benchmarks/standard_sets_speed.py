"""CPU time and peak memory of the standard sets beside openSMILE: one core, warm, from decoded audio.

The clips are one real 10 s vowel, resampled, and cut or repeated to length.
"""

from functools import partial

import numpy as np
import opensmile
from timing import CLIPS, cpu_milliseconds, data_folder, peak_megabytes, print_table

from phonate.audio.decode import load_audio
from phonate.features.analysis import Analysis
from phonate.features.standard import avec2013, egemaps, gemaps

# openSMILE's package has no AVEC 2013. ComParE 2016 is its nearest set, and costs a little less.
CONTESTS = {
    "gemaps": ([gemaps], ["GeMAPSv01b"]),
    "egemaps": ([egemaps], ["eGeMAPSv02"]),
    "avec2013": ([avec2013], ["ComParE_2016"]),
    "gemaps + avec2013": ([gemaps, avec2013], ["GeMAPSv01b", "ComParE_2016"]),
}


def ours(feature_sets, audio):
    analysis = Analysis(audio)
    return [feature_set.compute(analysis) for feature_set in feature_sets]


def theirs(extractors, audio):
    return [extractor.process_signal(audio.samples, audio.rate) for extractor in extractors]


def rows():
    vowel = load_audio(data_folder() / "vowels" / "a1.flac")
    for seconds, rate in CLIPS:
        audio = vowel.resampled(rate)
        audio = audio.with_samples(np.resize(audio.samples, seconds * rate))
        for name, (feature_sets, peer_sets) in CONTESTS.items():
            extractors = [opensmile.Smile(opensmile.FeatureSet[peer]) for peer in peer_sets]
            run = partial(ours, feature_sets, audio)
            own_ms, peer_ms = cpu_milliseconds(
                run, partial(theirs, extractors, audio), rounds=3 if seconds > 10 else 7
            )
            yield [
                f"{seconds} s at {rate / 1000:g} kHz",
                name,
                f"{own_ms:.1f}",
                f"{peer_ms:.0f}",
                f"{peer_ms / own_ms:.1f}×",
                f"{peak_megabytes(run):.1f}",
            ]


if __name__ == "__main__":
    print_table(
        ["clip", "set", "phonate, ms", "openSMILE, ms", "speed-up", "phonate's peak memory, MB"], rows()
    )
