"""From held-out margins to a probability scale and a threshold."""

from dataclasses import replace

import numpy as np

from phonate.core.statistics import fit_logistic, weighted_quantile
from phonate.model.calibrations import Calibration

# In log odds per standard deviation of the margin. A positive slope keeps the classifier's own ranking.
_LEAST_SLOPE = 0.01
_RIDGE = 0.25  # a weak prior, which keeps the slope finite when the classes separate


def fit_calibration(margins: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> Calibration:
    """Platt's scaling. The cutoff lies where the score equals the share of cases, which balances the two errors."""
    centre = float(np.average(margins, weights=weights))
    spread = float(np.sqrt(np.average((margins - centre) ** 2, weights=weights))) or 1.0
    share = np.average(labels, weights=weights)
    prior = float(np.log(share / (1 - share)))
    intercept, slope = fit_logistic((margins - centre) / spread, labels, weights, _RIDGE)
    if slope < _LEAST_SLOPE:
        intercept, slope = prior, _LEAST_SLOPE
    slope /= spread
    return Calibration(
        float(slope), float(intercept - slope * centre), float(centre + (prior - intercept) / slope)
    )


def for_sensitivity(
    calibration: Calibration, margins: np.ndarray, labels: np.ndarray, weights: np.ndarray, sensitivity: float
) -> Calibration:
    """The cutoff that a new case is expected to pass with chance `sensitivity`."""
    cutoff = weighted_quantile(margins[labels == 1], weights[labels == 1], 1 - sensitivity)
    return replace(calibration, cutoff=cutoff - 1e-6 * float(margins.std()))  # a tie at the cutoff is flagged
