"""Taking what a covariate does to the features out of them, so that a model cannot lean on it."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.linalg import orth
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from phonate.core.statistics import person_weights
from phonate.methods.fitting.base import FLOATS, AllowsNaN, people_of
from phonate.methods.inputs import COVARIATES, Blocks
from phonate.methods.preparation.scaling import Scale

_SQUASH_SD = 6  # one wild value would otherwise spread to every feature
_NULL_DRAWS = 20
# How many standard deviations above noise an effect must be to be removed, and to have its leak corrected.
_REMOVED_FROM, _CORRECTED_FROM = 1, 3


class RemoveCovariates(OneToOneFeatureMixin, TransformerMixin, AllowsNaN):
    """Project out the directions in which the features move with the covariates, among rows with one outcome.

    Comparing within a class keeps the condition's own effect out of those directions. Only fitting needs the
    covariates, as the block `COVARIATES` of `fitting_only`. The features keep their units.
    """

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def fit(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, fitting_only: Blocks | None = None
    ) -> Self:
        values, labels = validate_data(
            self, X, y, dtype=FLOATS, ensure_all_finite="allow-nan", y_numeric=True, multi_output=True
        )
        people = pd.factorize(people_of(groups, len(values)))[0]
        self.scale_ = Scale("robust", _SQUASH_SD).fit(values)
        factor = self.scale_.factor_
        self.spread_ = np.divide(1, factor, out=np.zeros_like(factor), where=factor > 0)
        covariates = (fitting_only or {}).get(COVARIATES, np.empty((len(values), 0)))
        scaled = self.scale_.transform(values)
        self.directions_, self.removed_ = _effects(scaled, labels, people, covariates, self.random_state)
        # Of a feature that lies wholly in those directions only rounding is left, which scaling would blow up.
        self.spread_[(self.directions_**2).sum(axis=1) > 1 - 1e-6] = 0
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        values = validate_data(self, X, dtype=FLOATS, ensure_all_finite="allow-nan", reset=False)
        scaled = self.scale_.transform(values.astype(np.float64))
        scaled -= scaled @ self.directions_ @ self.removed_.T
        scaled *= self.spread_
        scaled += self.scale_.centre_
        return scaled

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def _effects(
    features: np.ndarray, labels: np.ndarray, people: np.ndarray, covariates: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Orthonormal directions, and what to take from a row for each unit that it has along them, both as columns.

    Only effects larger than noise count, or many sites would leave no feature.
    """
    root = np.sqrt(person_weights(people))[:, np.newaxis]
    # The columns of groups sum to 1, so the first says nothing that the intercept does not.
    targets = labels if labels.ndim == 1 or labels.shape[1] == 1 else labels[:, 1:]
    outcome = root * np.column_stack([np.ones(len(labels)), targets])
    design = np.hstack([outcome, root * covariates])
    of_outcome, spanned = orth(outcome), orth(design, rcond=1e-8)
    rank, free = spanned.shape[1] - of_outcome.shape[1], len(features) - spanned.shape[1]
    if not (rank and free):
        return np.empty((features.shape[1], 0)), np.empty((features.shape[1], 0))
    basis = np.linalg.svd(spanned - of_outcome @ (of_outcome.T @ spanned), full_matrices=False)[0][:, :rank]
    weighted = root * features
    contrasts, sizes, directions = np.linalg.svd(basis.T @ weighted, full_matrices=False)
    by_row = np.linalg.pinv(design, rcond=1e-8)[1 : outcome.shape[1]]
    own_effect = by_row @ weighted
    # What is left, with each person's sign drawn at random, shows how large an effect noise alone gives.
    weighted -= spanned @ (spanned.T @ weighted)
    signs = np.random.default_rng(seed).choice([-1, 1], (_NULL_DRAWS, people.max() + 1))[:, people]
    null = np.array([np.linalg.norm((basis.T * drawn) @ weighted, 2) for drawn in signs])
    null *= np.sqrt(len(features) / free)
    kept = sizes > null.mean() + _REMOVED_FROM * null.std()
    contrasts, sizes, directions = basis @ contrasts[:, kept], sizes[kept], directions[kept].T

    # The directions are estimated with error. Where a covariate goes with the label, the same error is in the
    # outcome's own effect, so a model that follows that effect would pick up what the projection missed. The
    # expected size of that leak is known, and is taken off along the effect, less so for weak directions.
    weighted -= weighted @ directions @ directions.T
    noise = np.array([np.sum(np.square(_by_person(weighted, one, people))) for one in contrasts.T])
    noise *= len(features) / free
    along = own_effect @ directions
    own_effect -= along @ directions.T
    leak = noise * (along / sizes - by_row @ contrasts)
    signal = np.maximum(sizes**2 - noise, 0) * (sizes > null.mean() + _CORRECTED_FROM * null.std())
    correction = leak * sizes * signal / (signal**2 + (noise / 4) ** 2 + 1e-12)
    sizes_of_own = own_effect @ own_effect.T + 1e-12 * np.eye(len(own_effect))
    return directions, directions + own_effect.T @ np.linalg.solve(sizes_of_own, correction)


def _by_person(features: np.ndarray, contrast: np.ndarray, people: np.ndarray) -> np.ndarray:
    """Each person's part of a contrast of the features."""
    return sparse.csr_array((contrast, (people, np.arange(len(people))))) @ features
