"""The metrics of predicted numbers."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn import config_context
from sklearn.metrics import mean_absolute_error, mean_squared_error

from skspark.base import one_of, param
from skspark.evaluation.base import Evaluator, Weights
from skspark.table import ScalarColumn, Table


class RegressionEvaluator(Evaluator):
    """The errors of a regression, or the share of the variance that it explains.

    Parameters
    ----------
    metric_name : {"rmse", "mse", "mae", "r2", "var"}, default="rmse"
        The root mean squared error, its square, the mean absolute error, the coefficient of
        determination, or the mean squared distance of the predictions from the mean label.
        With weights, "r2" is not scikit-learn's: it changes when all of them are scaled.
    prediction_col, label_col : str, default="prediction" and "label"
        The predicted and the true numbers.
    weight_col : str, default=None
        The column of row weights.
    through_origin : bool, default=False
        Whether "r2" compares the model with predicting 0, and not with predicting the mean.

    Examples
    --------
    >>> import pandas as pd
    >>> from skspark.evaluation import RegressionEvaluator
    >>> frame = pd.DataFrame({"prediction": [2.5, 0.0, 2.0, 8.0], "label": [3, -0.5, 2, 7]})
    >>> RegressionEvaluator(metric_name="mae").evaluate(frame)
    0.5
    """

    metric_name: str = param("rmse", one_of("rmse", "mse", "mae", "r2", "var"))
    prediction_col: str = param("prediction", str)
    label_col: str = param("label", str)
    through_origin: bool = param(False, bool)

    _losses = ("rmse", "mse", "mae")

    def _input_names(self) -> list[str]:
        return [self.prediction_col]

    def _evaluate(self, table: Table, weights: Weights) -> float:
        label, prediction = table[self.label_col], table[self.prediction_col]
        errors = Errors(label.as_scalar(), prediction.as_scalar(), weights, self.through_origin)
        return getattr(errors, self.metric_name)()


@dataclass
class Errors:
    """How far predictions lie from the labels. The metrics have Spark's names."""

    label: ScalarColumn
    prediction: ScalarColumn
    weights: Weights
    through_origin: bool

    def mse(self) -> float:
        return self._from_sklearn(mean_squared_error)

    def rmse(self) -> float:
        return self.mse() ** 0.5

    def mae(self) -> float:
        return self._from_sklearn(mean_absolute_error)

    @np.errstate(all="ignore")
    def var(self) -> float:
        mean = np.average(self.label.numbers(), weights=self.weights)
        return self._checked(self._sum_of_squares(self.prediction.numbers() - mean) / self.total)

    @np.errstate(all="ignore")  # constant labels give NaN or infinity, as in Spark
    def r2(self) -> float:
        if self.through_origin:
            baseline = self._sum_of_squares(self.label.numbers())
        else:
            baseline = self._label_variance() * (self.total - 1)
        return float(1 - np.divide(self.mse() * self.total, baseline))

    def residuals(self) -> np.ndarray:
        return self.label.numbers() - self.prediction.numbers()

    @property
    def total(self) -> float:
        """The weight of all the rows."""
        return len(self.label) if self.weights is None else float(self.weights.sum())

    def _label_variance(self) -> float:
        """The unbiased estimate, where weights say how reliable a row is."""
        labels, weights = self.label.numbers(), self.weights
        # Measured from one of the labels, constant ones have a variance of exactly 0.
        deviations = labels - labels[0 if weights is None else weights.argmax()]
        deviations -= np.average(deviations, weights=weights)
        freedom = self.total - (1 if weights is None else weights @ weights / self.total)
        return self._sum_of_squares(deviations) / freedom if freedom > 0 else 0.0

    def _sum_of_squares(self, values: np.ndarray) -> float:
        return values @ (values if self.weights is None else values * self.weights)

    @np.errstate(all="ignore")
    def _from_sklearn(self, metric: Callable[..., float]) -> float:
        labels, predictions = self.label.numbers(), self.prediction.numbers()
        with config_context(assume_finite=True, skip_parameter_validation=True):
            return self._checked(metric(labels, predictions, sample_weight=self.weights))

    def _checked(self, metric: float) -> float:
        """Null, NaN and infinity all spoil a metric, so the rows are searched only then."""
        for column in () if np.isfinite(metric) else (self.label, self.prediction):
            spoilt = ~np.isfinite(column.numbers())
            column.refuse(spoilt, "which is not finite", "Fill or drop such rows first.")
        return float(metric)
