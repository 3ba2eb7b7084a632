"""Fitting a method as a whole: its estimator, its calibration and its threshold."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.feature_selection import SelectorMixin
from sklearn.frozen import FrozenEstimator

from phonate.core.statistics import person_weights
from phonate.methods.fitting.calibration import fit_calibration, for_sensitivity
from phonate.methods.fitting.tuning import Tuned
from phonate.methods.fusion.severity import SeverityRule, SeverityThreshold
from phonate.methods.inputs import Inputs
from phonate.methods.method import Choices, Method
from phonate.methods.regression.composites import TunedRegression
from phonate.model.calibrations import AnyCalibration


@dataclass(frozen=True)
class Fitted:
    """A fitted estimator, with the margins that its training rows got while they were held out."""

    estimator: Tuned | SeverityRule | TunedRegression
    calibration: AnyCalibration
    held_out_margins: np.ndarray

    def choices(self) -> Choices:
        """What fitting decided: the tuned settings, any severity thresholds, and the threshold on the score."""
        return choices_of(self.estimator) | self.calibration.headline


def choices_of(estimator: Tuned | SeverityRule | TunedRegression) -> Choices:
    """The tuned settings, the number of features kept, and any severity thresholds."""
    rule = estimator if isinstance(estimator, SeverityRule) else None
    tuned = rule.voice_ if rule else estimator
    chosen = dict(tuned.best_params_)
    for _, step in tuned.best_estimator_.steps if hasattr(tuned, "best_estimator_") else ():
        if isinstance(step, SelectorMixin):
            chosen["features_kept"] = int(step.get_support().sum())
        elif isinstance(step, SeverityThreshold):
            chosen["severity_threshold"] = step.threshold_
    if rule:
        chosen |= {
            "severity_threshold": rule.rule_.threshold_,
            "severity_low": rule.low_,
            "severity_high": rule.high_,
        }
    return chosen


def fit_method(
    method: Method,
    inputs: Inputs,
    labels: np.ndarray,
    people: np.ndarray,
    seed: int,
    sensitivity: float | None,
    voice: Fitted | None,
) -> Fitted:
    estimator = method.tuned(inputs.layout, seed)
    if method.head:
        estimator.fit(inputs.matrix, method.head.targets(labels), people, inputs.fitting_only)
        margins = estimator.held_out_margins_
        return Fitted(estimator, method.head.calibrate(margins, labels, people), margins)
    if method.severity == "rule":
        estimator = SeverityRule(FrozenEstimator(voice.estimator) if voice else estimator, inputs.layout)
    estimator.fit(inputs.matrix, labels, people, inputs.fitting_only)
    weights = person_weights(people)
    held_out = estimator.held_out_margins_
    calibration = fit_calibration(held_out, labels, weights)
    if sensitivity is not None:
        calibration = for_sensitivity(calibration, held_out, labels, weights, sensitivity)
    elif method.severity in ("alone", "rule"):
        calibration = replace(calibration, cutoff=0.0)  # a severity rule keeps its own thresholds
    return Fitted(estimator, calibration, held_out)
