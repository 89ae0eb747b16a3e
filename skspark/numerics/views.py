"""Rows and transposes that share a matrix's values, where SciPy's own would copy them."""

import numpy as np
from scipy import sparse

from skspark.numerics.sparse import Matrix, csr, entries_of


def row_view(matrix: Matrix, rows: slice) -> Matrix:
    """``matrix[rows]``, for a slice with a start and a stop."""
    if isinstance(matrix, np.ndarray):
        return matrix[rows]
    entries, _ = entries_of(matrix, rows)
    pointers = matrix.indptr[rows.start : rows.stop + 1] - entries.start
    return csr(matrix.data[entries], matrix.indices[entries], pointers, matrix.shape[1])


def transposed_view(matrix: Matrix) -> np.ndarray | sparse.csc_matrix:
    """``matrix.T``, which SciPy would copy if it is a view of a few rows."""
    if isinstance(matrix, np.ndarray):
        return matrix.T
    view = sparse.csc_matrix(matrix.shape[::-1])
    view.data, view.indices, view.indptr = matrix.data, matrix.indices, matrix.indptr
    return view
