"""Training a LinearRegression by passes over the rows, under either of its losses."""

from functools import partial

import numpy as np

from skspark.models.linear.base import LinearModel, descend
from skspark.models.linear.losses import huber_loss, squared_loss
from skspark.models.linear.penalty import Penalty, penalised_sizes
from skspark.models.linear.scaled_rows import Sample, ScaledRows
from skspark.numerics.optimisers import LBFGSB, Descent


def minimise_squared_error(
    model: LinearModel, sample: Sample, l1_share: float, label_mean: float, label_deviation: float
) -> Descent:
    """The coefficients and then the intercept."""
    # With labels and features centred the best intercept is 0, so the optimiser needs none.
    offset = label_mean if model.fit_intercept else 0.0
    label_scale = label_deviation or abs(label_mean)
    sample = sample._replace(labels=(sample.labels - offset) / label_scale)
    scaled = ScaledRows(sample, has_intercept=False, is_centred=model.fit_intercept)
    sizes = np.append(penalised_sizes(scaled.deviation, model.standardization), 0.0)
    penalty = Penalty.of(model.reg_param / label_scale, l1_share, sizes)
    optimiser = penalty.optimiser(partial(scaled.mean_loss, squared_loss))
    x, history = descend(model, optimiser, np.zeros(scaled.shape))
    solution = scaled.unscaled(x)[0] * label_scale
    solution[-1] += offset
    return Descent(solution, history)


def minimise_huber_loss(
    model: LinearModel, sample: Sample, epsilon: float
) -> tuple[Descent, float]:
    """The coefficients and then the intercept, and the scale of the errors."""
    scaled = ScaledRows(sample, has_intercept=model.fit_intercept, is_centred=model.fit_intercept)
    n_linear = scaled.shape[1]

    # The optimiser's vector is the solution, one entry for all constant features, and the scale.
    def loss(x: np.ndarray) -> tuple[float, np.ndarray]:
        row_loss = partial(huber_loss, scale=x[-1], epsilon=epsilon)
        (value, by_scale), gradient = scaled.mean_loss(row_loss, x[:n_linear])
        return value, np.append(gradient, [0.0, by_scale])

    # Spark starts everything at 1, even the coefficients of constant features. They change no
    # margin, but shrinking their penalty bends the path, just as one entry of their length does.
    constant_length = np.sqrt(scaled.width - len(scaled.varying))
    solution = np.append(np.ones(n_linear - 1), model.fit_intercept)[np.newaxis]
    start = np.append(scaled.centred(solution), [constant_length, 1.0])
    sizes = penalised_sizes(scaled.deviation, model.standardization)
    penalty = Penalty.of(model.reg_param, 0.0, np.append(sizes, [0, model.standardization, 0]))

    upper = np.full(len(start), np.inf)
    lower = np.append(-upper[:-1], np.finfo(np.float64).smallest_subnormal)
    x, history = descend(model, LBFGSB(penalty.with_l2(loss), lower, upper), start)
    return Descent(scaled.unscaled(x[:n_linear])[0], history), float(x[-1])
