"""Taking what a covariate does to the features out of them, so that a model cannot lean on it."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.linalg import orth
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from phonate.core.statistics import person_weights
from phonate.methods.fitting.base import FLOATS
from phonate.methods.inputs import COVARIATES, Blocks
from phonate.methods.preparation.scaling import Scale

_SQUASH_SD = 6  # one wild value would otherwise spread to every feature
_NULL_DRAWS = 10


class RemoveCovariates(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Project out the directions in which the features move with the covariates, among rows of one class.

    Comparing within a class keeps the condition's own effect out of those directions. Only fitting needs the
    covariates, as the block `COVARIATES` of `fitting_only`. The features keep their units.
    """

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def fit(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, fitting_only: Blocks | None = None
    ) -> Self:
        values, labels = validate_data(self, X, y, dtype=FLOATS, ensure_all_finite="allow-nan")
        people = np.arange(len(values)) if groups is None else pd.factorize(np.asarray(groups))[0]
        self.scale_ = Scale("robust", _SQUASH_SD).fit(values)
        factor = self.scale_.factor_
        self.spread_ = np.divide(1, factor, out=np.zeros_like(factor), where=factor > 0)
        covariates = (fitting_only or {}).get(COVARIATES, np.empty((len(values), 0)))
        self.directions_ = self._directions(self.scale_.transform(values), labels, people, covariates)
        # Of a feature that lies wholly in those directions only rounding is left, which scaling would blow up.
        self.spread_[(self.directions_**2).sum(axis=1) > 1 - 1e-6] = 0
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        values = validate_data(self, X, dtype=FLOATS, ensure_all_finite="allow-nan", reset=False)
        scaled = self.scale_.transform(values.astype(np.float64))
        scaled -= scaled @ self.directions_ @ self.directions_.T
        scaled *= self.spread_
        scaled += self.scale_.centre_
        return scaled

    def _directions(
        self, features: np.ndarray, labels: np.ndarray, people: np.ndarray, covariates: np.ndarray
    ) -> np.ndarray:
        """Orthonormal columns. Only effects larger than noise count, or many sites would leave no feature."""
        root = np.sqrt(person_weights(people))[:, np.newaxis]
        classes = orth(root * (labels[:, np.newaxis] == np.unique(labels)))
        spanned = orth(np.hstack([classes, root * covariates]), rcond=1e-8)
        rank = spanned.shape[1] - classes.shape[1]
        if not rank or spanned.shape[1] >= len(features):
            return np.empty((features.shape[1], 0))
        basis = np.linalg.svd(spanned - classes @ (classes.T @ spanned), full_matrices=False)[0][:, :rank]
        weighted = root * features
        _, sizes, directions = np.linalg.svd(basis.T @ weighted, full_matrices=False)
        # What is left, with each person's sign drawn at random, shows how large an effect noise alone gives.
        weighted -= spanned @ (spanned.T @ weighted)
        signs = np.random.default_rng(self.random_state).choice([-1, 1], (_NULL_DRAWS, people.max() + 1))
        noise = np.mean([np.linalg.norm((basis.T * drawn[people]) @ weighted, 2) for drawn in signs])
        return directions[sizes > noise * np.sqrt(len(features) / (len(features) - spanned.shape[1]))].T

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags
