"""Methods find their inputs by name, and a block that only fitting sees stays inside the folds."""

from dataclasses import replace

import numpy as np
import onnx
import pytest
from sklearn.metrics import roc_auc_score

from phonate.cohort.outcome import Binary
from phonate.core.parallel import Workers
from phonate.evaluation.crossvalidation import Protocol, cross_validate
from phonate.evaluation.folds import Trial
from phonate.evaluation.splits import by_person
from phonate.methods.classifiers.logistic import ShrunkLogistic
from phonate.methods.export.converters import to_onnx
from phonate.methods.fusion.blend import Blend
from phonate.methods.inputs import Inputs, take_columns
from phonate.methods.method import Method
from phonate.methods.preparation.scaling import Scale

PEOPLE = np.arange(90)
LABELS = PEOPLE % 2


@pytest.mark.parametrize("noise_width", [1, 7])
@pytest.mark.parametrize(("block", "informed"), [("signal", True), ("noise", False)])
def test_a_member_of_a_blend_sees_the_block_that_it_names(block, informed, noise_width):
    random = np.random.default_rng(0)
    blocks = {"noise": random.normal(size=(90, noise_width)), "signal": LABELS[:, np.newaxis] * 1.0}
    method = Method("blend", tuple(blocks), lambda: [Blend([(ShrunkLogistic(), [block])])], "")
    held_out = method.fit(Inputs.of(blocks), LABELS, PEOPLE).held_out_margins
    assert (roc_auc_score(LABELS, held_out) > 0.9) == informed


@pytest.mark.parametrize("severity", [None, "rule"])
def test_a_fitting_block_follows_its_rows_into_every_fold_and_is_not_exported(severity):
    sizes = []

    class Checking(Scale):
        def fit(self, X, y=None, fitting_only=None):
            np.testing.assert_array_equal(fitting_only["copies"][:, 1], 2 * X)
            sizes.append(len(X))
            return super().fit(X, y)

    X = np.random.default_rng(0).normal(size=(90, 4))
    method = Method(
        "checked", ("table",), lambda: [Checking(), ShrunkLogistic()], "", fitting_only=("copies",)
    )
    method = replace(method, severity=severity)
    blocks = {"table": X, "severity": X[:, :1].round()}
    inputs = Inputs.of(
        {name: blocks[name] for name in method.blocks}, {"copies": np.stack([X, 2 * X], axis=1)}
    )
    split = by_person(Binary(LABELS), PEOPLE, folds=3, repeats=1, seed=0)
    cross_validate([Trial(method, inputs)], Binary(LABELS), split, Protocol(workers=Workers(1)))
    assert sizes == [40, 40, 40, 60] * 3

    graph = onnx.load_from_string(to_onnx(method.fit(inputs, LABELS, PEOPLE).estimator)).graph
    assert [port.type.tensor_type.shape.dim[1].dim_value for port in graph.input] == [4 + bool(severity)]


def test_copies_are_shared_out_along_their_columns():
    copies = np.arange(24).reshape(2, 3, 4)
    np.testing.assert_array_equal(take_columns(copies, [slice(0, 1), slice(2, 4)]), copies[..., [0, 2, 3]])
