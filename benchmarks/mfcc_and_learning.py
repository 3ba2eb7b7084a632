"""CPU time beside the peers, on one core: MFCC, mRMR and the SVM grid."""

import librosa
import numpy as np
import pandas as pd
from mrmr import mrmr_classif
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from timing import CLIPS, cpu_milliseconds, data_folder, print_table

import phonate
from phonate.methods.catalogue import OZKANCA_GRID
from phonate.methods.classifiers.svm import KernelSVM
from phonate.methods.fitting.tuning import Tuned


def simulated(rows, columns):
    """Correlated standardised features, a third of the rows being cases."""
    random = np.random.default_rng(0)
    factors = random.normal(size=(rows, 20))
    X = factors @ random.normal(size=(20, columns)) / 4 + random.normal(size=(rows, columns))
    return X / X.std(axis=0), (factors[:, 0] + random.normal(size=rows) > 0.6).astype(int)


def row(work, peer, ours, theirs, rounds, same=None):
    own_ms, peer_ms = cpu_milliseconds(ours, theirs, rounds=rounds)
    return [
        work,
        peer,
        f"{own_ms:,.1f}",
        f"{peer_ms:,.1f}",
        f"{peer_ms / own_ms:.1f}×",
        same() if same else "",
    ]


def mfcc(seconds, rate):
    vowel = phonate.load_audio(data_folder() / "vowels" / "a1.flac").resampled(rate)
    audio = vowel.with_samples(vowel.samples[: seconds * rate])
    settings = {
        "n_mfcc": 13,
        "n_fft": 1024,
        "win_length": rate // 50,
        "hop_length": rate // 100,
        "n_mels": 40,
    }
    return row(
        f"MFCC, {seconds} s at {rate / 1000:g} kHz",
        "librosa",
        lambda: phonate.extract(audio, "mfcc"),
        lambda: librosa.feature.mfcc(y=audio.samples, sr=rate, window="hamming", htk=True, **settings),
        rounds=25,
    )


def mrmr():
    X, y = simulated(921, 2268)
    picks = {}
    return row(
        "mRMR (FCQ), 921 × 2,268 → 50",
        "mrmr-selection",
        lambda: picks.update(ours=phonate.MRMR(50, "FCQ").fit(X, y).ranking_.tolist()),
        lambda: picks.update(
            theirs=mrmr_classif(pd.DataFrame(X), pd.Series(y), K=50, n_jobs=1, show_progress=False)
        ),
        rounds=1,
        same=lambda: "yes" if picks["ours"] == picks["theirs"] else "no",
    )


def grid(columns):
    X, y = simulated(700, columns)
    ours = Tuned(make_pipeline(KernelSVM()), OZKANCA_GRID).fit(X, y)
    theirs = GridSearchCV(SVC(), OZKANCA_GRID, scoring="roc_auc", cv=PredefinedSplit(ours.folds_))
    return row(
        f"SVM grid of 110 settings, 700 × {columns}",
        "GridSearchCV",
        lambda: ours.fit(X, y),
        lambda: theirs.fit(X, y),
        rounds=1,
        same=lambda: "yes" if ours.best_params_ == theirs.best_params_ else "no",
    )


if __name__ == "__main__":
    rows = [*(mfcc(*clip) for clip in CLIPS if clip[0] <= 10), mrmr(), grid(62), grid(200)]
    print_table(["work", "peer", "phonate, ms", "peer, ms", "speed-up", "same choice"], rows)
