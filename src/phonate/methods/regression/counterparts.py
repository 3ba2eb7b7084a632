"""For each step of a method, the step that does its job for a score or for groups."""

from functools import singledispatch

from sklearn.base import BaseEstimator, is_classifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import Pipeline, make_pipeline

from phonate.methods.classifiers.logistic import ShrunkLogistic
from phonate.methods.classifiers.mlp import OversampledMLP
from phonate.methods.classifiers.own import OwnEstimator
from phonate.methods.classifiers.room_logistic import RoomLogistic
from phonate.methods.classifiers.svm import KernelSVM
from phonate.methods.classifiers.trees import BoostedTrees, ExtraTrees
from phonate.methods.fusion.blend import Blend
from phonate.methods.fusion.severity import SeverityThreshold
from phonate.methods.preparation.mrmr import MRMR
from phonate.methods.preparation.selection import SelectByWeight
from phonate.methods.regression.composites import (
    MRMROnTargets,
    OwnRegressor,
    RegressionBlend,
    RoomRidge,
    SelectOnTargets,
)
from phonate.methods.regression.estimators import (
    BoostedRegression,
    LeastSquaresSVM,
    RegressionForest,
    RegressionMLP,
    ShrunkRidge,
)


class NoCounterpart(TypeError):
    """A classifier that can only tell cases from controls."""


@singledispatch
def counterpart(step: BaseEstimator) -> BaseEstimator:
    """A step that uses no label, or that is a regressor already, stays as it is."""
    if is_classifier(step):
        raise NoCounterpart(type(step).__name__)
    return step


@counterpart.register
def _pipeline(step: Pipeline) -> BaseEstimator:
    return make_pipeline(*(counterpart(one) for _, one in step.steps))


@counterpart.register
def _blend(step: Blend) -> BaseEstimator:
    return RegressionBlend([(counterpart(member), blocks) for member, blocks in step.members], step.weights)


counterpart.register(ShrunkLogistic, lambda _: ShrunkRidge())
counterpart.register(SeverityThreshold, lambda _: ShrunkRidge())
counterpart.register(KernelSVM, lambda step: LeastSquaresSVM(**step.get_params()))
counterpart.register(ExtraTrees, lambda step: RegressionForest(step.trees))
counterpart.register(RandomForestClassifier, lambda step: RegressionForest(step.n_estimators, extreme=False))
counterpart.register(BoostedTrees, lambda step: BoostedRegression(step.trees))
counterpart.register(OversampledMLP, lambda _: RegressionMLP())
counterpart.register(MRMR, lambda step: MRMROnTargets(**step.get_params()))
counterpart.register(SelectByWeight, lambda step: SelectOnTargets(**step.get_params(deep=False)))
counterpart.register(RoomLogistic, lambda step: RoomRidge(step.tolerance))
counterpart.register(OwnEstimator, lambda step: OwnRegressor(step.estimator))
