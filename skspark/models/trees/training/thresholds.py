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
    features = np.arange(width).repeat(n_rows) if isinstance(sample, np.ndarray) else sample.indices
    if not isinstance(sample, np.ndarray):
        order, weights = np.lexsort((sample.data, features)), weights[entry_rows(sample)]
        features, values = features[order].astype(np.intp), sample.data[order]
    elif (weights == 1).all():  # then it does not matter which row a value came from
        order, values = None, np.sort(np.ascontiguousarray(sample.T)).ravel()
    else:
        columns = np.ascontiguousarray(sample.T)
        order = (columns.argsort() + n_rows * np.arange(width)[:, np.newaxis]).ravel()
        values, weights = columns.take(order), np.tile(weights, width)
    is_new = np.ones(len(values), bool)
    is_new[1:] = (features[1:] != features[:-1]) | (values[1:] != values[:-1])
    (firsts,) = is_new.nonzero()
    counts = np.diff(firsts, append=len(values))
    totals: np.ndarray = counts.astype(np.float64)
    if order is not None:
        groups = np.empty(len(order), np.intp)
        groups[order] = is_new.cumsum() - 1
        totals = np.bincount(groups, weights, len(firsts))  # in the order of the rows
    (kept,) = np.nonzero(values[firsts] != 0)
    features, values = features[firsts[kept]], values[firsts[kept]]
    return features, values, totals[kept], np.bincount(features, counts[kept], width)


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
