"""Every method, one entry each. A name is features[-selection]-classifier."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from phonate.core.errors import UsageError
from phonate.features.sets import ENCODER
from phonate.methods import auto, encoders, parts
from phonate.methods.inputs import TABLE
from phonate.methods.method import Method

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

# Kernel matrices grow with the square of the rows, and an image takes 0.9 MB while it is fitted.
SVM_ROWS, IMAGE_ROWS, FOREST_ROWS = 2_000, 1_000, 6_000
SAMPLES_RATE_HZ = 8_000

SINGH_XU_COST = 15.0
SINGH_XU_GAMMAS = (0.005, 0.05)  # the paper gives both
OZKANCA_GRID = {
    "C": tuple(2.0**n for n in range(-5, 16, 2)),
    "gamma": tuple(2.0**n for n in range(-15, 4, 2)),
}
MRMR_COUNTS = (10, 25, 70, 200)


def mfcc_svm(name: str, selection: Callable[[], BaseEstimator] | None, how: str) -> Method:
    return Method(
        name,
        ("mfcc",),
        lambda: [
            *([selection()] if selection else []),
            parts.Scale("min-max"),
            parts.KernelSVM(C=SINGH_XU_COST, gamma=SINGH_XU_GAMMAS[0]),
        ],
        f"MFCC frames, {how}, min–max scaling, RBF SVM",
        grid={"gamma": SINGH_XU_GAMMAS},
        max_rows=SVM_ROWS,
    )


def _image(name: str, steps: Callable[[], list[BaseEstimator]], how: str, *, deep: bool = False) -> Method:
    summary = f"waveform image, {how}"
    return Method(
        f"waveform-image-{name}", ("waveform-image",), steps, summary, max_rows=IMAGE_ROWS, needs_torch=deep
    )


def _classifiers(features: str, title: str, *, mrmr: bool = False) -> Iterator[Method]:
    """Ozkanca's three classifiers and a logistic regression, on one set."""

    def method(name: str, classifier: Callable[[], BaseEstimator], how: str) -> Method:
        return Method(
            f"{features}{'-mrmr' * mrmr}-{name}",
            (features,),
            lambda: [parts.Scale("standard"), *([parts.MRMR()] if mrmr else []), classifier()],
            f"{title}, standardised, {'mRMR selection, ' * mrmr}{how}",
            counts=MRMR_COUNTS if mrmr else (),
            max_rows=FOREST_ROWS,
        )

    yield replace(
        method("svm", lambda: parts.KernelSVM(), "grid-searched RBF SVM"),
        grid=OZKANCA_GRID,
        max_rows=SVM_ROWS,
    )
    yield method("forest", lambda: parts.RandomForestClassifier(500), "random forest of 500 trees")
    yield method("mlp", lambda: parts.OversampledMLP(), "network of 64 units")
    if not mrmr:
        yield replace(
            method("logistic", lambda: parts.ShrunkLogistic(), "regularised logistic regression"),
            max_rows=None,
        )


SINGH_XU = (
    mfcc_svm("mfcc-l1-svm", lambda: parts.l1_selection(), "L1 selection"),
    mfcc_svm("mfcc-l2-svm", lambda: parts.l2_selection(), "L2 selection"),
    mfcc_svm("mfcc-svm", None, "no selection"),
    mfcc_svm("mfcc-tree-svm", lambda: parts.tree_selection(), "tree-based selection"),
    Method(
        "mfcc-linear-svm",
        ("mfcc",),
        lambda: [parts.Scale("min-max"), parts.KernelSVM("linear")],
        "MFCC frames, min–max scaling, linear SVM",
        max_rows=SVM_ROWS,
    ),
    _image("svm", lambda: [parts.KernelSVM(C=SINGH_XU_COST)], "RBF SVM"),
    _image("linear-svm", lambda: [parts.KernelSVM("linear")], "linear SVM"),
    _image("logistic", lambda: [parts.ShrunkLogistic()], "logistic regression"),
    _image("cnn", lambda: [parts.ConvolutionalClassifier()], "convolutional network", deep=True),
    _image(
        "autoencoder-svm",
        lambda: [parts.AutoencoderCode(), parts.KernelSVM(C=SINGH_XU_COST)],
        "convolutional autoencoder, RBF SVM",
        deep=True,
    ),
    _image(
        "autoencoder-linear-svm",
        lambda: [parts.AutoencoderCode(), parts.KernelSVM("linear")],
        "convolutional autoencoder, linear SVM",
        deep=True,
    ),
    Method(
        "samples-l1-svm",
        ("samples",),
        lambda: [parts.l1_selection(), parts.Scale("min-max"), parts.KernelSVM(C=SINGH_XU_COST)],
        "raw samples at no more than 8 kHz, L1 selection, min–max scaling, RBF SVM",
        max_rate=SAMPLES_RATE_HZ,
        max_rows=IMAGE_ROWS,
    ),
)

CATALOGUE = {
    method.name: method
    for method in (
        auto.FOR_RECORDINGS,
        encoders.AUTO_LARGE,
        *SINGH_XU,
        Method(
            "mfcc-logistic",
            ("mfcc",),
            lambda: [parts.Scale("standard"), parts.ShrunkLogistic()],
            "MFCC frames, standardised, regularised logistic regression",
            max_rows=FOREST_ROWS,
        ),
        *_classifiers("gemaps", "GeMAPS"),
        *_classifiers("egemaps", "eGeMAPS"),
        *_classifiers("avec2013", "AVEC 2013", mrmr=True),
        *_classifiers("avec2013", "AVEC 2013"),
        *_classifiers("dysphonia", "clinical voice measures"),
        *_classifiers(TABLE, "ready features"),
        *_classifiers(TABLE, "ready features", mrmr=True),
        Method(
            "severity",
            (),
            lambda: [parts.SeverityThreshold()],
            "one threshold on severity; no voice",
            severity="alone",
        ),
    )
}


def find_method(name: str, *, has_audio: bool = True) -> Method:
    """The method of this name, which may end in +severity or +severity-feature."""
    base, plus, suffix = name.strip().lower().partition("+")
    if name.startswith(ENCODER):
        source, plus, suffix = name.removeprefix(ENCODER).partition("+severity")
        method, suffix = encoders.on_encoder(source), f"severity{suffix}"
        base = method.name
    elif base in CATALOGUE:
        method = auto.FOR_TABLES if base == "auto" and not has_audio else CATALOGUE[base]
    else:
        close = difflib.get_close_matches(base, CATALOGUE, n=1)
        hint = f"Did you mean {close[0]}? " if close else ""
        raise UsageError(f"There is no method {name!r}. {hint}`phonate methods` lists them.")
    if method.features and (method.features == (TABLE,)) == has_audio:
        needs, has = ("ready features", "recordings") if has_audio else ("recordings", "ready features")
        raise UsageError(
            f"{base} needs {needs}, but this cohort has {has}. `phonate methods` lists the others."
        )
    if not plus:
        return method
    if method.severity or suffix not in ("severity", "severity-feature"):
        raise UsageError(f"Only a voice method takes a suffix, +severity or +severity-feature; not {name!r}.")
    if suffix == "severity":
        summary = f"severity decides, except in a fitted band around its threshold, where: {method.summary}"
        return replace(method, name=f"{base}+{suffix}", summary=summary, severity="rule")
    summary = f"{method.summary}; severity is one more feature"
    return replace(method, name=f"{base}+{suffix}", summary=summary, severity="feature")
