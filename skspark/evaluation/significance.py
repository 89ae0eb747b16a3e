"""What the residuals of a least-squares fit say about its coefficients."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from skspark.evaluation.regression import Errors
from skspark.exceptions import InputError


@dataclass
class LeastSquares:
    """A linear fit.

    The ``unscaled_variances`` that methods take are the diagonal of the inverse of ``X.T @ W @ X``.
    """

    errors: Errors
    estimates: np.ndarray
    """The coefficients and then the intercept, if one was fitted."""

    @property
    def n_rows(self) -> int:
        """Those that weigh anything."""
        weights = self.errors.weights
        return len(self.errors.label) if weights is None else int(np.count_nonzero(weights))

    @property
    def degrees_of_freedom(self) -> int:
        return self.n_rows - len(self.estimates)

    @np.errstate(all="ignore")
    def adjusted_r2(self) -> float:
        of_baseline = self.n_rows if self.errors.through_origin else self.n_rows - 1
        return float(1 - np.divide((1 - self.errors.r2()) * of_baseline, self.degrees_of_freedom))

    def residual_range(self) -> list[float]:
        weights = self.errors.weights
        scaled = self.errors.residuals() * (1 if weights is None else np.sqrt(weights))
        return [float(scaled.min()), float(scaled.max())]

    @np.errstate(all="ignore")
    def standard_errors(self, unscaled_variances: np.ndarray) -> np.ndarray:
        noise = np.divide(self.errors.mse() * self.errors.total, self.degrees_of_freedom)
        return np.sqrt(unscaled_variances * noise)

    @np.errstate(all="ignore")
    def t_values(self, unscaled_variances: np.ndarray) -> np.ndarray:
        return self.estimates / self.standard_errors(unscaled_variances)

    def p_values(self, unscaled_variances: np.ndarray) -> np.ndarray:
        if self.degrees_of_freedom < 1:
            raise InputError(
                f"{self.n_rows} rows give no p values for {len(self.estimates)} estimates. "
                "Fit on more rows, or on fewer features."
            )
        # As in Spark, the subtraction turns a p value below 1e-16 into 0.
        below = stdtr(self.degrees_of_freedom, np.abs(self.t_values(unscaled_variances)))
        return 2 * (1 - below)
