"""Which features a method's score follows."""

from collections.abc import Sequence

import numpy as np

from phonate.core.records import Number, Record

_TOP_FEATURES = 12


class LeadingFeature(Record):
    """A feature's correlation with the score: its mean and range over the folds, and how often it was a leader."""

    name: str
    correlation: Number
    lowest: Number
    highest: Number
    share_of_folds: Number


def leading_features(patterns: np.ndarray, names: Sequence[str]) -> list[LeadingFeature]:
    """The features that the score follows most closely. `patterns` is as in `HeldOut`."""
    mean = patterns.mean(axis=0)
    leaders = np.argsort(-np.abs(patterns), axis=1, kind="stable")[:, :_TOP_FEATURES]
    return [
        LeadingFeature(
            name=names[column],
            correlation=float(mean[column]),
            lowest=float(patterns[:, column].min()),
            highest=float(patterns[:, column].max()),
            share_of_folds=float((leaders == column).any(axis=1).mean()),
        )
        for column in np.argsort(-np.abs(mean), kind="stable")[:_TOP_FEATURES]
        if mean[column]
    ]
