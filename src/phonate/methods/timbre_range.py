"""Learning which voices a model has seen the like of."""

import numpy as np

from phonate.core.statistics import person_folds, person_weights, weighted_quantile
from phonate.model.card import TimbreRange

INCONCLUSIVE_SHARE = 0.02
_FOLDS = 10


def fit_timbre_range(timbres: np.ndarray, people: np.ndarray, seed: int) -> TimbreRange:
    """A Mahalanobis distance, and the limit that 2% of the cohort's own people pass while held out."""
    folds = person_folds(np.zeros(len(people), int), people, _FOLDS, np.random.default_rng(seed))
    weights = person_weights(people)
    distances = np.empty(len(people))
    for fold in np.unique(folds):
        held = folds == fold
        distances[held] = _ellipsoid(timbres[~held], weights[~held]).distance(timbres[held])
    return _ellipsoid(timbres, weights, weighted_quantile(distances, weights, 1 - INCONCLUSIVE_SHARE))


def _ellipsoid(timbres: np.ndarray, weights: np.ndarray, limit: float = np.inf) -> TimbreRange:
    centre = np.average(timbres, axis=0, weights=weights)
    covariance = np.cov(timbres, rowvar=False, aweights=weights, bias=True)
    # Shrunk towards a sphere as if by one more person per dimension, so that few people still span it.
    size = len(centre)
    share = size / (size + weights.sum())
    sphere = np.eye(size) * max(np.trace(covariance) / size, 1e-6)
    whitening = np.linalg.inv(np.linalg.cholesky((1 - share) * covariance + share * sphere)).T
    return TimbreRange(centre.tolist(), whitening.tolist(), limit)
