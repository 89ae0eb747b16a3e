"""The summary of a clustering."""

from typing import Any

import numpy as np

from skspark.ml.summaries.base import WithFeatures

__all__ = ["KMeansSummary"]


class KMeansSummary(WithFeatures):
    """How k-means was trained, and where its training rows went."""

    @property
    def k(self) -> int:
        """How many clusters were asked for."""
        return self._model.k

    @property
    def numIter(self) -> int:
        """How many iterations the training made."""
        return int(self._model.n_iter_)

    @property
    def trainingCost(self) -> float:
        """The weighted sum of the rows' distances to their centres, before those last moved.

        A Euclidean distance counts squared.
        """
        return float(self._model.training_cost_)

    @property
    def cluster(self) -> Any:
        """A frame of just the prediction column."""
        return self._beside_rows(self._table[self.predictionCol])

    @property
    def clusterSizes(self) -> list[int]:
        """How many rows each of the `k` clusters has, whatever they weigh."""
        clusters = self._table[self.predictionCol].as_scalar().in_own_dtype()
        return np.bincount(clusters, minlength=self.k).tolist()
