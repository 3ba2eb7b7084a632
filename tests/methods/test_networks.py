import pickle

import numpy as np
import onnxruntime
import pytest
from sklearn.metrics import roc_auc_score

from phonate.features.windowed.waveform_image import HEIGHT, WIDTH
from phonate.methods.export.converters import to_onnx
from phonate.model.model import GRAPH_INPUT

pytestmark = pytest.mark.slow


def waveforms(count, seed):
    """Bands of random height and ripple, in which cases have a voice break at one time."""
    random = np.random.default_rng(seed)
    labels = np.arange(count) % 2
    ripple = np.sin(np.arange(WIDTH) / random.uniform(5, 20, (count, 1)) + random.uniform(0, 6, (count, 1)))
    reach = random.uniform(30, 60, (count, 1)) * (1 + 0.2 * ripple)
    reach[labels == 1, 200:280] *= 0.2
    from_middle = np.abs(np.arange(HEIGHT) - HEIGHT / 2)[:, np.newaxis]
    return np.clip(reach[:, np.newaxis] - from_middle, 0, 1).reshape(count, -1).astype(np.float32), labels


def through_onnx(estimator, X):
    return onnxruntime.InferenceSession(to_onnx(estimator)).run(None, {GRAPH_INPUT: X})[0]


def cross_entropy(images, redrawn):
    redrawn = np.clip(redrawn.astype(float), 1e-7, 1 - 1e-7)
    return -np.mean(images * np.log(redrawn) + (1 - images) * np.log(1 - redrawn))


@pytest.fixture(scope="module")
def networks():
    from phonate.methods.classifiers import networks

    return networks


@pytest.fixture(scope="module")
def classifier(networks):
    return networks.ConvolutionalClassifier(max_epochs=6).fit(*waveforms(32, 0))


@pytest.fixture(scope="module")
def autoencoder(networks):
    return networks.AutoencoderCode(steps=150).fit(waveforms(16, 0)[0])


def test_the_classifier_learns_a_planted_voice_break(classifier):
    X, labels = waveforms(30, 1)
    assert roc_auc_score(labels, classifier.decision_function(X)) > 0.95
    assert classifier.score(X, labels) > 0.8


def test_the_classifier_stops_once_held_out_people_get_no_better(networks):
    X, _ = waveforms(16, 0)
    unrelated = np.arange(16) // 2 % 2
    losses = networks.ConvolutionalClassifier(patience=1).fit(X, unrelated).validation_losses_
    assert len(losses) == np.argmin(losses) + 2 < 20


def test_the_autoencoder_has_seven_convolutions_and_the_papers_code(autoencoder):
    assert [kernel.shape[2:] for kernel in autoencoder.weights_[::2]] == [(3, 3)] * 7
    assert autoencoder.transform(waveforms(3, 1)[0]).shape == (3, 74 * 24 * 8)


def test_training_on_strips_redraws_whole_unseen_images(autoencoder):
    assert autoencoder.losses_[-20:].mean() < autoencoder.losses_[:5].mean() / 5
    X, _ = waveforms(6, 1)
    by_mean_image = cross_entropy(X, np.broadcast_to(X.mean(axis=0), X.shape))
    assert cross_entropy(X, autoencoder.reconstruct(X)) < by_mean_image / 2


def test_onnx_equals_torch(classifier, autoencoder):
    from sklearn.pipeline import make_pipeline

    from phonate.methods.classifiers.svm import KernelSVM

    X, labels = waveforms(6, 2)
    np.testing.assert_allclose(through_onnx(classifier, X)[:, 0], classifier.decision_function(X), atol=1e-5)
    on_code = make_pipeline(autoencoder, KernelSVM().fit(autoencoder.transform(X[:4]), labels[:4]))
    np.testing.assert_allclose(through_onnx(on_code, X)[:, 0], on_code.decision_function(X), atol=1e-5)


def test_a_seed_fixes_every_digit_and_pickling_keeps_them(networks):
    X, labels = waveforms(4, 0)

    def outputs(seed):
        fitted = (
            networks.ConvolutionalClassifier(max_epochs=2, random_state=seed).fit(X, labels),
            networks.AutoencoderCode(steps=10, random_state=seed).fit(X),
        )
        classifier, autoencoder = pickle.loads(pickle.dumps(fitted))
        return classifier.decision_function(X), autoencoder.transform(X)

    for first, again, other in zip(outputs(0), outputs(0), outputs(1), strict=True):
        np.testing.assert_array_equal(first, again)
        assert not np.array_equal(first, other)


def test_rows_that_are_no_images_are_refused(networks):
    with pytest.raises(ValueError, match="192 × 592"):
        networks.AutoencoderCode().fit(np.zeros((4, 100)))
