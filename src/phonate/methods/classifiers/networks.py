"""Singh & Xu's two networks on waveform images, which come as flat rows of pixels.

Fitted weights are NumPy arrays, so the estimators pickle and export without regard to where they trained.
Every random draw comes from NumPy and the CPU runs one thread, so a seed fixes every digit there.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Self, TypeVar

import numpy as np
import torch
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data
from torch import Tensor
from torch.nn import functional

from phonate.core.statistics import person_weights
from phonate.features.windowed.waveform_image import HEIGHT, WIDTH
from phonate.methods.classifiers.mlp import validation_split
from phonate.methods.export.graph import Graph
from phonate.methods.export.operations import affine, emit
from phonate.methods.fitting.base import BinaryClassifier

Weights = TypeVar("Weights", Tensor, np.ndarray)

CLASSIFIER_FILTERS = 32
ENCODER_CHANNELS, DECODER_CHANNELS = (1, 16, 8, 8), (8, 8, 8, 16, 1)

_BATCH_IMAGES = 8
_STRIPS, _STRIP_WIDTH = 4, 64
_LEARNING_RATE = 1e-2


class ConvolutionalClassifier(BinaryClassifier):
    """32 filters of 3 × 3, 2 × 2 max pooling, and one output unit over all that remains.

    A tenth of the people are held out, and the epoch with their lowest loss is kept.
    """

    def __init__(self, max_epochs: int = 20, patience: int = 3, random_state: int = 0) -> None:
        self.max_epochs = max_epochs
        self.patience = patience
        self.random_state = random_state

    def _fit(self, X: np.ndarray, labels: np.ndarray, people: np.ndarray) -> None:
        _require_images(X)
        random = np.random.default_rng(self.random_state)
        training, validation = validation_split(labels, people, random)
        weights = person_weights(people)
        # Most pixels are the same in every picture, and would dominate the first training steps.
        self.mean_image_ = X.mean(axis=0, dtype=np.float64).astype(np.float32)
        head = [np.zeros(CLASSIFIER_FILTERS * HEIGHT * WIDTH // 4), np.zeros(())]
        with _device() as device:
            parameters = _tensors([*_convolutions((1, CLASSIFIER_FILTERS), random), *head], device)
            optimiser = _adam(parameters)

            def losses(rows: np.ndarray) -> Iterator[Tensor]:
                for part in _passes(rows, device):
                    targets, shares = _tensors([labels[part], weights[part] / weights[rows].sum()], device)
                    logits = _classify(parameters, _images(X[part] - self.mean_image_, device))
                    yield functional.binary_cross_entropy_with_logits(
                        logits, targets, shares, reduction="sum"
                    )

            self.validation_losses_: list[float] = []
            for epoch in range(self.max_epochs):
                for batch in np.array_split(random.permutation(training), -(-len(training) // _BATCH_IMAGES)):
                    optimiser.zero_grad()
                    for loss in losses(batch):
                        loss.backward()
                    optimiser.step()
                with torch.no_grad():
                    self.validation_losses_.append(float(sum(losses(validation))))
                since_best = epoch - int(np.argmin(self.validation_losses_))
                if not since_best:
                    self.weights_ = _arrays(parameters)
                if since_best >= self.patience:
                    break

    def _margins(self, X: np.ndarray) -> np.ndarray:
        with _device() as device, torch.no_grad():
            parameters = _tensors(self.weights_, device)
            logits = [
                _classify(parameters, _images(part - self.mean_image_, device)) for part in _passes(X, device)
            ]
            return torch.cat(logits).cpu().numpy().astype(np.float64)


class AutoencoderCode(TransformerMixin, BaseEstimator):
    """The 24 × 74 × 8 middle of an autoencoder of seven 3 × 3 convolutions, as flat rows.

    No layer knows where in the picture it is, so each of the `steps` learns from a few narrow strips of
    random images. `losses_` holds each step's binary cross-entropy.
    """

    def __init__(self, steps: int = 600, random_state: int = 0) -> None:
        self.steps = steps
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        images = _require_images(validate_data(self, X, dtype=np.float32)).reshape(-1, HEIGHT, WIDTH)
        strips = np.lib.stride_tricks.sliding_window_view(images, _STRIP_WIDTH, axis=2)
        random = np.random.default_rng(self.random_state)
        start = [*_convolutions(ENCODER_CHANNELS, random), *_convolutions(DECODER_CHANNELS, random)]
        with _device() as device:
            parameters = _tensors(start, device)
            optimiser = _adam(parameters)
            schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _LEARNING_RATE, self.steps)
            losses = []
            for _ in range(self.steps):
                rows, lefts = (random.integers(strips.shape[axis], size=_STRIPS) for axis in (0, 2))
                batch = _images(strips[rows, :, lefts], device)
                loss = functional.binary_cross_entropy_with_logits(_reconstruct(parameters, batch), batch)
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
                schedule.step()
                losses.append(loss.detach())
            self.weights_, self.losses_ = _arrays(parameters), torch.stack(losses).cpu().numpy()
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        return self._apply(X, reconstruct=False)

    def reconstruct(self, X: ArrayLike) -> np.ndarray:
        """The images as the decoder redraws them from their code."""
        return self._apply(X, reconstruct=True)

    def _apply(self, X: ArrayLike, *, reconstruct: bool) -> np.ndarray:
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=np.float32, reset=False)
        with _device() as device, torch.no_grad():
            parameters = _tensors(self.weights_, device)
            outputs = (
                _reconstruct(parameters, images).sigmoid()
                if reconstruct
                else _pooled(_encoder(parameters), images)
                for images in (_images(part, device) for part in _passes(rows, device))
            )
            return np.concatenate([_flat(output).cpu().numpy() for output in outputs])


def _pooled(parameters: Sequence[Tensor], x: Tensor) -> Tensor:
    """Convolution, ReLU and pooling for each pair of kernel and bias. Pooling first gives the same for less."""
    for kernel, bias in zip(parameters[::2], parameters[1::2], strict=True):
        x = functional.max_pool2d(functional.conv2d(x, kernel, bias, padding=1), 2).relu()
    return x


def _classify(parameters: Sequence[Tensor], images: Tensor) -> Tensor:
    *convolution, head, bias = parameters
    # Adam moves every weight alike, so unscaled, one step of 909,312 weights would shift the log odds by hundreds.
    return (_flat(_pooled(convolution, images)) * head).sum(dim=1) / len(head) ** 0.5 + bias


def _encoder(parameters: Sequence[Weights]) -> Sequence[Weights]:
    return parameters[: 2 * (len(ENCODER_CHANNELS) - 1)]


def _reconstruct(parameters: Sequence[Tensor], images: Tensor) -> Tensor:
    """Each pixel's log odds."""
    encoder = _encoder(parameters)
    *hidden, output = zip(parameters[len(encoder) :: 2], parameters[len(encoder) + 1 :: 2], strict=True)
    x = _pooled(encoder, images)
    for kernel, bias in hidden:
        x = functional.interpolate(functional.conv2d(x, kernel, bias, padding=1).relu(), scale_factor=2)
    return functional.conv2d(x, *output, padding=1)


def _convolutions(channels: Sequence[int], random: np.random.Generator) -> Iterator[np.ndarray]:
    """A kernel and a bias for each layer, drawn as Keras does: Glorot's uniform weights, and zeros."""
    for inputs, outputs in pairwise(channels):
        limit = np.sqrt(6 / (9 * (inputs + outputs)))
        yield random.uniform(-limit, limit, (outputs, inputs, 3, 3))
        yield np.zeros(outputs)


def _adam(parameters: Sequence[Tensor]) -> torch.optim.Adam:
    return torch.optim.Adam([tensor.requires_grad_() for tensor in parameters], _LEARNING_RATE, fused=True)


@contextmanager
def _device() -> Iterator[torch.device]:
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        # Convolutions on a GPU would otherwise round to 10 bits, and disagree with the ONNX graph.
        with torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False):
            yield torch.device("cuda" if torch.cuda.is_available() else "cpu")
    finally:
        torch.set_num_threads(threads)


def _passes(rows: np.ndarray, device: torch.device) -> list[np.ndarray]:
    """A CPU is fastest on one image at a time, whose activations stay in its cache."""
    size = 1 if device.type == "cpu" else _BATCH_IMAGES
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def _images(pixels: np.ndarray, device: torch.device) -> Tensor:
    """Shape (images, 1, height, width) with channels last in memory, where convolutions are fastest."""
    (tensor,) = _tensors([pixels], device)
    return tensor.view(len(pixels), HEIGHT, -1, 1).permute(0, 3, 1, 2)


def _flat(maps: Tensor) -> Tensor:
    return maps.permute(0, 2, 3, 1).flatten(1)


def _tensors(arrays: Sequence[np.ndarray], device: torch.device) -> list[Tensor]:
    return [torch.from_numpy(np.array(array, np.float32, order="C")).to(device) for array in arrays]


def _arrays(tensors: Sequence[Tensor]) -> list[np.ndarray]:
    return [tensor.detach().cpu().numpy().copy() for tensor in tensors]


def _require_images(X: np.ndarray) -> np.ndarray:
    if X.shape[1] != HEIGHT * WIDTH:
        raise ValueError(f"Each row must be an image of {HEIGHT} × {WIDTH} pixels, not {X.shape[1]} values.")
    return X


@emit.register
def _emit_classifier(estimator: ConvolutionalClassifier, graph: Graph, x: str) -> str:
    *convolution, head, bias = estimator.weights_
    centred = graph.add("Sub", x, estimator.mean_image_.astype(np.float64))
    pooled = _emit_pooled(convolution, graph, centred)
    return affine(graph, pooled, head[:, np.newaxis] / len(head) ** 0.5, bias)


@emit.register
def _emit_code(estimator: AutoencoderCode, graph: Graph, x: str) -> str:
    return _emit_pooled(_encoder(estimator.weights_), graph, x)


def _emit_pooled(weights: Sequence[np.ndarray], graph: Graph, x: str) -> str:
    """`_pooled` and `_flat`, in float32, since onnxruntime has no float64 convolution."""
    x = graph.add("Reshape", graph.cast(x, np.float32), np.array([-1, 1, HEIGHT, WIDTH], np.int64))
    for kernel, bias in zip(weights[::2], weights[1::2], strict=True):
        x = graph.add("Conv", x, kernel, bias, pads=[1] * 4)
        x = graph.add("Relu", graph.add("MaxPool", x, kernel_shape=[2, 2], strides=[2, 2]))
    return graph.cast(graph.add("Flatten", graph.add("Transpose", x, perm=[0, 2, 3, 1])), np.float64)
