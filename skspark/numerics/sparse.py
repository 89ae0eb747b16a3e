"""Building and reading CSR matrices."""

from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse

from skspark.numerics.blocks import map_row_blocks
from skspark.numerics.limits import MAX_CELLS, require_within

type CSR = sparse.csr_matrix
type Matrix = np.ndarray | CSR

_TEMPLATE = sparse.csr_matrix((1, 1))
_INT32_MAX = np.iinfo(np.int32).max


class OneHot(NamedTuple):
    """A matrix with at most one 1 in a row: at ``codes[row]``, unless that is ``width``."""

    codes: np.ndarray
    width: int

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.codes), self.width

    def tocsr(self) -> CSR:
        present = self.codes < self.width
        indices = self.codes[present]
        return csr(np.ones(len(indices)), indices, row_pointers(present), self.width)


def index_dtype(*sizes: int) -> type:
    return np.int32 if max(sizes) <= _INT32_MAX else np.int64


def csr(values: np.ndarray, indices: np.ndarray, pointers: np.ndarray, width: int) -> CSR:
    """A CSR matrix from arrays that are known to be sorted and consistent."""
    # SciPy's checks would take longer than a whole stage takes on one row.
    matrix = object.__new__(sparse.csr_matrix)
    dtype = index_dtype(len(values), width)
    matrix.__dict__.update(_TEMPLATE.__dict__, data=values, _shape=(len(pointers) - 1, int(width)))
    matrix.indices = indices.astype(dtype, copy=False)
    matrix.indptr = pointers.astype(dtype, copy=False)
    return matrix


def with_values(matrix: CSR, values: np.ndarray) -> CSR:
    """``matrix`` with other stored values, sharing nothing with it."""
    return csr(values, matrix.indices.copy(), matrix.indptr.copy(), matrix.shape[1])


def drop_zeros(matrix: CSR) -> None:
    """Remove stored zeros in place. Looking for one first is much the quicker."""
    if (matrix.data == 0).any():
        matrix.eliminate_zeros()


def row_pointers(counts: np.ndarray) -> np.ndarray:
    """CSR's ``indptr`` for rows with the given numbers of entries."""
    pointers = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=pointers[1:])
    return pointers


def entry_rows(matrix: CSR) -> np.ndarray:
    """The row of each stored entry."""
    rows = np.arange(matrix.shape[0], dtype=index_dtype(matrix.shape[0]))
    return np.repeat(rows, np.diff(matrix.indptr))


def entries_of(matrix: CSR, rows: slice) -> tuple[slice, np.ndarray]:
    """Where the stored entries of a block of rows are, and how many each row has."""
    pointers = matrix.indptr[rows.start : rows.stop + 1]
    return slice(pointers[0], pointers[-1]), np.diff(pointers)


def to_dense(matrix: Matrix, order: Literal["C", "F"] = "C") -> np.ndarray:
    """``matrix`` as an array, within the limit on densifying."""
    if isinstance(matrix, np.ndarray):
        return matrix
    n_rows, width = matrix.shape
    require_dense_size(n_rows, width)
    dense = np.zeros(matrix.shape, order=order)  # toarray would turn -0.0 into 0.0

    def fill(rows: slice) -> None:
        entries, counts = entries_of(matrix, rows)
        owners = np.repeat(np.arange(rows.start, rows.stop), counts)
        dense[owners, matrix.indices[entries]] = matrix.data[entries]

    map_row_blocks(fill, n_rows, min(width, 4))
    return dense


def require_dense_size(n_rows: int, width: int) -> None:
    what = f"values in a dense {n_rows:,} x {width:,} matrix"
    require_within(n_rows * width, MAX_CELLS, what, "Keep it sparse, or pass fewer rows at once.")


def concatenated_ranges(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """``range(start, start + count)`` for each start and count, end to end."""
    pointers = row_pointers(counts)
    return np.arange(pointers[-1]) + np.repeat(starts - pointers[:-1], counts)
