"""Spark's approximate quantiles: a Greenwald-Khanna summary, built as one partition builds it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_BATCH = 50_000
_INT_MAX = 2**31 - 1


class _Summary(NamedTuple):
    """Entries in ascending order. ``ranks`` is the running total of their weights."""

    values: np.ndarray
    ranks: np.ndarray
    slack: np.ndarray


def rounded_error(relative_error: float) -> float:
    """The error that ``approxQuantile`` really uses: one over a whole number."""
    return 1 / (
        min(math.ceil(1 / relative_error), _INT_MAX) if relative_error > 1e-10 else _INT_MAX
    )


def approximate_quantiles(
    values: np.ndarray, probabilities: Sequence[float] | np.ndarray, error: float
) -> np.ndarray:
    """Spark's quantiles of ``values``: at least one double, none NaN, in row order."""
    summary = _Summary(np.empty(0), np.empty(0, np.int64), np.empty(0, np.int64))
    # While no two entries can merge the summary is the sorted values, however they are batched.
    step = _BATCH if 2 * error * len(values) > 1 else len(values)
    for start in range(0, len(values), step):
        summary = _compress(_insert(summary, _sorted(values[start : start + step]), error), error)
    return _query(summary, np.asarray(probabilities, np.float64), error)


def _sorted(batch: np.ndarray) -> np.ndarray:
    """In Java's order, which has -0.0 before 0.0."""
    ordered = np.sort(batch)
    first, end = ordered.searchsorted(0.0), ordered.searchsorted(0.0, "right")
    if first < end:
        ordered[first:end] = 0.0
        ordered[first : first + np.count_nonzero(np.signbit(batch[batch == 0]))] = -0.0
    return ordered


def _insert(summary: _Summary, batch: np.ndarray, error: float) -> _Summary:
    count = int(summary.ranks[-1]) if len(summary.ranks) else 0
    slack = (2 * error * np.arange(count + 1, count + len(batch) + 1)).astype(np.int64)
    before = batch.searchsorted(summary.values)  # how many new values precede each old entry
    if not count or before[0] > 0:
        slack[0] = 0
    if not count or before[-1] < len(batch):
        slack[-1] = 0
    weights = np.insert(np.ones(len(batch), np.int64), before, np.diff(summary.ranks, prepend=0))
    return _Summary(
        np.insert(batch, before, summary.values),
        weights.cumsum(),
        np.insert(slack, before, summary.slack),
    )


def _compress(summary: _Summary, error: float) -> _Summary:
    ranks = summary.ranks
    threshold = math.ceil(2 * error * int(ranks[-1]))
    if threshold <= 2:
        return summary
    # For each entry as the keeper, the nearest earlier entry that it cannot absorb.
    stops = ranks.searchsorted(ranks + summary.slack - threshold, "right")
    following = memoryview(np.minimum(stops, np.arange(-1, len(ranks) - 1)))
    keepers = [keeper := len(ranks) - 1]
    while keeper > 0:
        keepers.append(keeper := following[keeper])
    kept = np.array(keepers[::-1])
    return _Summary(*(part[kept] for part in summary))


def _query(summary: _Summary, probabilities: np.ndarray, error: float) -> np.ndarray:
    values, ranks, slack = summary
    tolerance = (np.diff(ranks, prepend=0) + slack).max() // 2
    positions = ranks.searchsorted(np.ceil(probabilities * ranks[-1]) - tolerance)
    positions[probabilities >= 1 - error] = len(values) - 1
    positions[probabilities <= error] = 0
    return values[positions]
