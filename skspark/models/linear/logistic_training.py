"""Training a LogisticRegression: where Spark starts, what bounds it, and how it tidies up."""

from functools import partial

import numpy as np

from skspark.exceptions import InputError
from skspark.models.linear.base import LinearModel, descend, without_descent
from skspark.models.linear.losses import binomial_loss, multinomial_loss
from skspark.models.linear.penalty import Penalty, penalised_sizes
from skspark.models.linear.scaled_rows import Sample, ScaledRows
from skspark.models.training import TrainingRows, as_signs
from skspark.numerics.optimisers import LBFGSB, Descent
from skspark.numerics.sparse import require_dense_size
from skspark.table import as_array

Bounds = tuple[np.ndarray, np.ndarray]
"""The lowest and the highest solution allowed."""

COEFFICIENT_BOUNDS = ("lower_bounds_on_coefficients", "upper_bounds_on_coefficients")
INTERCEPT_BOUNDS = ("lower_bounds_on_intercepts", "upper_bounds_on_intercepts")


def train(model: LinearModel, rows: TrainingRows, l1_share: float, is_multinomial: bool) -> Descent:
    """The solution has a row for each margin: the coefficients, and then the intercept."""
    n_margins, width = rows.n_classes if is_multinomial else 1, rows.features.width
    require_dense_size(n_margins, max(rows.features.data.shape))
    bounds = _bounds(model, n_margins, width)
    class_weights = np.bincount(rows.labels, rows.weights, max(n_margins, 2))
    if model.fit_intercept and bounds is None and np.count_nonzero(class_weights) == 1:
        # All rows are of one class, for which Spark gives an infinite intercept.
        solution = np.zeros((n_margins, width + 1))
        sign = 1 if is_multinomial or rows.n_classes == 2 else -1
        solution[class_weights.argmax() if is_multinomial else 0, -1] = sign * np.inf
        return without_descent(solution)

    # Centring moves the intercepts, so it needs them fitted and unbounded.
    is_free = bounds is None or all(np.isinf(side[:, -1]).all() for side in bounds)
    scaled = ScaledRows(
        Sample.of(rows if is_multinomial else rows._replace(labels=as_signs(rows.labels))),
        has_intercept=model.fit_intercept,
        is_centred=model.fit_intercept and is_free,
        n_margins=n_margins,
    )
    loss = partial(scaled.mean_loss, multinomial_loss if is_multinomial else binomial_loss)
    sizes = np.append(penalised_sizes(scaled.deviation, model.standardization), 0.0)
    penalty = Penalty.of(model.reg_param, l1_share, np.tile(sizes, n_margins))
    start = np.zeros(scaled.shape)
    if model.fit_intercept:
        start[:, -1] = _first_intercepts(class_weights, n_margins, is_multinomial)

    if bounds is None:
        x, history = descend(model, penalty.optimiser(loss), start)
    else:
        columns, factors = np.append(scaled.varying, -1), np.append(scaled.deviation, 1.0)
        lower, upper = (side[:, columns] * factors for side in bounds)
        optimiser = LBFGSB(penalty.with_l2(loss), lower.ravel(), upper.ravel())
        x, history = descend(model, optimiser, scaled.centred(start.clip(lower, upper)))
    solution = scaled.unscaled(x)
    if is_multinomial and bounds is None:  # a shift of all the margins changes no probability
        unpenalised = slice(-1, None) if model.reg_param else slice(None)
        solution[:, unpenalised] -= solution[:, unpenalised].mean(axis=0)
    return Descent(solution, history)


def _first_intercepts(weights: np.ndarray, n_margins: int, is_multinomial: bool) -> np.ndarray:
    """The best ones for coefficients of 0, or nearly so, since a class may have no weight."""
    if not is_multinomial:
        return np.log(weights[1] / weights[0])
    logs = np.log1p(weights[:n_margins])
    return logs - logs.cumsum()[-1] / n_margins  # in Spark's order: equal classes leave only noise


def _bounds(model: LinearModel, n_margins: int, width: int) -> Bounds | None:
    if all(getattr(model, name) is None for name in COEFFICIENT_BOUNDS + INTERCEPT_BOUNDS):
        return None

    def bound(name: str, shape: tuple[int, ...], default: float) -> np.ndarray:
        if (value := getattr(model, name)) is None:
            return np.full(shape, default)
        array = np.asarray(as_array(value), np.float64)
        if array.shape != shape:
            raise InputError(f"{name} has the shape {array.shape}. Give it the shape {shape}.")
        return array

    sides = []
    for matrix, vector, default in zip(COEFFICIENT_BOUNDS, INTERCEPT_BOUNDS, (-np.inf, np.inf)):
        coefficients = bound(matrix, (n_margins, width), default)
        sides.append(np.column_stack([coefficients, bound(vector, (n_margins,), default)]))
    lower, upper = sides
    if not (lower <= upper).all():
        raise InputError("a lower bound is NaN or above its upper bound. Put them in order.")
    return lower, upper
