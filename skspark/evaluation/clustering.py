"""The silhouette of a clustering, in time that is linear in the rows."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from skspark.base import one_of, param
from skspark.evaluation.base import Evaluator, Weights, read_numbers
from skspark.exceptions import InputError
from skspark.models.training import require_finite
from skspark.numerics import Matrix, csr, map_row_blocks, require_within
from skspark.table import Table, VectorColumn

MAX_DISTANCES = 20_000_000_000
"""Rows times clusters."""


class ClusteringEvaluator(Evaluator):
    """The mean silhouette: from -1 to 1, how much nearer rows are to their own cluster.

    A row's mean distance to the others of its cluster is compared with that to the rows of the
    nearest other cluster. A row that is alone in its cluster scores 0.

    Parameters
    ----------
    metric_name : {"silhouette"}, default="silhouette"
        There is only this one.
    features_col : str, default="features"
        The column of vectors or lists.
    prediction_col : str, default="prediction"
        Each row's cluster, as a number. There have to be at least two.
    weight_col : str, default=None
        The column of row weights.
    distance_measure : {"squaredEuclidean", "cosine"}, default="squaredEuclidean"
        The default is scikit-learn's ``"sqeuclidean"``, and not its ``"euclidean"``.

    Examples
    --------
    >>> import pandas as pd
    >>> from skspark.evaluation import ClusteringEvaluator
    >>> frame = pd.DataFrame({"features": [[0.0], [1.0], [4.0], [5.0]], "prediction": [0, 0, 1, 1]})
    >>> round(ClusteringEvaluator().evaluate(frame), 3)
    0.936
    """

    metric_name: str = param("silhouette", one_of("silhouette"))
    features_col: str = param("features", str)
    prediction_col: str = param("prediction", str)
    distance_measure: str = param("squaredEuclidean", one_of("squaredEuclidean", "cosine"))

    def _input_names(self) -> list[str]:
        return [self.features_col, self.prediction_col]

    def _evaluate(self, table: Table, weights: Weights) -> float:
        features = require_finite(table[self.features_col].as_vector().require_complete())
        prediction = table[self.prediction_col]
        clusters, distinct = pd.factorize(read_numbers(prediction, "cluster"))
        if len(distinct) < 2:
            raise InputError(
                f"{prediction.title} holds only the cluster {distinct[0]:g}, and a silhouette "
                "compares two. Pass rows of several clusters."
            )
        what, remedy = "distances from a row to a cluster", "Evaluate a sample of the rows."
        require_within(len(clusters) * len(distinct), MAX_DISTANCES, what, remedy)
        weights = np.ones(len(clusters)) if weights is None else weights
        scores = _silhouettes(features, clusters, weights, self.distance_measure == "cosine")
        return float(scores @ weights / weights.sum())


def _silhouettes(
    features: VectorColumn, clusters: np.ndarray, weights: np.ndarray, by_angle: bool
) -> np.ndarray:
    """Each row's silhouette.

    The mean squared distance from x to a cluster is ``|x|² + mean(|c|²) - 2 x·mean(c)``, so no
    two rows are ever compared. Between rows of length 1 it is twice the cosine distance.
    """
    matrix, sizes = features.matrix, np.bincount(clusters, weights)
    squares, scales = row_norms(matrix, squared=True), np.ones(len(clusters))
    if by_angle:
        features.refuse(squares == 0, "which has no direction to compare", "Drop such rows first.")
        squares, scales = scales, 1 / np.sqrt(squares)
    # A cluster that weighs nothing is nobody's neighbour.
    mean_squares = np.where(sizes > 0, np.bincount(clusters, weights * squares) / sizes, np.inf)
    shares = weights / np.where(sizes > 0, sizes, 1)[clusters]
    means = _sums_as_columns(matrix, clusters, shares * scales, len(sizes))

    def score(rows: slice) -> np.ndarray:
        # With a cluster in each row of it, the minimum runs along contiguous memory.
        distances = np.ascontiguousarray(safe_sparse_dot(matrix[rows], means, dense_output=True).T)
        distances *= -2 * scales[rows]
        distances += mean_squares[:, np.newaxis]
        own_cells = clusters[rows], np.arange(distances.shape[1])
        size, weight = sizes[clusters[rows]], weights[rows]
        own = (distances[own_cells] + squares[rows]) * size / (size - weight)
        distances[own_cells] = np.inf
        nearest = distances.min(axis=0) + squares[rows]
        scores = (nearest - own) / np.maximum(nearest, own)
        return np.where(np.isfinite(scores) & (size != weight), scores, 0.0)

    return np.concatenate(map_row_blocks(score, len(clusters), len(sizes)))


def _sums_as_columns(matrix: Matrix, clusters: np.ndarray, factors: np.ndarray, k: int) -> Matrix:
    """For each cluster, the sum of its rows times their ``factors``. Sparse rows stay sparse."""
    membership = csr(factors, clusters, np.arange(len(clusters) + 1), k)
    sums = matrix.T @ membership
    return sums.tocsr() if sparse.issparse(sums) else sums
