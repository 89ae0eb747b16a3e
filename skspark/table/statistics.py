"""Statistics of each slot of a vector column. Zeros that a sparse matrix omits count."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from skspark.jvm.moments import running_moments
from skspark.table.blocks import BLOCK_CELLS, over_rows, spread
from skspark.table.limits import MAX_CELLS, require_within
from skspark.table.sparse import Matrix

_LARGEST = np.finfo(np.float64).max
_NARROW = 64
_SLOTS_AT_ONCE = 8  # one cache line
# Spark's rounding shows at 1e-12 once |mean| / deviation * sqrt(rows) nears 12,000.
_ILL_CONDITIONED = 5_000
_CANCELLING = 25


def over_slots(work: Callable[[np.ndarray], Any], matrix: np.ndarray) -> np.ndarray:
    """Stack what ``work`` gives for each block of rows, handed over as (slots, rows)."""

    def run(rows: slice) -> Any:
        block = matrix[rows].T
        # NumPy reduces slowly across short rows.
        narrow = len(block) < _NARROW and not matrix.flags.f_contiguous
        return work(np.ascontiguousarray(block) if narrow else block)

    n_rows, width = matrix.shape
    return np.array(over_rows(run, n_rows, width, max(BLOCK_CELLS, 256 * width)))


def moments(matrix: Matrix, near: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """Each slot's mean and sample variance.

    They have Spark's rounding where that matters: for a constant, for a mean that dwarfs the
    deviation, and for a variance so ``near`` a threshold that its last digit decides.
    """
    n_rows = matrix.shape[0]
    mean, squares = (_dense_moments if isinstance(matrix, np.ndarray) else _sparse_moments)(matrix)
    if n_rows == 1:
        return mean, np.zeros(len(mean))
    variance = squares / (n_rows - 1)
    settled = (mean * mean * n_rows <= _ILL_CONDITIONED**2 * variance) & np.isfinite(variance)
    settled &= ~(abs(variance - near) < 1e-9 * near)
    if not isinstance(matrix, np.ndarray):
        settled &= mean * mean <= _CANCELLING * variance
    if not settled.all():
        (slots,) = np.nonzero(~settled)
        exact = map_slots(
            lambda values: running_moments(values[values != 0], n_rows), matrix, slots
        )
        mean[slots], variance[slots] = np.transpose(exact)
    return mean, variance


def _dense_moments(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    def summarise(block: np.ndarray) -> tuple[np.ndarray, ...]:
        mean = block.sum(axis=1) / block.shape[1]
        centred = block - mean[:, np.newaxis]
        return np.full(len(block), block.shape[1]), mean, np.einsum("ij,ij->i", centred, centred)

    counts, means, squares = over_slots(summarise, matrix).transpose(1, 0, 2)
    mean = (counts * means).sum(axis=0) / len(matrix)
    return mean, (squares + counts * (means - mean) ** 2).sum(axis=0)


def _sparse_moments(matrix: Matrix) -> tuple[np.ndarray, np.ndarray]:
    n_rows = matrix.shape[0]
    mean = slot_totals(matrix, matrix.data) / n_rows
    # The squares cancel only where the mean dwarfs the deviation, and `moments` redoes those.
    return mean, slot_totals(matrix, matrix.data, power=2) - n_rows * mean**2


def slot_totals(matrix: Matrix, values: np.ndarray | None = None, power: int = 1) -> np.ndarray:
    """For each slot of a CSR matrix, the sum of ``values`` over its entries, or their number."""
    width = matrix.shape[1]

    def add(entries: slice) -> np.ndarray:
        weights = (
            None if values is None else values[entries] if power == 1 else values[entries] ** power
        )
        return np.bincount(matrix.indices[entries], weights, width)

    return sum(over_rows(add, matrix.nnz, block_cells=max(4 * BLOCK_CELLS, 16 * width)))  # type: ignore[return-value]


def extremes(matrix: Matrix) -> tuple[np.ndarray, np.ndarray]:
    """Each slot's least and greatest value, without NaN: as in Spark, from the largest double."""
    n_rows, width = matrix.shape
    low, high = np.full(width, _LARGEST), np.full(width, -_LARGEST)
    if isinstance(matrix, np.ndarray):
        ends = over_slots(lambda b: (np.fmin.reduce(b, axis=1), np.fmax.reduce(b, axis=1)), matrix)
        low, high = (
            np.fmin(low, np.fmin.reduce(ends[:, 0])),
            np.fmax(high, np.fmax.reduce(ends[:, 1])),
        )
    else:
        has_zero = slot_totals(matrix) < n_rows
        low[has_zero] = high[has_zero] = 0
        np.fmin.at(low, matrix.indices, matrix.data)
        np.fmax.at(high, matrix.indices, matrix.data)
    return low + 0.0, high + 0.0  # no -0.0


def map_slots(work: Callable[[np.ndarray], Any], matrix: Matrix, slots: Any = None) -> list[Any]:
    """``work`` on all the values of each slot in turn. A few slots are dense at a time."""
    n_rows, width = matrix.shape
    slots = np.arange(width) if slots is None else slots
    if not isinstance(matrix, np.ndarray):
        what = "values to visit, omitted zeros included,"
        require_within(n_rows * len(slots), 10 * MAX_CELLS, what, "Fit on a sample of the rows.")
        matrix = matrix.tocsc()
    step = max(min(_SLOTS_AT_ONCE, len(slots) // 4), BLOCK_CELLS // max(n_rows, 1), 1)
    groups = [slots[start : start + step] for start in range(0, len(slots), step)]
    results = spread(lambda g: list(map(work, _values(matrix, g))), groups, n_rows * len(slots))
    return [result for group in results for result in group]


def _values(matrix: Matrix, slots: np.ndarray) -> Iterator[np.ndarray]:
    if not isinstance(matrix, np.ndarray):
        return iter(matrix[:, slots].T.toarray())
    if matrix.flags.f_contiguous:
        return (matrix[:, slot] for slot in slots)
    values = np.empty((len(slots), len(matrix)))
    for start in range(0, len(matrix), 4096):
        values[:, start : start + 4096] = matrix[start : start + 4096].T[slots]
    return iter(values)


def distinct_entries(matrix: Matrix) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The slot and value of each distinct stored entry, sorted, and which one each entry is."""
    values, codes = np.unique(matrix.data, return_inverse=True)
    size = max(len(values), 1)
    pairs, entries = np.unique(matrix.indices.astype(np.int64) * size + codes, return_inverse=True)
    return pairs // size, values[pairs % size], entries
