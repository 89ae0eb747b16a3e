"""Where Spark cuts continuous features: near the quantiles of a sample of the rows."""

import numpy as np

from skspark.numerics import Matrix, entry_rows, row_pointers

# Spark's allowance, for each non-zero entry, before it takes missing weight for that of zeros.
_ROUNDING = 100 * np.finfo(np.float64).eps


def find_thresholds(
    sample: Matrix, weights: np.ndarray, expected_weight: float, n_bins: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each threshold's feature and value, in ascending order.

    Zeros are not counted: they get what the other values leave of the `expected_weight`.
    """
    width = sample.shape[1]
    features, values, totals, n_entries = _distinct_values(sample, weights)
    of_zero = expected_weight - np.bincount(features, totals, width)
    (with_zero,) = np.nonzero((of_zero > _ROUNDING * n_entries) & (n_entries > 0))
    places = (2 * features + (values > 0)).searchsorted(2 * with_zero + 1)
    features, values = np.insert(features, places, with_zero), np.insert(values, places, 0.0)
    totals = np.insert(totals, places, of_zero[with_zero])

    n_values = np.bincount(features, minlength=width)
    starts = row_pointers(n_values)
    is_cut = features[:-1] == features[1:]  # whether a threshold follows the value
    for feature in np.flatnonzero(n_values > n_bins):
        start, stop = starts[feature : feature + 2]
        is_cut[start:stop] = False
        is_cut[start + _quantile_cuts(totals[start:stop], expected_weight / n_bins)] = True
    (cuts,) = is_cut.nonzero()
    return features[cuts], (values[cuts] + values[cuts + 1]) / 2


def _distinct_values(sample: Matrix, weights: np.ndarray) -> tuple[np.ndarray, ...]:
    """The feature, value and total weight of each non-zero value, and each feature's entries."""
    n_rows, width = sample.shape
    if isinstance(sample, np.ndarray):
        columns = np.ascontiguousarray(sample.T)
        order = (columns.argsort(axis=1) + n_rows * np.arange(width)[:, np.newaxis]).ravel()
        features, values = np.arange(width).repeat(n_rows), columns.ravel()
        weights = np.tile(weights, width)
    else:
        features, values = sample.indices.astype(np.intp), sample.data
        order, weights = np.lexsort((values, features)), weights[entry_rows(sample)]
    order = order[values[order] != 0]
    features, values = features[order], values[order]
    is_new = np.ones(len(order), bool)
    is_new[1:] = (features[1:] != features[:-1]) | (values[1:] != values[:-1])
    groups = np.zeros(len(weights), np.intp)  # the weights are added in the order of the rows
    groups[order] = is_new.cumsum()
    totals = np.bincount(groups, weights, 1)[1:]
    return features[is_new], values[is_new], totals, np.bincount(features, minlength=width)


def _quantile_cuts(weights: np.ndarray, stride: float) -> np.ndarray:
    """The values whose running weights are nearest to the multiples of `stride`."""
    running = weights.cumsum()
    (rising,) = np.nonzero(running[1:] > running[:-1])
    if not len(rising):
        return rising
    below, above = running[rising], running[rising + 1]
    targets = np.full(int(min(running[-1] / stride + 1, len(rising))), stride).cumsum()
    nearest = np.maximum(below.searchsorted(targets, "right") - 1, 0)
    nearest += abs(below[nearest] - targets) >= abs(above[nearest] - targets)
    # A value serves one target only, so the targets within a heavy value take those after it.
    counted = np.arange(len(targets))
    chosen = np.maximum.accumulate(nearest - counted) + counted
    return rising[chosen[chosen < len(rising)]]
