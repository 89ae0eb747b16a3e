"""Commons Math's Poisson variates, which say how often a bootstrap sample holds each row.

A variate is the number of uniform doubles that are multiplied before the one that takes the
product below ``exp(-mean)``. A double below that ends a variate whatever came before it, so the
stream can be read from many places at once.
"""

import math
from collections.abc import Iterator

import numpy as np

from skspark.jvm.well import Well

# Up to this many doubles, preparing lanes takes longer than it saves.
_ONE_LANE = 1 << 17
_MAX_LANES, _BLOCK = 400, 1 << 17
# A lane does not know the product that it starts with, so the lane before it reads this many of
# its doubles. The chance that none of them ends a variate by itself is below 1e-25.
_OVERLAP = 128
_UNFINISHED = 255
_MAX_KEPT = 1 << 24

_latest: dict[tuple[float, int], np.ndarray] = {}
"""The last stream, since the folds and settings of a search all start with the same one."""


def poisson_variates(mean: float, seed: int, count: int) -> np.ndarray:
    """The first variates of ``PoissonDistribution(mean)``, for a mean of at most 1.

    >>> poisson_variates(1.0, 42, 8)
    array([0, 2, 3, 2, 1, 3, 1, 2], dtype=uint8)
    """
    if len(variates := _latest.get((mean, seed), np.empty(0))) < count:
        variates = _first_variates(mean, seed, count + count // 32)  # the next fold may be larger
        _latest.clear()
        if len(variates) <= _MAX_KEPT:
            _latest[mean, seed] = variates
    return variates[:count]


def _first_variates(mean: float, seed: int, count: int) -> np.ndarray:
    variates, filled = np.empty(count, np.uint8), 0
    for part in _stream(mean, seed, int((1 + mean) * count + 4 * math.sqrt(count)) + 16):
        variates[filled : filled + len(part)] = part[: count - filled]
        if (filled := filled + len(part)) >= count:
            break
    variates.flags.writeable = False
    return variates


def _stream(mean: float, seed: int, n_doubles: int) -> Iterator[np.ndarray]:
    """Variates without end, in parts that suit a need for about `n_doubles`."""
    generator = Well.seeded(seed)
    if n_doubles <= _ONE_LANE:
        reader = _Reader(mean, 1)
        while True:
            marks = reader.read(generator.next_doubles(n_doubles)[:, np.newaxis])
            yield marks[marks != _UNFINISHED]
    # This length balances the time to start the lanes against the time to step through one.
    log_length = min((n_doubles.bit_length() + 1) // 2 + 4, 17)
    length, first, lead_in = 1 << log_length, 0, 0
    while True:
        n_lanes = min(max(-(-n_doubles // length) - first, 1), _MAX_LANES)
        lanes = generator.lanes(log_length + 1, range(first, first + n_lanes))  # two words a double
        reader, step = _Reader(mean, n_lanes), _BLOCK // n_lanes
        by_lane = np.empty((n_lanes, length + _OVERLAP), np.uint8)
        for start in range(0, length + _OVERLAP, step):
            block = by_lane[:, start : start + step]
            block[:] = reader.read(lanes.next_doubles(block.shape[1])).T
        for marks in by_lane:
            yield marks[lead_in:].compress(marks[lead_in:] != _UNFINISHED)
            lead_in = _OVERLAP
        first += n_lanes


class _Reader:
    """Turns blocks of doubles, with a column for each lane, into variates."""

    def __init__(self, mean: float, n_lanes: int) -> None:
        self._limit = math.exp(-mean)
        self._largest = math.ceil(1000 * mean)  # Commons Math stops multiplying there
        self._products: np.ndarray = np.zeros(n_lanes)
        self._counts: np.ndarray = np.zeros(n_lanes, np.uint8)

    def read(self, doubles: np.ndarray) -> np.ndarray:
        """For each double the variate that it ends, or else `_UNFINISHED`."""
        n_lanes, limit = doubles.shape[1], self._limit
        products = np.concatenate([self._products, doubles.ravel()])
        may_go_on = products >= limit
        counts: np.ndarray = np.concatenate([self._counts, may_go_on[n_lanes:]])
        starts = may_go_on[:-n_lanes].copy()
        starts[n_lanes:] &= ~may_go_on[: -2 * n_lanes]
        may_go_on[-n_lanes:] = False  # until the next block
        (places,) = starts.nonzero()
        product, count = products.take(places), counts.take(places)
        while len(places):
            is_open = (product >= limit) & (count < self._largest)
            places += n_lanes
            product = np.maximum(product * is_open, ~is_open) * products.take(places)
            count = count * is_open + (product >= limit)
            products[places], counts[places] = product, count
            (going,) = may_go_on.take(places).nonzero()
            places, product, count = places.take(going), product.take(going), count.take(going)
        self._products, self._counts = products[-n_lanes:], counts[-n_lanes:]
        is_open = (products >= limit) & (counts < self._largest)
        return (counts | is_open * np.uint8(_UNFINISHED))[n_lanes:].reshape(doubles.shape)
