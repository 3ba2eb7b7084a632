"""The regressors, against scikit-learn's and against their own ONNX graphs."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge

from phonate.core.errors import UsageError
from phonate.graph.run import open_session
from phonate.methods.catalogue import CATALOGUE, find_method
from phonate.methods.encoders import on_encoder
from phonate.methods.export.converters import holds_training_rows, to_onnx
from phonate.methods.fitting.base import margins, set_throughout
from phonate.methods.heads import GroupsHead, ScoreHead
from phonate.methods.inputs import COPIES, Inputs
from phonate.methods.outcomes import with_head
from phonate.methods.regression.estimators import LeastSquaresSVM, ShrunkRidge

GROUPS = GroupsHead(("a", "b", "c"))


def few_trees(method):
    """The same steps, with forests that are quick to fit."""

    def shrunk(step):
        for member, _ in getattr(step, "members", ()):
            for inner in getattr(member, "steps", [(None, member)]):
                shrunk(inner[1])
        return set_throughout(step, "trees", 15)

    steps = method.steps
    return replace(method, steps=lambda: [shrunk(step) for step in steps()])


@pytest.mark.parametrize("head", [ScoreHead(), GROUPS], ids=["score", "groups"])
@pytest.mark.parametrize(
    "name",
    [
        "auto",
        "table:auto",
        "table:table-mrmr-svm",
        "gemaps-forest",
        "gemaps-mlp",
        "mfcc-l1-svm",
        "mfcc-linear-svm",
        "encoder",
    ],
)
def test_each_kind_of_method_learns_and_its_graph_agrees(name, head):
    found = (
        on_encoder("x") if name == "encoder" else find_method(name.split(":")[-1], has_audio=":" not in name)
    )
    method, random = few_trees(with_head(found, head)), np.random.default_rng(0)
    values = np.arange(90) % 3 if head is GROUPS else random.normal(1000, 8, 90)
    signal = 3 * np.eye(3)[values] if head is GROUPS else np.outer(values - 1000, [0.2] * 3)
    blocks = {block: (signal + random.normal(size=(90, 3))).astype(np.float32) for block in method.blocks}
    X = np.hstack(list(blocks.values()))
    copies = (X[:, np.newaxis] + 0.1 * random.normal(size=(90, 2, X.shape[1]))).astype(np.float32)
    fitted = method.fit(Inputs.of(blocks, {COPIES: copies}).take(np.arange(60)), values[:60], np.arange(60))

    tested = margins(fitted.estimator, X[60:])
    scores = fitted.calibration.scores(tested)
    if head is GROUPS:
        assert (scores.argmax(axis=1) == values[60:]).mean() > 0.8
    else:
        assert np.abs(scores[:, 0] - values[60:]).mean() < 4.5  # the median's error is 6.4
    (graph,) = open_session(to_onnx(fitted.estimator)).run(None, {"features": X[60:]})
    np.testing.assert_allclose(graph.reshape(tested.shape), tested, rtol=1e-5, atol=1e-5)
    assert holds_training_rows(fitted.estimator) == (name.endswith("svm") and "linear" not in name)


def test_every_method_that_needs_no_network_has_a_counterpart():
    for method in CATALOGUE.values():
        if not method.needs_torch:
            assert with_head(method, GROUPS).would_hold_audio() == method.would_hold_audio()
    with pytest.raises(UsageError, match="severity-feature"):
        with_head(find_method("auto+severity"), ScoreHead())


def test_the_svm_and_its_grid_agree_with_kernel_ridge():
    random = np.random.default_rng(0)
    X, y, test = random.normal(size=(40, 4)), random.normal(size=40), random.normal(size=(9, 4))
    grid = [{"C": cost, "gamma": 0.2} for cost in (0.5, 8)]
    expected = [
        KernelRidge(alpha=1 / one["C"], kernel="rbf", gamma=0.2).fit(X, y - y.mean()).predict(test) + y.mean()
        for one in grid
    ]
    np.testing.assert_allclose(LeastSquaresSVM(**grid[1]).fit(X, y).predict(test), expected[1])
    found = LeastSquaresSVM().margins_over_grid(grid, X, y[:, np.newaxis], np.arange(40), test)
    np.testing.assert_allclose(found[..., 0], expected)


@pytest.mark.parametrize("features", [5, 500])
def test_ridge_agrees_with_scikit_learns_at_its_prior(features):
    random = np.random.default_rng(0)
    X, y = random.normal(3, 1, (40, features)), random.normal(size=(40, 2))
    expected = Ridge(X.var(axis=0).sum()).fit(X, y).predict(X)
    np.testing.assert_allclose(ShrunkRidge().fit(X, y).predict(X), expected, atol=1e-4)


def test_an_interval_counts_each_person_once():
    """One person with many easy recordings must not narrow everybody's interval."""
    random = np.random.default_rng(0)
    margin, errors = random.normal(0, 20, 1200), np.r_[random.normal(size=200), np.zeros(1000)]
    calibration = ScoreHead().calibrate(margin, margin + errors, np.minimum(np.arange(1200), 200))
    assert calibration.reach == pytest.approx(1.645, rel=0.12)
