"""Least squares from the covariances alone: Spark's solver "normal"."""

from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import dsymv, dsyr
from scipy.linalg.lapack import dpotrf, dpotri, dpotrs

from skspark.models.linear.base import LinearModel, descend, without_descent
from skspark.models.linear.covariances import covariances
from skspark.models.linear.penalty import Penalty, penalised_sizes, reciprocal_or_zero
from skspark.models.linear.scaled_rows import Sample
from skspark.numerics.optimisers import Descent

MAX_FEATURES = 4096

# Where features are collinear, rounding decides whether Cholesky's method fails or returns
# arbitrary coefficients. From this condition number on, it is taken to have failed.
_SINGULAR = 1e13


class SquaredError:
    """Half the mean squared error: ``x @ gram @ x / 2 - cross @ x + mean_square / 2``."""

    def __init__(self, gram: np.ndarray, cross: np.ndarray, mean_square: float) -> None:
        self._gram, self._cross = gram, cross
        self._latest = np.zeros(len(cross)), mean_square / 2, -cross

    def __call__(self, x: np.ndarray) -> tuple[float, np.ndarray]:
        # Near a perfect fit the three terms cancel to noise, which would then steer the line
        # search. The change since the latest call is exact for a parabola, and keeps its digits.
        gradient = dsymv(1.0, self._gram, x) - self._cross
        last_x, last_value, last_gradient = self._latest
        value = last_value + (x - last_x) @ (gradient + last_gradient) / 2
        self._latest = x, value, gradient
        return value, gradient


def solve_normal_equations(
    model: LinearModel, sample: Sample, l1_share: float, label_mean: float, label_deviation: float
) -> tuple[Descent, np.ndarray]:
    """The coefficients and then the intercept, and their unscaled variances if there are any."""
    total_weight = sample.weights.sum()
    shares = sample.weights / total_weight
    # This solver standardises by the deviations of a population, not those of a sample.
    to_population = np.sqrt(max(1 - shares @ shares, 0.0))
    deviation = sample.deviation * to_population
    label_scale = label_deviation * to_population or abs(label_mean)
    factors = reciprocal_or_zero(deviation)
    mean = sample.mean * factors

    errors = (sample.labels - label_mean) / label_scale
    gram, cross = covariances(sample.matrix, sample.mean, shares, errors)
    gram *= factors
    gram *= factors[:, np.newaxis]
    np.fill_diagonal(gram, deviation > 0)
    cross, mean_square = cross * factors, float(label_deviation > 0)
    if not model.fit_intercept:  # nothing takes up the means, so the moments are those about 0
        offset = label_mean / label_scale
        gram = dsyr(1.0, mean, a=gram, overwrite_a=True)
        cross, mean_square = cross + offset * mean, mean_square + offset**2

    sizes = penalised_sizes(deviation, model.standardization)
    penalty = Penalty.of(model.reg_param / label_scale, l1_share, sizes)
    direct = _by_cholesky(gram, cross, penalty.l2, mean) if penalty.l1 is None else None
    if direct is None:
        optimiser = penalty.optimiser(SquaredError(gram, cross, mean_square))
        x, history = descend(model, optimiser, np.zeros(len(mean)))
        variances = np.empty(0)
    else:
        (x, history), variances = without_descent(direct.x), direct.variances / deviation**2
        if model.fit_intercept:
            variances = np.append(variances, 1 + direct.variance_at_mean)
    coefficients = x * factors * label_scale
    intercept = label_mean - coefficients @ sample.mean if model.fit_intercept else 0.0
    return Descent(np.append(coefficients, intercept), history), variances / total_weight


class _DirectSolution(NamedTuple):
    x: np.ndarray
    variances: np.ndarray
    """The diagonal of the inverse of the penalised Gram matrix."""
    variance_at_mean: float
    """``mean @ inverse @ mean``, which the intercept inherits from the coefficients."""


def _by_cholesky(
    gram: np.ndarray, cross: np.ndarray, l2: np.ndarray, mean: np.ndarray
) -> _DirectSolution | None:
    """The minimum of `SquaredError` plus the L2 penalty, or None if there is more than one."""
    diagonal = gram.diagonal().copy()
    # A wide matrix is large, so the work is done in its lower triangle, which is spare.
    for column in range(len(gram)):
        gram[column:, column] = gram[column, column:]
    np.fill_diagonal(gram, diagonal + l2)
    _, failure = dpotrf(gram, lower=True, clean=False, overwrite_a=True)
    solution = None
    if not failure:
        x, towards_mean = dpotrs(gram, np.column_stack([cross, mean]), lower=True)[0].T
        variances = dpotri(gram, lower=True, overwrite_c=True)[0].diagonal().copy()
        if variances @ (diagonal + l2) < _SINGULAR:
            solution = _DirectSolution(x, variances, mean @ towards_mean)
    np.fill_diagonal(gram, diagonal)
    return solution
