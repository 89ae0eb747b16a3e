"""Lloyd's algorithm: each row joins its nearest centre, which moves to the mean of its rows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from skspark.models.clustering.centres import Centres
from skspark.models.clustering.points import Points
from skspark.numerics import Matrix
from skspark.numerics.group_sums import group_sums


class Clustering(NamedTuple):
    centres: np.ndarray
    cost: float
    """That of the centres before their last move, which is what Spark reports."""
    n_iter: int


def lloyd(
    points: Points,
    weights: np.ndarray,
    centres: Centres,
    max_iter: int,
    tol: float,
    advance: Callable[[int], None],
) -> Clustering:
    """Iterate until no centre moves further than ``tol``. One without rows stays where it is."""
    if not max_iter:
        return Clustering(centres.vectors, 0.0, 0)
    pull, n_iter, is_moving = centres.pull(points, weights), 0, True
    while is_moving and n_iter < max_iter:
        earlier, clusters = centres, centres.nearest(points)
        filled, means = cluster_means(points.matrix, clusters, len(centres), weights, pull)
        centres = earlier.moved(filled, means)
        is_moving = bool((centres.shifts(earlier)[filled] > tol).any())
        n_iter += 1
        advance(1)
    return Clustering(centres.vectors, float((earlier.costs(points) * weights).sum()), n_iter)


def cluster_means(
    matrix: Matrix, clusters: np.ndarray, k: int, weights: np.ndarray, pull: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A mask of the clusters that have any weight, and their sums of ``pull`` times row over it."""
    totals = np.bincount(clusters, weights, k)
    filled = totals > 0
    sums = group_sums(matrix, clusters, k, pull)[filled]
    return filled, sums * (1 / totals[filled, np.newaxis])  # a quotient would not round as Spark's
