"""Ozkanca's network: 64 rectified units and a sigmoid, trained with Adam."""

import numpy as np
from sklearn import config_context
from sklearn.neural_network import MLPClassifier

from phonate.core.statistics import person_folds, person_weights
from phonate.methods.fitting.base import BinaryClassifier

_VALIDATION_FOLDS = 10  # a tenth of the people choose the checkpoint


class OversampledMLP(BinaryClassifier):
    """Holds out a tenth of the people, then repeats the rarer class to parity, and keeps the best epoch."""

    def __init__(
        self, units: int = 64, max_epochs: int = 200, patience: int = 10, random_state: int = 0
    ) -> None:
        self.units = units
        self.max_epochs = max_epochs
        self.patience = patience
        self.random_state = random_state

    def _fit(self, X: np.ndarray, labels: np.ndarray, people: np.ndarray) -> None:
        random = np.random.default_rng(self.random_state)
        training, validation = validation_split(labels, people, random)
        rows = oversampled(training, labels, random)
        values, weights = X.astype(np.float64, copy=False), person_weights(people)
        network = MLPClassifier(
            (self.units,),
            alpha=0,
            batch_size=min(32, len(rows)),
            random_state=np.random.RandomState(self.random_state),
        )
        best_loss, best_epoch, best_layers = np.inf, 0, []
        for epoch in range(self.max_epochs):
            with config_context(assume_finite=True, skip_parameter_validation=True):
                network.partial_fit(values[rows], labels[rows], sample_weight=weights[rows], classes=[0, 1])
            self.layers_ = [
                (w.copy(), b.copy()) for w, b in zip(network.coefs_, network.intercepts_, strict=True)
            ]
            losses = np.logaddexp(0, (1 - 2 * labels[validation]) * self._margins(values[validation]))
            loss = np.average(losses, weights=weights[validation])
            if loss < best_loss:
                best_loss, best_epoch, best_layers = loss, epoch, self.layers_
            elif epoch - best_epoch >= self.patience:
                break
        self.layers_ = best_layers

    def _margins(self, X: np.ndarray) -> np.ndarray:
        (hidden, hidden_bias), (output, output_bias) = self.layers_
        return (np.maximum(X @ hidden + hidden_bias, 0) @ output + output_bias)[:, 0]


def validation_split(
    labels: np.ndarray, people: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The rows to train on, and those of a tenth of the people (more in a small cohort, to have both classes)."""
    rarer = min(len(np.unique(people[labels == label])) for label in (0, 1))
    held = person_folds(labels, people, int(np.clip(rarer, 2, _VALIDATION_FOLDS)), random) == 0
    return np.flatnonzero(~held), np.flatnonzero(held)


def oversampled(rows: np.ndarray, labels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """`rows`, with those of the rarer class repeated until the classes are level."""
    rarer, commoner = sorted((rows[labels[rows] == label] for label in (0, 1)), key=len)
    return np.concatenate(
        [commoner, np.resize(random.permutation(rarer), len(commoner) if len(rarer) else 0)]
    )
