"""How closely the standard sets agree with openSMILE, untrimmed and at each recording's own rate."""

import re

import numpy as np
import opensmile
import pandas as pd
from timing import data_folder, print_table

from phonate.audio.decode import load_audio
from phonate.audio.signal import Audio
from phonate.dsp.voice.synthesis import FORMANTS_HZ, Vowel, synthesise
from phonate.features.analysis import Analysis
from phonate.features.standard import avec2013, egemaps

SIMULATED_PER_RATE = 60
# A name belongs to the first group that matches it.
EGEMAPS_GROUPS = {
    "pitch": "^F0",
    "loudness and level": "^loudness|^equivalent",
    "jitter, shimmer": "^jitter|^shimmer",
    "HNR, H1-H2": "^HNR|H1-H2",
    "formant-based": r"^F\d|H1-A3",
    "MFCC": "^mfcc",
    "voiced and unvoiced segments": "Segment",
    "spectral balance, flux": "",
}
AVEC_DEPARTURES = {
    "jitter, shimmer, logHNR": "^jitter|^shimmer|^logHNR",
    "LPC functionals": r"_lp(c\d|gain)$",
}
AVEC_STABLE = {
    "deltas of F0 and voicing": "^(F0|voicing).*_de_",
    "F0, voicing, durations": "^F0|^voicing",
    "MFCC and deltas": "mfcc",
    "energy, spectral shape and deltas": "",
}


def simulated(rate):
    """Low to high and clean to hoarse voices, half of them with a break. The seed is the rate."""
    random = np.random.default_rng(rate)
    for i in range(SIMULATED_PER_RATE):
        vowel = Vowel(
            f0_hz=random.uniform(70, 350),
            jitter=random.uniform(0.002, 0.02),
            shimmer=random.uniform(0.01, 0.08),
            hnr_db=random.uniform(8, 30),
            pitch_tremor_st=random.uniform(0, 0.6),
            loudness_tremor_db=random.uniform(0, 2),
            formants_hz=FORMANTS_HZ[random.choice(sorted(FORMANTS_HZ))],
            level_dbfs=random.uniform(-35, -18),
            breaks=((random.uniform(0.5, 2), random.uniform(0.1, 0.4)),) * (i % 2),
        )
        yield Audio(synthesise(vowel, seconds=3, rate=rate, seed=i), rate)


def grouped(names, patterns):
    return pd.Index(
        [next(group for group, pattern in patterns.items() if re.search(pattern, name)) for name in names]
    )


def within(ours, theirs, tolerance=0.01):
    return (ours - theirs).abs() <= tolerance * theirs.abs()


def percent(flags):
    return f"{100 * flags.to_numpy().mean():.1f}%"


def rank_correlations(ours, theirs):
    """A feature that never varies counts as 1 if it is equal."""
    varies = (ours.nunique() > 1) & (theirs.nunique() > 1)
    correlations = ours.loc[:, varies].corrwith(theirs.loc[:, varies], method="spearman")
    return correlations.reindex(ours.columns).fillna(within(ours, theirs).all().astype(float))


def egemaps_both_ways(recordings):
    smile = opensmile.Smile(opensmile.FeatureSet.eGeMAPSv02)
    ours, theirs = [], []
    for audio in recordings:
        ours.append(egemaps.compute(Analysis(audio)))
        # openSMILE would wrap a sample of +1 round to −1.
        theirs.append(
            smile.process_signal(audio.samples.clip(-1, 32767 / 32768), audio.rate).iloc[0].to_numpy()
        )
    return pd.DataFrame(ours, columns=egemaps.NAMES), pd.DataFrame(theirs, columns=smile.feature_names)


def report_egemaps(data):
    sources = {
        "uams, 8 kHz": map(load_audio, sorted(data.glob("uams/*/*.wav"))),
        "voiced, 8 kHz": map(load_audio, sorted(data.glob("voiced/audio/*.flac"))),
        "vowels, 44.1 kHz": map(load_audio, sorted(data.glob("vowels/*.flac"))),
        "simulated, 16 kHz": simulated(16_000),
        "simulated, 48 kHz": simulated(48_000),
    }
    pairs = {source: egemaps_both_ways(recordings) for source, recordings in sources.items()}
    pairs["all"] = tuple(pd.concat(side, ignore_index=True) for side in zip(*pairs.values(), strict=True))
    close = [within(*pair) for pair in pairs.values()]
    ranks = [rank_correlations(*pair) for pair in pairs.values()]
    groups = grouped(egemaps.NAMES, EGEMAPS_GROUPS)
    rows = [["recordings", "", *map(len, close)]]
    for group in EGEMAPS_GROUPS:
        rows.append(
            [group, sum(groups == group), *(percent(flags.loc[:, groups == group]) for flags in close)]
        )
    rows.append(["**all values within 1%**", len(groups), *map(percent, close)])
    rows.append(["**features with rank correlation ≥ 0.99**", "", *(sum(found >= 0.99) for found in ranks)])
    rows.append(["lowest rank correlation", "", *(f"{found.min():.3f}" for found in ranks)])
    print_table(["eGeMAPS", "values", *pairs], rows)


def report_avec(data):
    theirs = pd.read_csv(data / "avec2013-reference.csv", index_col="file")
    values = [avec2013.compute(Analysis(load_audio(data / file))) for file in theirs.index]
    ours = pd.DataFrame(values, index=theirs.index, columns=avec2013.NAMES)
    groups = grouped(avec2013.NAMES, AVEC_DEPARTURES | AVEC_STABLE)
    selections = {group: groups == group for group in AVEC_STABLE}
    selections["**all stable values**"] = groups.isin(AVEC_STABLE)
    selections |= {f"{group} (departure)": groups == group for group in AVEC_DEPARTURES}
    close = [within(ours, theirs, tolerance) for tolerance in (0.01, 0.001)]
    ranks = rank_correlations(ours, theirs)
    rows = [
        [
            name,
            sum(chosen),
            *(percent(flags.loc[:, chosen]) for flags in close),
            f"{ranks[chosen].median():.3f}",
        ]
        for name, chosen in selections.items()
    ]
    header = [
        f"AVEC 2013, {len(ours)} recordings",
        "values",
        "within 1%",
        "within 0.1%",
        "median rank correlation",
    ]
    print_table(header, rows)


if __name__ == "__main__":
    report_egemaps(data_folder())
    print()
    report_avec(data_folder())
