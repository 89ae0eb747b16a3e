"""The training rows as the cells that their values fall in. Sparse rows stay sparse."""

from typing import Protocol

import numpy as np

from skspark.models.trees.training.bins import Bins
from skspark.numerics import CSR, Matrix, csr, map_row_blocks, row_pointers
from skspark.numerics.blocks import take_rows
from skspark.numerics.sparse import entries_of

# A table may have this many times as many entries as the sparse matrix that it stands for.
_MAX_PADDING = 4
_BLOCK = 1 << 15

Rows = np.ndarray | slice


class Cells(Protocol):
    """The cell of each row for each feature."""

    entries_per_row: float
    lookup_cost: float
    """The time that `bins_at` takes for one value, in units of adding one entry to a histogram."""

    def bins_at(self, rows: Rows, features: np.ndarray, owners: np.ndarray) -> np.ndarray:
        """For each of the rows, its bins for the ``features[owner]``."""

    def entries(self, rows: Rows, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """The rows' cells plus their offsets, for `Histogram.add`. Zeros may be left out."""


class CellTable:
    """`Cells` in a table. Neighbouring features that no row has both of may share a column."""

    def __init__(self, table: np.ndarray, column_of: np.ndarray, bins: Bins) -> None:
        self._table, self._column_of = table, column_of
        self._is_shared = table.shape[1] < len(column_of)
        self._ranges = np.array([bins.first_cell, bins.sizes, bins.zero_bin], table.dtype)
        self.entries_per_row = float(table.shape[1])
        self.lookup_cost = 2.0 if self._is_shared else 1.0

    def bins_at(self, rows: Rows, features: np.ndarray, owners: np.ndarray) -> np.ndarray:
        places = self._column_of.take(features).take(owners, axis=0)
        numbers = np.arange(rows.start, rows.stop) if isinstance(rows, slice) else rows
        places += (numbers * self._table.shape[1])[:, np.newaxis]
        first, size, zero = (values.take(features) for values in self._ranges)
        bins = self._table.take(places)
        bins -= first.take(owners, axis=0)
        if self._is_shared:  # the cell of an earlier feature wraps around, and so is too large too
            zeros = zero.take(owners, axis=0)
            bins = (bins - zeros) * (bins < size.take(owners, axis=0)) + zeros
        return bins

    def entries(self, rows: Rows, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        cells = offsets.repeat(self._table.shape[1])
        cells += take_rows(self._table, rows).ravel()
        return cells, None


class CellLists:
    """`Cells` as a sparse matrix of how far each bin is from that of 0."""

    lookup_cost = 15.0

    def __init__(self, shifts: CSR, bins: Bins) -> None:
        self._shifts, self._zero_bin = shifts, bins.zero_bin
        self._zero_cell = (bins.first_cell + bins.zero_bin).astype(np.int32)
        self.entries_per_row = 2 * shifts.nnz / shifts.shape[0] + 8  # each is slower to gather

    def bins_at(self, rows: Rows, features: np.ndarray, owners: np.ndarray) -> np.ndarray:
        wanted = features.take(owners, axis=0)
        local = np.arange(len(owners)).repeat(wanted.shape[1])
        shifts = np.asarray(self._shifts[rows][local, wanted.ravel()]).reshape(wanted.shape)
        return shifts + self._zero_bin.take(wanted)

    def entries(self, rows: Rows, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        chosen = self._shifts[rows]
        cells = self._zero_cell.take(chosen.indices) + chosen.data
        return cells + offsets.repeat(np.diff(chosen.indptr)), chosen.indptr


def to_cells(matrix: Matrix, bins: Bins) -> Cells:
    """The rows in the form that is quickest to train on."""
    dtype, n_rows = np.min_scalar_type(len(bins.edges)), matrix.shape[0]
    if isinstance(matrix, np.ndarray):
        return CellTable(_dense_table(matrix, bins, dtype), np.arange(len(bins.slots)), bins)
    shifts, zero_cell = _sparse_shifts(matrix, bins), bins.first_cell + bins.zero_bin
    firsts = _column_starts(shifts, _MAX_PADDING * (shifts.nnz // n_rows + 1))
    if firsts is None:
        return CellLists(shifts, bins)
    column_of = firsts.searchsorted(np.arange(len(bins.slots)), "right") - 1
    table = np.tile(zero_cell[firsts].astype(dtype), (n_rows, 1))

    def fill(rows: slice) -> None:
        entries, counts = entries_of(shifts, rows)
        features, row_starts = shifts.indices[entries], np.arange(len(counts)) * len(firsts)
        places = row_starts.repeat(counts) + column_of.take(features)
        table[rows].ravel()[places] = zero_cell.take(features) + shifts.data[entries]

    map_row_blocks(fill, n_rows, len(firsts))
    return CellTable(table, column_of, bins)


def _dense_table(matrix: np.ndarray, bins: Bins, dtype: np.dtype) -> np.ndarray:
    table = np.empty((len(matrix), len(bins.slots)), dtype)

    def fill(rows: slice) -> None:
        values = matrix[rows].take(bins.slots, axis=1)
        features = np.tile(np.arange(len(bins.slots)), (len(values), 1))
        table[rows] = bins.cells_of(values, features)

    map_row_blocks(fill, len(table), table.shape[1], _BLOCK)
    return table


def _sparse_shifts(matrix: CSR, bins: Bins) -> CSR:
    zero_cell = bins.first_cell + bins.zero_bin
    features, shifts = bins.feature_of.take(matrix.indices), np.zeros(matrix.nnz, np.int32)

    def fill(entries: slice) -> None:
        (kept,) = np.nonzero(features[entries] >= 0)
        own, values = features[entries].take(kept), matrix.data[entries].take(kept)
        shifts[entries][kept] = bins.cells_of(values, own) - zero_cell.take(own)

    map_row_blocks(fill, matrix.nnz, 1, _BLOCK)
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
    if not isinstance(matrix, np.ndarray) or (matrix[:: len(matrix) // 64 + 1] != 0).mean() > 0.2:
        return matrix

    def entries(rows: slice) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        block = matrix[rows]
        owners, slots = np.divmod(np.flatnonzero(block != 0), block.shape[1])
        counts = np.bincount(owners, minlength=len(block))
        return block[owners, slots], slots.astype(np.int32), counts

    values, slots, counts = map(
        np.concatenate, zip(*map_row_blocks(entries, len(matrix), matrix.shape[1], 1 << 18))
    )
    return csr(values, slots, row_pointers(counts), matrix.shape[1])
