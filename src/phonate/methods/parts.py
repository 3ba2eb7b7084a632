"""The steps from which the catalogue builds its methods.

Each is imported when it is first used, so that a method can be named and listed without loading scikit-learn.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "sklearn.ensemble": ("RandomForestClassifier",),
    "sklearn.pipeline": ("make_pipeline",),
    ".classifiers.logistic": ("ShrunkLogistic",),
    ".classifiers.mlp": ("OversampledMLP",),
    ".classifiers.networks": ("AutoencoderCode", "ConvolutionalClassifier"),
    ".classifiers.room_logistic": ("RoomLogistic",),
    ".classifiers.svm": ("KernelMachine", "KernelSVM"),
    ".classifiers.trees": ("BoostedTrees", "ExtraTrees"),
    ".fusion.blend": ("Blend",),
    ".fusion.severity": ("SeverityThreshold",),
    ".preparation.adjustment": ("RemoveCovariates",),
    ".preparation.mrmr": ("MRMR",),
    ".preparation.rooms": ("RoomWhitening",),
    ".preparation.scaling": ("Scale",),
    ".preparation.selection": ("l1_selection", "l2_selection", "tree_selection"),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(module, __package__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
