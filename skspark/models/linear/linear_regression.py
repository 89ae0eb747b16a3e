import numpy as np

from skspark.base import learned, one_of, param, real
from skspark.models.base import Regressor
from skspark.models.linear.base import SingleMargin
from skspark.table import VectorColumn


class LinearRegression(SingleMargin, Regressor):
    """Apply a linear regression that Spark trained.

    Parameters
    ----------
    features_col, label_col : str, default=None
        The vector column, by default all of X, and the column that `score` prefers to ``y``.
    prediction_col : str, default=None
        The column to append, by default ``prediction``. An empty name omits it.
    weight_col, reg_param, elastic_net_param, fit_intercept, standardization : object
        What Spark minimised. Kept for saving; they change no prediction.
    loss, epsilon, solver, max_iter, tol, aggregation_depth, max_block_size_in_mb : object
        How Spark minimised it. Kept only for saving.

    Attributes
    ----------
    coefficients_, coef_ : ndarray of shape (n_features,)
        The weight of each feature.
    intercept_ : float
        The prediction for a vector of zeros.
    scale_ : float
        The scale of the errors under the Huber loss, and otherwise 1.
    num_features_ : int
        The width of the vector.

    Examples
    --------
    >>> import numpy as np
    >>> from skspark.models import LinearRegression
    >>> model = LinearRegression()  # skspark.load sets these
    >>> model.coefficients_, model.intercept_, model.scale_ = np.array([2.0, -1.0]), 0.5, 1.0
    >>> model.predict([[3, 1]])
    array([5.5])
    """

    elastic_net_param: float = param(0.0, real(0, 1))
    loss: str = param("squaredError", one_of("squaredError", "huber"))
    epsilon: float = param(1.35, real(1, closed="right"))
    solver: str = param("auto", one_of("auto", "normal", "l-bfgs"))

    scale_: float = learned()

    @property
    def coef_(self) -> np.ndarray:
        return self.coefficients_

    def _predict(self, features: VectorColumn) -> np.ndarray:
        return self._margins(features)
