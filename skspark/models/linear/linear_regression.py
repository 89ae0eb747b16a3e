import numpy as np

from skspark.base import learned, one_of, param, real
from skspark.exceptions import InputError
from skspark.models.base import Regressor
from skspark.models.linear.base import SingleMargin, without_descent
from skspark.models.linear.normal_equations import MAX_FEATURES, solve_normal_equations
from skspark.models.linear.regression_training import minimise_huber_loss, minimise_squared_error
from skspark.models.linear.scaled_rows import Sample, mean_and_deviation
from skspark.models.training import TrainingRows
from skspark.numerics import require_within
from skspark.table import VectorColumn


class LinearRegression(SingleMargin, Regressor):
    """Linear regression with Spark's objectives, solvers and parameters.

    By default it minimises half the weighted mean squared error plus
    ``reg_param * (a * |b| + (1 - a) / (2 * s) * b**2)``, where ``a`` is ``elastic_net_param`` and
    ``s`` the standard deviation of the labels. The optimiser takes Spark's steps, so a fit that
    ``max_iter`` cuts short is Spark's too.

    Parameters
    ----------
    features_col : str, default=None
        The vector column. By default, all of X.
    label_col : str, default=None
        The column of labels, in place of ``y``.
    weight_col : str, default=None
        The column of row weights, in place of ``sample_weight``.
    prediction_col : str, default=None
        The column that `transform` appends, by default ``prediction``. An empty name omits it.
    reg_param : float, default=0.0
        The strength of the penalty.
    elastic_net_param : float, default=0.0
        The share of the penalty that is L1. The rest is L2.
    standardization : bool, default=True
        Whether ``b`` is a coefficient times its feature's standard deviation, or the coefficient.
    fit_intercept : bool, default=True
        Whether to fit an intercept, which is never penalised.
    loss : {"squaredError", "huber"}, default="squaredError"
        Huber's loss is squared for small errors and linear for large ones, so that outliers count
        for less. It allows only the L2 penalty, which is then not divided by ``s``.
    epsilon : float, default=1.35
        The error, in units of ``scale_``, at which Huber's loss turns linear. It is above 1.
    solver : {"auto", "normal", "l-bfgs"}, default="auto"
        "normal" reads the rows once, for the covariances of at most 4,096 features, and solves
        the equations directly unless there is an L1 penalty or the features are collinear.
        "l-bfgs" reads the rows in every iteration. "auto" is "normal" wherever that can be used.
    max_iter : int, default=100
        The most iterations to make.
    tol : float, default=1e-6
        Stop when the gradient is this small beside the objective, or when 20 iterations have
        gained only this share of the objective's first value.
    aggregation_depth, max_block_size_in_mb : int and float
        How Spark spreads the work. Kept for saving; they have no effect here.

    Attributes
    ----------
    coefficients_, coef_ : ndarray of shape (n_features,)
        The weight of each feature. A constant feature has 0.
    intercept_ : float
        The prediction for a vector of zeros.
    scale_ : float
        The scale of the errors under the Huber loss, and otherwise 1.
    num_features_ : int
        The width of the vector.
    objective_history_ : ndarray of shape (n_values,)
        The objective at the start and after each iteration, for standardised labels unless the
        loss is Huber's. A direct solution has one 0, and a model that Spark saved has none.
    n_iter_ : int
        The iterations that `fit` made, with any that found no step. As scikit-learn expects,
        solving the equations directly counts as one.
    unscaled_variances_ : ndarray of shape (n_values,)
        The variance of each coefficient, and then of any intercept, for errors of variance 1.
        Standard errors follow from it. It is empty unless the equations were solved directly.

    Examples
    --------
    >>> from skspark.models import LinearRegression
    >>> model = LinearRegression().fit([[0, 1], [1, 0], [2, 2], [3, 1]], [-0.5, 2.5, 2.5, 5.5])
    >>> model.coefficients_.round(6), round(model.intercept_, 6)
    (array([ 2., -1.]), 0.5)
    """

    elastic_net_param: float = param(0.0, real(0, 1))
    loss: str = param("squaredError", one_of("squaredError", "huber"))
    epsilon: float = param(1.35, real(1, closed="right"))
    solver: str = param("auto", one_of("auto", "normal", "l-bfgs"))

    scale_: float = learned()
    unscaled_variances_: np.ndarray = learned(required=False, in_spark=False)

    @property
    def coef_(self) -> np.ndarray:
        return self.coefficients_

    def _predict(self, features: VectorColumn) -> np.ndarray:
        return self._margins(features)

    def _train(self, rows: TrainingRows) -> None:
        is_normal = self._uses_normal_equations(rows.features.width)
        sample = Sample.of(rows)
        labels = sample.labels[:, np.newaxis]
        (mean,), (deviation,) = mean_and_deviation(labels, sample.weights, "a label")
        problem = (self, sample, self.elastic_net_param, mean, deviation)
        scale, variances = 1.0, np.empty(0)
        if deviation == 0 and (self.fit_intercept or mean == 0):
            descent = without_descent(np.append(np.zeros(rows.features.width), mean))
        elif deviation == 0 and self.reg_param:
            raise InputError(
                f"every label is {mean}, and the penalty is relative to their deviation. "
                "Set fit_intercept=True or reg_param=0."
            )
        elif self.loss == "huber":
            descent, scale = minimise_huber_loss(self, sample, self.epsilon)
        elif is_normal:
            descent, variances = solve_normal_equations(*problem)
        else:
            descent = minimise_squared_error(*problem)
        self._keep_solution(descent.x)
        self._keep_history(descent.history)
        self.scale_, self.unscaled_variances_ = scale, variances
        if len(variances):
            self.n_iter_ = 1

    def _uses_normal_equations(self, width: int) -> bool:
        """Which solver it is to be. Settings that it cannot work with are refused."""
        if self.loss == "huber":
            if self.solver == "normal":
                raise InputError("solver='normal' cannot minimise Huber's loss. Use 'auto'.")
            if self.elastic_net_param:
                raise InputError("loss='huber' allows no L1 penalty. Set elastic_net_param=0.")
            return False
        if self.solver == "l-bfgs" or (self.solver == "auto" and width > MAX_FEATURES):
            return False
        require_within(width, MAX_FEATURES, "features for solver='normal'", "Use 'auto'.")
        if self.max_iter == 0:
            raise InputError("max_iter is 0, which only solver='l-bfgs' allows. Raise it.")
        return True
