"""The training rows as the cells that their values fall in. Sparse rows stay sparse."""

from typing import Protocol

import numpy as np

from skspark.models.trees.training.bins import Bins
from skspark.numerics import CSR, Matrix, csr, entry_rows, map_row_blocks, row_pointers
from skspark.numerics.blocks import BLOCK_CELLS, take_rows
from skspark.numerics.sparse import entries_of

# A table may have this many times as many entries as the sparse matrix that it stands for.
_MAX_PADDING = 4
# An array with up to this share of non-zero values is read as a sparse matrix.
_MOSTLY_ZERO = 0.2

Rows = np.ndarray | slice


class Cells(Protocol):
    """The cell of each row for each feature."""

    entries_per_row: float
    lookup_cost: float
    """The time that `bins_at` takes for one value, in units of adding one entry to a histogram."""

    def bins_at(self, rows: Rows, features: np.ndarray, owners: np.ndarray) -> np.ndarray:
        """For each of the rows, its bins for the ``features[owner]``."""

    def offsets(self, first_cells: np.ndarray) -> np.ndarray:
        """For each first cell, what `entries` needs to count a row's cells from there."""

    def entries(self, rows: Rows, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """The rows' cells, for `Histogram.add`. Those of zeros may be left out."""


class CellTable:
    """`Cells` in a table. Neighbouring features that no row has both of may share a column.

    A column counts from the first cell of its first feature, which is one of the `firsts`.
    """

    def __init__(self, bins: Bins, firsts: np.ndarray, n_rows: int) -> None:
        self.column_of = firsts.searchsorted(np.arange(len(bins.slots)), "right") - 1
        self.column_starts = bins.first_cell[firsts].astype(np.int32)
        within = bins.first_cell - self.column_starts[self.column_of]
        dtype = np.min_scalar_type((within + bins.sizes).max(initial=0))
        self.table = np.empty((n_rows, len(firsts)), dtype)
        self._ranges = np.array([within, bins.sizes, bins.zero_bin], dtype)
        self._is_shared = len(firsts) < len(bins.slots)
        self.entries_per_row = float(len(firsts))
        self.lookup_cost = 2.0 if self._is_shared else 1.0

    def bins_at(self, rows: Rows, features: np.ndarray, owners: np.ndarray) -> np.ndarray:
        width, k = self.table.shape[1], features.shape[1]
        starts = rows * width if isinstance(rows, np.ndarray) else _row_starts(rows, width)
        places = self.column_of.take(features).take(owners, axis=0)
        places += starts.repeat(k).reshape(-1, k) if k > 1 else starts[:, np.newaxis]
        codes = self.table.take(places)
        if not self._is_shared:
            return codes
        first, size, zero = self._ranges.take(features, axis=1).take(owners, axis=1)
        codes -= first  # that of an earlier feature wraps around, and so is too large too
        return (codes - zero) * (codes < size) + zero

    def offsets(self, first_cells: np.ndarray) -> np.ndarray:
        return first_cells[:, np.newaxis] + self.column_starts

    def entries(self, rows: Rows, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        return np.add(offsets, take_rows(self.table, rows), out=offsets, casting="unsafe"), None


def _row_starts(rows: slice, width: int) -> np.ndarray:
    return np.arange(rows.start * width, rows.stop * width, width)


class CellLists:
    """`Cells` as a sparse matrix of how far each bin is from that of 0."""

    lookup_cost = 15.0

    def __init__(self, shifts: CSR, bins: Bins) -> None:
        self._shifts, self._zero_bin = shifts, bins.zero_bin.astype(np.int32)
        self._zero_cell = (bins.first_cell + bins.zero_bin).astype(np.int32)
        self.entries_per_row = 2 * shifts.nnz / shifts.shape[0] + 8  # each is slower to gather

    def bins_at(self, rows: Rows, features: np.ndarray, owners: np.ndarray) -> np.ndarray:
        """A feature that stands twice in a row of `features` may get zeros the second time."""
        chosen, k = self._shifts[rows], features.shape[1]
        holders = entry_rows(chosen)
        bins = self._zero_bin.take(features).take(owners, axis=0)
        if k == 1:
            (found,) = np.nonzero(chosen.indices == features.take(owners).take(holders))
            columns = np.zeros(len(found), np.intp)
        else:
            width = np.intp(chosen.shape[1])
            pairs = (np.arange(len(features))[:, np.newaxis] * width + features).ravel()
            order = pairs.argsort(kind="stable")
            wanted = owners.take(holders) * width + chosen.indices
            nearest = order.take(pairs[order].searchsorted(wanted), mode="clip")
            (found,) = np.nonzero(pairs.take(nearest) == wanted)
            columns = nearest[found] % k
        bins[holders[found], columns] += chosen.data[found]
        return bins

    def offsets(self, first_cells: np.ndarray) -> np.ndarray:
        return first_cells

    def entries(self, rows: Rows, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        chosen = self._shifts[rows]
        cells = self._zero_cell.take(chosen.indices) + chosen.data
        return cells + offsets.repeat(np.diff(chosen.indptr)), chosen.indptr


def to_cells(matrix: Matrix, bins: Bins) -> Cells:
    """The rows in the form that is quickest to train on."""
    if isinstance(matrix, np.ndarray):
        return _from_array(matrix, bins)
    shifts, n_rows = _sparse_shifts(matrix, bins), matrix.shape[0]
    firsts = _column_starts(shifts, _MAX_PADDING * (shifts.nnz // n_rows + 1))
    if firsts is None:
        return CellLists(shifts, bins)
    cells = CellTable(bins, firsts, n_rows)
    zero_code = bins.first_cell + bins.zero_bin - cells.column_starts[cells.column_of]

    def fill(rows: slice) -> None:
        (entries, counts), block = entries_of(shifts, rows), cells.table[rows]
        features, starts = shifts.indices[entries], np.arange(len(block)) * len(firsts)
        places = starts.repeat(counts) + cells.column_of.take(features)
        block[:] = zero_code[firsts]
        block.ravel()[places] = zero_code.take(features) + shifts.data[entries]

    map_row_blocks(fill, n_rows, len(firsts))
    return cells


def _from_array(matrix: np.ndarray, bins: Bins) -> CellTable:
    features = np.arange(len(bins.slots))
    cells = CellTable(bins, features, len(matrix))

    def fill(rows: slice) -> None:
        values = matrix[rows].T[bins.slots]  # NumPy is quicker along one feature than across rows
        cells.table[rows] = bins.bins_of(values, features[:, np.newaxis]).T

    map_row_blocks(fill, len(matrix), len(features))
    return cells


def _sparse_shifts(matrix: CSR, bins: Bins) -> CSR:
    features, shifts = bins.feature_of.take(matrix.indices), np.zeros(matrix.nnz, np.int32)

    def fill(entries: slice) -> None:
        (kept,) = np.nonzero(features[entries] >= 0)
        own, values = features[entries].take(kept), matrix.data[entries].take(kept)
        shifts[entries][kept] = bins.bins_of(values, own) - bins.zero_bin.take(own)

    map_row_blocks(fill, matrix.nnz)
    result = csr(shifts, features, matrix.indptr.copy(), len(bins.slots))
    result.eliminate_zeros()
    return result


def _column_starts(matrix: CSR, most: int) -> np.ndarray | None:
    """The first feature of each of the fewest columns that do; None if more than `most`."""
    width = matrix.shape[1]
    following = np.append(matrix.indices[1:], np.int32(width))[: matrix.nnz]
    following[matrix.indptr[1:][np.diff(matrix.indptr) > 0] - 1] = width
    clashes = np.full(width, width, following.dtype)  # the next feature that shares a row with it
    np.minimum.at(clashes, matrix.indices, following)
    ends = np.minimum.accumulate(clashes[::-1])[::-1]
    starts = [0]
    while starts[-1] < width and len(starts) <= most:
        starts.append(ends[starts[-1]])
    return np.array(starts[:-1], np.intp) if starts[-1] == width else None


def sparse_if_mostly_zero(matrix: Matrix) -> Matrix:
    """An array that looks one-hot as a CSR matrix, in which the trees have less to read."""
    if not isinstance(matrix, np.ndarray):
        return matrix
    if (matrix[:: len(matrix) // 64 + 1] != 0).mean() > _MOSTLY_ZERO:
        return matrix

    def entries(rows: slice) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        block = matrix[rows]
        owners, slots = np.divmod(np.flatnonzero(block != 0), block.shape[1])
        counts = np.bincount(owners, minlength=len(block))
        return block[owners, slots], slots.astype(np.int32), counts

    blocks = map_row_blocks(entries, len(matrix), matrix.shape[1], 4 * BLOCK_CELLS)
    values, slots, counts = map(np.concatenate, zip(*blocks))
    return csr(values, slots, row_pointers(counts), matrix.shape[1])
