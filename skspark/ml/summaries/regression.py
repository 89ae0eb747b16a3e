"""The summaries of a linear regression."""

from functools import cached_property
from typing import Any

import numpy as np

from skspark.evaluation.base import read_weights
from skspark.evaluation.regression import Errors
from skspark.evaluation.significance import LeastSquares
from skspark.exceptions import InputError
from skspark.ml.summaries.base import TrainingSummary, WithFeatures, WithLabel
from skspark.table import ScalarColumn

__all__ = ["LinearRegressionSummary", "LinearRegressionTrainingSummary"]


class LinearRegressionSummary(WithLabel, WithFeatures):
    """How a linear regression does on some rows."""

    @cached_property
    def _errors(self) -> Errors:
        table, model = self._table, self._model
        label, prediction = table[self.labelCol].as_scalar(), table[self.predictionCol].as_scalar()
        weights = read_weights(table, model.weight_col)
        return Errors(label, prediction, weights, through_origin=not model.fit_intercept)

    @cached_property
    def _fit(self) -> LeastSquares:
        model = self._model
        intercept = [model.intercept_] if model.fit_intercept else []
        return LeastSquares(self._errors, np.append(model.coefficients_, intercept))

    def _unscaled_variances(self) -> np.ndarray:
        raise InputError(
            "LinearRegression: only the summary of a fit by the normal equations has standard "
            "errors, t values and p values. Read model.summary after a fit with solver='normal', "
            "no L1 penalty, and no constant or duplicate feature."
        )

    @property
    def explainedVariance(self) -> float:
        """The mean squared distance of the predictions from the mean label."""
        return self._errors.var()

    @property
    def meanAbsoluteError(self) -> float:
        """The mean size of the residuals."""
        return self._errors.mae()

    @property
    def meanSquaredError(self) -> float:
        """The mean square of the residuals."""
        return self._errors.mse()

    @property
    def rootMeanSquaredError(self) -> float:
        """The root of `meanSquaredError`."""
        return self._errors.rmse()

    @property
    def r2(self) -> float:
        """The coefficient of determination: against predicting 0 if there is no intercept."""
        return self._errors.r2()

    @property
    def r2adj(self) -> float:
        """`r2`, lowered for the number of coefficients."""
        return self._fit.adjusted_r2()

    @property
    def residuals(self) -> Any:
        """A frame of ``residuals``: each label minus its prediction."""
        return self._beside_rows(ScalarColumn("residuals", self._errors.residuals()))

    @property
    def devianceResiduals(self) -> list[float]:
        """The least and the greatest residual, each times the root of its weight."""
        return self._fit.residual_range()

    @property
    def numInstances(self) -> int:
        """How many rows weigh anything."""
        return self._fit.n_rows

    @property
    def degreesOfFreedom(self) -> int:
        """`numInstances`, less the coefficients and the intercept."""
        return self._fit.degrees_of_freedom

    @property
    def coefficientStandardErrors(self) -> list[float]:
        """That of each coefficient and, last, of the intercept. It needs the normal solver."""
        return self._fit.standard_errors(self._unscaled_variances()).tolist()

    @property
    def tValues(self) -> list[float]:
        """Each coefficient and, last, the intercept, divided by its standard error."""
        return self._fit.t_values(self._unscaled_variances()).tolist()

    @property
    def pValues(self) -> list[float]:
        """The two-sided p value of each of `tValues`."""
        return self._fit.p_values(self._unscaled_variances()).tolist()


class LinearRegressionTrainingSummary(LinearRegressionSummary, TrainingSummary):
    """How a linear regression was trained, and how it does on its training rows."""

    def _unscaled_variances(self) -> np.ndarray:
        variances = self._model.unscaled_variances_
        return np.asarray(variances) if len(variances) else super()._unscaled_variances()
