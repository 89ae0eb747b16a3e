"""Gradient boosting: each tree is fitted to the slope of the loss of those before it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

import numpy as np

from skspark.jvm.random import as_long
from skspark.models.training import TrainingRows
from skspark.models.trees.training.criterion import Criterion
from skspark.models.trees.training.grower import Grower, sample_counts
from skspark.models.trees.training.settings import Settings
from skspark.models.trees.tree import Tree
from skspark.models.trees.walker import Walker
from skspark.numerics import Matrix


class Loss(NamedTuple):
    """Two functions of the labels and the scores: the error, and the way down from it."""

    error: Callable[[np.ndarray, np.ndarray], np.ndarray]
    descent: Callable[[np.ndarray, np.ndarray], np.ndarray]


LOSSES = {
    "squared": Loss(lambda y, score: np.square(y - score), lambda y, score: 2 * (y - score)),
    "absolute": Loss(lambda y, score: abs(y - score), lambda y, score: 1.0 - 2 * (y < score)),
    "logistic": Loss(
        lambda y, score: 2 * np.logaddexp(0, -2 * y * score),
        lambda y, score: 4 * y / (1 + np.exp(2 * y * score)),
    ),
}


class BoostingSettings(Settings, Protocol):
    max_iter: int
    step_size: float
    subsampling_rate: float
    validation_tol: float


def boost(
    settings: BoostingSettings, rows: TrainingRows, loss: Loss, n_features: int, seed: int
) -> Iterator[tuple[Tree, float]]:
    """Each tree with its weight, up to ``max_iter`` of them."""
    grower, scores = Grower(settings, rows, seed), np.zeros(len(rows.labels))
    for position in range(settings.max_iter):
        targets = loss.descent(rows.labels, scores) if position else rows.labels
        criterion = Criterion("variance", targets, 0, rows.weights)
        own_seed = as_long(seed + position)
        counts = sample_counts(1, len(scores), settings.subsampling_rate, False, own_seed)
        (batch,) = grower.grow(criterion, counts, n_features, own_seed, lambda levels: None)
        (tree,), weight = batch.trees(prune=True), settings.step_size if position else 1.0
        yield tree, weight
        known = batch.predictions()
        scores += weight * (_predict(tree, rows.features.matrix) if known is None else known)


class RunningError:
    """The weighted mean error on some rows, as trees are added."""

    def __init__(self, rows: TrainingRows, loss: Loss) -> None:
        self._rows, self._loss, self._scores = rows, loss, np.zeros(len(rows.labels))

    def add(self, tree: Tree, weight: float) -> float:
        self._scores += weight * _predict(tree, self._rows.features.matrix)
        errors = self._loss.error(self._rows.labels, self._scores)
        weights = self._rows.weights  # added in order: the last bit can decide when to stop
        return float((errors * weights).cumsum()[-1] / weights.cumsum()[-1])


def while_improving(
    trees: Iterator[tuple[Tree, float]], validation: RunningError, tolerance: float
) -> Iterator[tuple[Tree, float]]:
    """The trees until one lowers the error by too little, and then only up to the best."""
    yield (first := next(trees))
    best, pending = validation.add(*first), []
    for weighted_tree in trees:
        error = validation.add(*weighted_tree)
        if best - error < tolerance * max(error, 0.01):
            return
        pending.append(weighted_tree)
        if error < best:
            yield from pending
            best, pending = error, []
    yield from pending


def _predict(tree: Tree, matrix: Matrix) -> np.ndarray:
    walker = Walker([tree])
    return walker.collect(matrix, walker.arrange([tree.prediction]))[:, 0]
