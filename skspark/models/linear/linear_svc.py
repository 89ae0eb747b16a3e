from typing import Any

import numpy as np

from skspark.base import param, real
from skspark.models.classifier import Classifier, two_class_scores
from skspark.models.linear.base import SingleMargin
from skspark.table import VectorColumn


class LinearSVC(SingleMargin, Classifier):
    """Apply a linear support vector classifier that Spark trained.

    Parameters
    ----------
    features_col, label_col : str, default=None
        The vector column, by default all of X, and the column that `score` prefers to ``y``.
    raw_prediction_col, prediction_col : str, default=None
        The columns to append, by default under Spark's names. An empty name omits one.
    threshold : float, default=0.0
        The margin above which a row is of class 1.
    weight_col, reg_param, fit_intercept, standardization : object
        What Spark minimised. Kept for saving; they change no prediction.
    max_iter, tol, aggregation_depth, max_block_size_in_mb : object
        How Spark minimised it. Kept only for saving.

    Attributes
    ----------
    coefficients_ : ndarray of shape (n_features,)
        The weight of each feature.
    coef_ : ndarray of shape (1, n_features)
        The same in scikit-learn's shape.
    intercept_ : float
        The margin of a vector of zeros.
    classes_ : ndarray
        0.0 and 1.0.
    num_classes_, num_features_ : int
        2, and the width of the vector.

    Examples
    --------
    >>> import numpy as np
    >>> from skspark.models import LinearSVC
    >>> model = LinearSVC()  # skspark.load sets these
    >>> model.coefficients_, model.intercept_ = np.array([2.0, -1.0]), 0.5
    >>> model.predict([[3, 1], [0, 1]])
    array([1., 0.])
    """

    threshold: float = param(0.0, real(-np.inf))

    @property
    def coef_(self) -> np.ndarray:
        return self.coefficients_[np.newaxis]

    @property
    def num_classes_(self) -> int:
        return 2

    def decision_function(self, X: Any) -> np.ndarray:
        """Return the margin of each row of X in favour of class 1."""
        return self.predict_raw(X)[:, 1]

    def _raw(self, features: VectorColumn) -> np.ndarray:
        return two_class_scores(self._margins(features)[:, np.newaxis])

    def _choose(self, raw: np.ndarray) -> np.ndarray:
        return (raw[:, 1] > self.threshold).astype(np.intp)
