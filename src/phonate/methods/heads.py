"""How a method is fitted to a score or to groups: its targets, and the calibration of its margins."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from phonate.core.statistics import person_weights, weighted_quantile
from phonate.methods.regression.base import row_weights
from phonate.model.calibrations import COVERAGE, GroupCalibration, ScoreCalibration

# A positive slope keeps the regressor's own ranking. One above the most would only stretch noise.
_LEAST_SLOPE, _MOST_SLOPE = 0.01, 3.0
_LINE_PARAMETERS = 2
# Penalties, in people: a weak one on the common slope, and a firm one on each group's departure from it.
_SLOPE_RIDGE, _DEPARTURE_RIDGE = 0.25, 4.0


class Head(ABC):
    """`values` are an outcome's. Margins have the shape of the targets."""

    @abstractmethod
    def targets(self, values: np.ndarray) -> np.ndarray:
        """What the regressors are fitted to."""

    @abstractmethod
    def calibrate(
        self, margins: np.ndarray, values: np.ndarray, people: np.ndarray
    ) -> ScoreCalibration | GroupCalibration:
        """From margins that each row got while its person was held out."""


@dataclass(frozen=True)
class ScoreHead(Head):
    def targets(self, values: np.ndarray) -> np.ndarray:
        return values

    def calibrate(self, margins: np.ndarray, values: np.ndarray, people: np.ndarray) -> ScoreCalibration:
        """A line through the median error, so that a margin that tells nothing gives the median score.

        The interval is conformal, with each person counting once.
        """
        weights = person_weights(people)
        centred = margins - np.average(margins, weights=weights)
        spread = weights @ centred**2
        varies = np.ptp(margins) > 1e-9 * np.ptp(values)
        slope = (
            float(np.clip((weights * centred) @ values / spread, _LEAST_SLOPE, _MOST_SLOPE))
            if varies
            else 0.0
        )
        intercept = weighted_quantile(values - slope * margins, weights, 0.5)
        least, most = float(values.min()), float(values.max())
        errors = np.abs(values - np.clip(slope * margins + intercept, least, most))
        return ScoreCalibration(slope, intercept, _conformal_reach(errors, weights), least, most)


def _conformal_reach(errors: np.ndarray, weights: np.ndarray) -> float:
    """The error that a new person, as one more among these, stays within with chance `COVERAGE`.

    The line was fitted to these very people, so their errors are widened as a regression's are for a new one.
    """
    order = np.argsort(errors)
    place = np.searchsorted(weights[order].cumsum(), COVERAGE * (weights.sum() + 1) - 1e-9)
    widening = np.sqrt((weights.sum() + _LINE_PARAMETERS) / max(weights.sum() - _LINE_PARAMETERS, 1))
    return float(widening * errors[order][min(place, len(errors) - 1)])


@dataclass(frozen=True)
class GroupsHead(Head):
    names: tuple[str, ...]

    def targets(self, values: np.ndarray) -> np.ndarray:
        return np.eye(len(self.names))[values]

    def calibrate(self, margins: np.ndarray, values: np.ndarray, people: np.ndarray) -> GroupCalibration:
        """Multinomial logistic regression, in which each group counts equally.

        A group's chance may draw on the others' margins, since least squares hides a group that lies between two.
        """
        targets, count = self.targets(values), len(self.names)
        weights = row_weights(targets, people)
        centre = np.average(margins, axis=0, weights=weights)
        spread = float(np.sqrt(np.average((margins - centre) ** 2, axis=0, weights=weights).mean()))
        spread = spread if spread > 1e-9 else np.inf
        design = np.column_stack([(margins - centre) / spread, np.ones(len(margins))])
        diagonal = np.eye(count + 1, count)
        penalty = np.r_[_SLOPE_RIDGE, np.full(count**2, _DEPARTURE_RIDGE), np.full(count, 1e-3)]

        def matrix(parameters: np.ndarray) -> np.ndarray:
            return parameters[0] * diagonal + parameters[1:].reshape(diagonal.shape)

        def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            logs = design @ matrix(parameters)
            logs -= np.logaddexp.reduce(logs, axis=1, keepdims=True)
            pull = (design.T * weights) @ (np.exp(logs) - targets)
            value = penalty @ parameters**2 / 2 - weights @ (targets * logs).sum(axis=1)
            return value, np.r_[np.trace(pull), pull.ravel()] + penalty * parameters

        bounds = [(_LEAST_SLOPE, None), *[(None, None)] * diagonal.size]
        start = np.r_[1.0, np.zeros(diagonal.size)]
        fitted = matrix(minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x)
        slopes = fitted[:-1] / spread
        return GroupCalibration(self.names, slopes.tolist(), (fitted[-1] - centre @ slopes).tolist())
