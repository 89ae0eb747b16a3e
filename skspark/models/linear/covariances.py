"""The weighted covariances between features, from one pass over the rows."""

import numpy as np
from scipy.linalg.blas import dsyrk

from skspark.numerics import CSR, Matrix, map_row_blocks, to_dense
from skspark.numerics.progress import progress

_BLOCK_CELLS = 1 << 17
_MIN_BLOCK_ROWS = 256
_BAND_CELLS = 1 << 21
# BLAS is so much quicker than a sparse product that it wins down to about this share of entries.
_DENSE_SHARE = 1 / 12


def covariances(
    matrix: Matrix, mean: np.ndarray, shares: np.ndarray, errors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's covariance with each other one, and with ``errors``, whose mean is 0.

    The rows' ``shares`` of the weight add up to 1. The matrix is in Fortran's order, for LAPACK to
    work in place, and only its upper triangle counts.
    """
    n_rows, width = matrix.shape
    if matrix.size < _DENSE_SHARE * n_rows * width:  # CSR's size is its number of entries
        weighted = shares * errors
        return _sparse_covariances(matrix, mean, shares), weighted @ matrix - weighted.sum() * mean
    between, with_errors = np.zeros((width, width), order="F"), np.zeros(width)
    step = max(_BLOCK_CELLS // width, _MIN_BLOCK_ROWS)
    with progress("LinearRegression", n_rows, "rows") as advance:
        for start in range(0, n_rows, step):
            rows = slice(start, start + step)
            roots = np.sqrt(shares[rows])
            # With a feature in each row, NumPy runs along long rows, which is much quicker.
            block = np.subtract(to_dense(matrix[rows]).T, mean[:, np.newaxis], order="C")
            block *= roots
            dsyrk(1.0, block.T, beta=1.0, c=between, trans=True, overwrite_c=True)
            with_errors += block @ (roots * errors[rows])
            advance(len(roots))
    return between, with_errors


def _sparse_covariances(matrix: CSR, mean: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """A band of features at a time, because a sparse product that fills up is large."""
    n_rows, width = matrix.shape
    between = np.empty((width, width))
    step = min(width, _BAND_CELLS // width)

    def fill(band: slice) -> None:
        def products(rows: slice) -> np.ndarray:
            block = matrix[rows]
            by_feature = block.tocsc().T[band]
            by_feature.data *= shares[rows][by_feature.indices]
            return (by_feature @ block).toarray()

        block_cells = max(_BLOCK_CELLS, 4 * step * width)  # so that the parts stay small in all
        parts = map_row_blocks(products, n_rows, matrix.nnz // n_rows + 1, block_cells)
        between[band] = sum(parts) - np.outer(mean[band], mean)

    for start in range(0, width, step):
        fill(slice(start, start + step))
    return between.T
