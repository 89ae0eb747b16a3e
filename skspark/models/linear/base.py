"""The parameters and the fitted state that linear models share."""

import numpy as np
from scipy import sparse

from skspark.base import integer, learned, param, real
from skspark.models.base import SupervisedPredictor, require_shape
from skspark.numerics import to_dense
from skspark.numerics.optimisers import LBFGS, Descent
from skspark.table import VectorColumn


class LinearModel(SupervisedPredictor):
    """A model that an optimiser fitted under a penalty."""

    reg_param: float = param(0.0, real(0))
    fit_intercept: bool = param(True, bool)
    standardization: bool = param(True, bool)
    max_iter: int = param(100, integer(0))
    tol: float = param(1e-6, real(0))
    aggregation_depth: int = param(2, integer(2))
    max_block_size_in_mb: float = param(0.0, real(0))

    objective_history_: np.ndarray = learned(required=False, in_spark=False)
    n_iter_: int = learned(required=False, in_spark=False)

    def _keep_history(self, history: np.ndarray) -> None:
        self.objective_history_, self.n_iter_ = history, len(history) - 1


def descend(model: LinearModel, optimiser: LBFGS, start: np.ndarray) -> Descent:
    """Run an optimiser within the model's limits."""
    return optimiser.minimise(start.ravel(), model.max_iter, model.tol, type(model).__name__)


def without_descent(solution: np.ndarray) -> Descent:
    """A solution that was found directly. Spark gives it a history of one 0."""
    return Descent(solution, np.zeros(1))


class SingleMargin(LinearModel):
    """A linear model with one vector of coefficients."""

    coefficients_: np.ndarray = learned()
    intercept_: float = learned()

    @property
    def num_features_(self) -> int:
        return len(self.coefficients_)

    def _margins(self, features: VectorColumn) -> np.ndarray:
        margins = features.matrix @ self.coefficients_
        if not np.isfinite(margins.sum()):
            self._refuse_not_finite(features)
            if is_stored_sparse(self.coefficients_):
                rows = self.coefficients_[np.newaxis]
                skip_zero_coefficients(margins[:, np.newaxis], features, rows)
        return margins + self.intercept_

    def _keep_solution(self, solution: np.ndarray) -> None:
        """Take the coefficients and then the intercept."""
        self.coefficients_, self.intercept_ = solution[:-1].copy(), float(solution[-1])

    def check_fitted(self) -> None:
        require_shape("coefficients_", self.coefficients_, None)


def is_stored_sparse(coefficients: np.ndarray) -> bool:
    """Whether Spark keeps a vector or a matrix of them sparse: where that takes fewer bytes."""
    values = 12 * int(np.count_nonzero(coefficients))
    if coefficients.ndim == 1:
        return values + 16 < 8 * coefficients.size
    return values + 4 * (min(coefficients.shape) + 1) + 24 <= 8 * coefficients.size


def skip_zero_coefficients(margins: np.ndarray, features: VectorColumn, rows: np.ndarray) -> None:
    """Mend margins for sparse ``rows`` of coefficients, whose zeros meet no NaN or infinity."""
    (spoilt,) = np.isnan(margins).any(axis=1).nonzero()
    margins[spoilt] = to_dense(features.matrix[spoilt] @ sparse.csr_matrix(rows).T)
