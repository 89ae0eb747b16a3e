from typing import Any

import numpy as np
from scipy.special import logit

from skspark.base import MATRIX, VECTOR, cached, learned, param, real
from skspark.exceptions import InputError
from skspark.models.base import require_option, require_shape
from skspark.models.classifier import ProbabilisticClassifier, logistic, softmax, two_class_scores
from skspark.models.linear.base import LinearModel, is_stored_sparse, skip_zero_coefficients
from skspark.models.linear.logistic_training import COEFFICIENT_BOUNDS, INTERCEPT_BOUNDS, train
from skspark.models.training import TrainingRows
from skspark.table import VectorColumn


class LogisticRegression(LinearModel, ProbabilisticClassifier):
    """Logistic regression with Spark's objective and parameters.

    It minimises the weighted mean log-loss plus ``reg_param * (a * |b| + (1 - a) / 2 * b**2)``,
    where ``a`` is ``elastic_net_param``. The optimiser takes Spark's steps, so a fit that
    ``max_iter`` cuts short is Spark's too, and as in Spark it gives no warning.

    Parameters
    ----------
    features_col : str, default=None
        The vector column. By default, all of X.
    label_col : str, default=None
        The column of class indices 0, 1, 2, ..., in place of ``y``, which may hold any labels.
    weight_col : str, default=None
        The column of row weights, in place of ``sample_weight``.
    raw_prediction_col, probability_col, prediction_col : str, default=None
        The columns that `transform` appends, by default under Spark's names. An empty name omits
        one. If neither they nor the features are named, they are returned alone.
    reg_param : float, default=0.0
        The strength of the penalty.
    elastic_net_param : float, default=0.0
        The share of the penalty that is L1. The rest is L2.
    standardization : bool, default=True
        Whether ``b`` is a coefficient times its feature's standard deviation, or the coefficient.
    fit_intercept : bool, default=True
        Whether to fit intercepts, which are never penalised.
    family : {"auto", "binomial", "multinomial"}, default="auto"
        One margin, or one for each class. "auto" is binomial for up to two classes.
    threshold : float, default=0.5
        The probability above which a binomial model predicts the second class.
    thresholds : list of float, default=None
        One for each class, in place of ``threshold``: the largest probability / threshold wins.
    lower_bounds_on_coefficients, upper_bounds_on_coefficients : array-like, default=None
        Limits in the shape of ``coefficient_matrix_``. They rule out the L1 penalty.
    lower_bounds_on_intercepts, upper_bounds_on_intercepts : array-like, default=None
        Limits in the shape of ``intercept_vector_``.
    max_iter : int, default=100
        The most iterations to make.
    tol : float, default=1e-6
        Stop when the gradient is this small beside the objective, or when 20 iterations have
        gained only this share of the objective's first value.
    aggregation_depth, max_block_size_in_mb : int and float
        How Spark spreads the work. Kept for saving; they have no effect here.

    Attributes
    ----------
    coefficient_matrix_, coef_ : ndarray of shape (1 or n_classes, n_features)
        The weight of each feature in each margin. A constant feature has 0.
    intercept_vector_, intercept_ : ndarray of shape (1 or n_classes,)
        The intercept of each margin.
    coefficients_ : ndarray of shape (n_features,)
        The one row of a binomial model's ``coefficient_matrix_``.
    is_multinomial_ : bool
        Whether each class has its own margin.
    classes_ : ndarray
        The distinct labels in ``y``, or else Spark's class indices.
    num_classes_, num_features_ : int
        The number of classes, and the width of the vector.
    objective_history_ : ndarray of shape (n_iterations + 1,)
        The objective at the start and after each iteration. A model that Spark saved has none.
    n_iter_ : int
        The iterations that `fit` made, with any that found no step.

    Examples
    --------
    >>> from skspark.models import LogisticRegression
    >>> model = LogisticRegression(reg_param=0.1).fit([[0], [1], [2], [3]], list("nnyy"))
    >>> model.predict([[0.5], [4]])
    array(['n', 'y'], dtype='<U1')
    """

    elastic_net_param: float = param(0.0, real(0, 1))
    family: str = param("auto", str)
    threshold: float = param(0.5, real(0, 1))
    lower_bounds_on_coefficients: Any = param(None, MATRIX)
    upper_bounds_on_coefficients: Any = param(None, MATRIX)
    lower_bounds_on_intercepts: Any = param(None, VECTOR)
    upper_bounds_on_intercepts: Any = param(None, VECTOR)

    coefficient_matrix_: np.ndarray = learned()
    intercept_vector_: np.ndarray = learned()
    num_classes_: int = learned()
    is_multinomial_: bool = learned()

    @property
    def coef_(self) -> np.ndarray:
        return self.coefficient_matrix_

    @property
    def intercept_(self) -> np.ndarray:
        return self.intercept_vector_

    @property
    def coefficients_(self) -> np.ndarray:
        if self.is_multinomial_:
            raise AttributeError("A multinomial model has no single row. Use coefficient_matrix_.")
        return self.coefficient_matrix_[0]

    @property
    def num_features_(self) -> int:
        return self.coefficient_matrix_.shape[1]

    def _class_indices(self) -> np.ndarray:
        return np.arange(self.num_classes_ if self.is_multinomial_ else 2, dtype=np.float64)

    def decision_function(self, X: Any) -> np.ndarray:
        """Return the log-odds of the second of two classes, or else the margin of each class."""
        raw = self.predict_raw(X)
        if raw.shape[1] != 2:
            return raw
        return raw[:, 1] - raw[:, 0] if self.is_multinomial_ else raw[:, 1]

    # Scoring

    def _raw(self, features: VectorColumn) -> np.ndarray:
        margins = features.matrix @ self._transposed_coefficients
        if not np.isfinite(margins.sum()):
            self._refuse_not_finite(features)
            if is_stored_sparse(self.coefficient_matrix_):
                skip_zero_coefficients(margins, features, self.coefficient_matrix_)
        margins += self.intercept_vector_
        return margins if self.is_multinomial_ else two_class_scores(margins)

    @cached
    def _transposed_coefficients(self) -> np.ndarray:
        return np.ascontiguousarray(self.coefficient_matrix_.T)  # or SciPy copies it every call

    def _probability(self, raw: np.ndarray) -> np.ndarray:
        return softmax(raw) if self.is_multinomial_ else logistic(raw)

    def _choose(self, raw: np.ndarray) -> np.ndarray:
        if self.is_multinomial_:
            return super()._choose(raw)
        return (raw[:, 1] > logit(self.binary_threshold)).astype(np.intp)

    @property
    def binary_threshold(self) -> float:
        """``threshold``, or the one that two ``thresholds`` amount to."""
        if self.thresholds is None or len(self.thresholds) != 2:
            return self.threshold
        first, second = np.asarray(self.thresholds, np.float64)
        return float(1 / (1 + first / second)) if second else 0.0

    def _check_params(self) -> None:
        super()._check_params()
        require_option("family", self.family, ("auto", "binomial", "multinomial"))
        if self.threshold != 0.5 and abs(self.threshold - self.binary_threshold) >= 1e-5:
            raise InputError(
                f"threshold={self.threshold} contradicts thresholds={self.thresholds}. Set one."
            )
        given = {name for name in self.param_specs if getattr(self, name) is not None}
        if given.intersection(COEFFICIENT_BOUNDS + INTERCEPT_BOUNDS) and self.elastic_net_param:
            raise InputError("bounds allow only the L2 penalty. Set elastic_net_param=0.")
        if given.intersection(INTERCEPT_BOUNDS) and not self.fit_intercept:
            raise InputError("the intercepts are bounded but not fitted. Set fit_intercept=True.")

    def check_fitted(self) -> None:
        if self.num_classes_ < 1 or (self.num_classes_ > 2 and not self.is_multinomial_):
            raise InputError(
                f"num_classes_ is {self.num_classes_}, which does not go with is_multinomial_="
                f"{self.is_multinomial_}. Save the model again."
            )
        n_margins = self.num_classes_ if self.is_multinomial_ else 1
        require_shape("coefficient_matrix_", self.coefficient_matrix_, n_margins, None)
        require_shape("intercept_vector_", self.intercept_vector_, n_margins)
        super().check_fitted()

    def _train(self, rows: TrainingRows) -> None:
        family = self.family.lower()
        if family == "binomial" and rows.n_classes > 2:
            raise InputError(f"there are {rows.n_classes} classes. Use family='multinomial'.")
        is_multinomial = family == "multinomial" or rows.n_classes > 2
        solution, history = train(self, rows, self.elastic_net_param, is_multinomial)
        self.coefficient_matrix_ = solution[:, :-1].copy()
        self.intercept_vector_ = solution[:, -1].copy()
        self.num_classes_, self.is_multinomial_ = rows.n_classes, is_multinomial
        self._keep_history(history)
