"""Weighted sums of the rows in each group, such as a class or a cluster."""

import numpy as np

from skspark.numerics.blocks import BLOCK_CELLS, map_row_blocks
from skspark.numerics.sparse import Matrix, csr, entries_of

# Every block gives a whole result, so a block has to hold many times the values of one.
_BLOCK_TO_RESULT = 16


def group_sums(
    matrix: Matrix, groups: np.ndarray, n_groups: int, weights: np.ndarray, squared: bool = False
) -> np.ndarray:
    """For each group, the sum of weight times row, or times the ``squared`` values of the row.

    Within a block the rows are added in order, as Spark adds them.

    >>> group_sums(np.array([[1.0], [2.0], [4.0]]), np.array([1, 0, 1]), 2, np.array([1, 1, 0.5]))
    array([[2.],
           [3.]])
    """
    n_rows, width = matrix.shape

    def add(rows: slice) -> np.ndarray:
        if isinstance(matrix, np.ndarray):
            block = matrix[rows]
            membership = csr(weights[rows], groups[rows], np.arange(len(block) + 1), n_groups)
            return membership.T @ (block * block if squared else block)
        entries, counts = entries_of(matrix, rows)
        cells = np.repeat(groups[rows] * np.intp(width), counts)
        cells += matrix.indices[entries]
        values = np.repeat(weights[rows], counts)
        values *= matrix.data[entries]
        if squared:
            values *= matrix.data[entries]
        return np.bincount(cells, values, n_groups * width).reshape(n_groups, width)

    row_cells = matrix.size // n_rows  # the size of CSR is that of its stored values
    block_cells = max(4 * BLOCK_CELLS, _BLOCK_TO_RESULT * n_groups * width)
    return sum(map_row_blocks(add, n_rows, row_cells, block_cells), np.zeros((n_groups, width)))
