"""The rows that are clustered, with what every distance needs of them."""

from typing import NamedTuple

import numpy as np

from skspark.numerics import CSR, Matrix, csr, map_row_blocks
from skspark.numerics.views import row_view
from skspark.table import VectorColumn


class Points(NamedTuple):
    """A matrix, each row's squared length, and the rows that Spark would store sparse."""

    matrix: Matrix
    squares: np.ndarray
    sparse_rows: np.ndarray

    @classmethod
    def of(cls, features: VectorColumn) -> Points:
        return cls(features.matrix, squared_lengths(features.matrix), features.sparse_rows)

    @property
    def n_rows(self) -> int:
        return len(self.squares)

    @property
    def is_csr(self) -> bool:
        return not isinstance(self.matrix, np.ndarray)

    def take(self, rows: slice | np.ndarray) -> Points:
        taken = row_view(self.matrix, rows) if isinstance(rows, slice) else self.matrix[rows]
        return Points(taken, self.squares[rows], self.sparse_rows[rows])

    def as_csr(self) -> Points:
        """The same rows as CSR, whose products and lengths are added up in Spark's order."""
        if self.is_csr:
            return self
        n_rows, width = self.matrix.shape
        slots = np.tile(np.arange(width, dtype=np.int32), n_rows)
        matrix = csr(self.matrix.ravel(), slots, np.arange(n_rows + 1) * width, width)
        return Points(matrix, squared_lengths(matrix), self.sparse_rows)

    def laid_out_by_row(self) -> Points:
        """The same points with each row's values side by side, where adding rows is quick."""
        matrix = self.matrix
        if not isinstance(matrix, np.ndarray) or matrix.flags.c_contiguous:
            return self
        by_row = np.empty(matrix.shape)
        map_row_blocks(lambda rows: np.copyto(by_row[rows], matrix[rows]), *matrix.shape)
        return self._replace(matrix=by_row)

    def without_unused_slots(self) -> tuple[Points, np.ndarray]:
        """The points in just the slots where some row stores a value, and a mask of those."""
        matrix: CSR = self.matrix
        used = np.full(matrix.shape[1], not self.is_csr)
        if self.is_csr:
            used[0] = used[matrix.indices] = True  # a matrix needs one slot
        if used.all():
            return self, used
        slots = (used.cumsum(dtype=np.int32) - 1)[matrix.indices]
        return self._replace(matrix=csr(matrix.data, slots, matrix.indptr, used.sum())), used


def squared_lengths(matrix: Matrix) -> np.ndarray:
    if not isinstance(matrix, np.ndarray):
        first_slot = np.zeros(matrix.nnz, matrix.indices.dtype)  # the product adds them in order
        return csr(matrix.data**2, first_slot, matrix.indptr, 1) @ np.ones(1)
    parts = map_row_blocks(lambda r: np.einsum("ij,ij->i", matrix[r], matrix[r]), *matrix.shape)
    return np.concatenate(parts)
