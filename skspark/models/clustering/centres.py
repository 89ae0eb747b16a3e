"""Finding each row's nearest centre, under each of Spark's formulas for the distance.

Counts and one-hot rows are often equally far from several centres, and then the rounding of the
formula picks one. So `Centres._measure` rounds as Spark does. Dense rows first get a quick
estimate, and are measured only if that leaves a doubt.

Costs are held as (centres, rows), because NumPy is several times slower on many short rows.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_matrix
from scipy.spatial.distance import cdist

from skspark.models.clustering.points import Points, squared_lengths
from skspark.numerics import BLOCK_CELLS, CSR, map_row_blocks, to_dense

# Far more than the share of the squared lengths that an estimate can be wrong by.
_ROUNDING = 1e-12
# Below this share of the squared lengths, a distance made from them has under six good digits.
_CANCELLED = 2e6 * np.finfo(np.float64).eps
# Up to this many multiplications OpenBLAS starts no threads, which would compete with ours.
_SMALL_PRODUCT = 1 << 18
_LEAST_ROWS = 128


class Centres:
    """Cluster centres, one in each row of ``vectors``. A subclass states the distance."""

    def __init__(self, vectors: np.ndarray) -> None:
        self.vectors = vectors

        def add_in_order(rows: slice) -> np.ndarray:
            return np.square(vectors[rows]).cumsum(axis=1)[:, -1].copy()

        self.squares = np.concatenate(map_row_blocks(add_in_order, *vectors.shape))
        self.lengths = np.sqrt(self.squares)

    def __len__(self) -> int:
        return len(self.vectors)

    # The distance

    def _measure(self, block: Points) -> np.ndarray:
        """Spark's cost of each row at each centre."""
        raise NotImplementedError

    def _estimate(self, block: Points) -> tuple[np.ndarray, np.ndarray]:
        """Scores that rank the centres as the costs do, and how wrong each row's may be."""
        raise NotImplementedError

    def _costs_at(self, block: Points, chosen: np.ndarray) -> np.ndarray:
        """The cost of each dense row at the centre that was chosen for it."""
        raise NotImplementedError

    def pull(self, points: Points, weights: np.ndarray) -> np.ndarray:
        """The factor with which each row is added to the sum of its cluster."""
        return weights

    def moved(self, which: np.ndarray, means: np.ndarray) -> Self:
        """The centres after those in the mask ``which`` have gone to their clusters' means."""
        vectors = self.vectors.copy()
        vectors[which] = means
        return type(self)(vectors)

    def shifts(self, earlier: Self) -> np.ndarray:
        """How far each centre has moved."""
        return np.sqrt(squared_lengths(self.vectors - earlier.vectors))

    # The search

    def nearest(self, points: Points) -> np.ndarray:
        """The position of each row's nearest centre: the first, if several are as near."""
        return self._by_blocks(self._nearest, points).astype(np.int32)

    def costs(self, points: Points) -> np.ndarray:
        """The cost of each row at its nearest centre."""
        return self._by_blocks(self._costs, points)

    def _by_blocks(self, work: Callable[[Points], np.ndarray], points: Points) -> np.ndarray:
        n_rows, width = points.matrix.shape
        row_cells = len(self) + (0 if points.is_csr else width)
        block_cells = max(4 * BLOCK_CELLS, min(_LEAST_ROWS * row_cells, 32 * BLOCK_CELLS))
        parts = map_row_blocks(lambda r: work(points.take(r)), n_rows, row_cells, block_cells)
        return np.concatenate(parts)

    def _nearest(self, block: Points) -> np.ndarray:
        if block.is_csr:
            return self._measured_nearest(block)
        scores, error = self._estimate(block)
        is_close = scores <= scores.min(axis=0) + error
        nearest = _first_true(is_close)
        (doubtful,) = np.nonzero(is_close.view(np.uint8).sum(axis=0, dtype=nearest.dtype) != 1)
        if len(doubtful):
            nearest[doubtful] = self._measured_nearest(block.take(doubtful))
        return nearest

    def _measured_nearest(self, block: Points) -> np.ndarray:
        costs = self._measure(block)
        least = np.fmin.reduce(costs)  # NaN is never the nearest
        return np.where(least < np.inf, _first_true(costs == least), 0)

    def _costs(self, block: Points) -> np.ndarray:
        if block.is_csr:
            return self._measure(block).min(axis=0)
        return self._costs_at(block, self._nearest(block))


class EuclideanCentres(Centres):
    """The cost is the squared distance. Spark has one formula for dense rows and one for sparse."""

    def _measure(self, block: Points) -> np.ndarray:
        if block.sparse_rows.all():
            return self._measure_sparse(block.as_csr())
        costs = np.empty((len(self), block.n_rows))
        dense, sparse = np.flatnonzero(~block.sparse_rows), np.flatnonzero(block.sparse_rows)
        costs[:, dense] = cdist(self.vectors, to_dense(block.matrix[dense]), "sqeuclidean")
        if len(sparse):
            costs[:, sparse] = self._measure_sparse(block.take(sparse).as_csr())
        return costs

    def _measure_sparse(self, block: Points) -> np.ndarray:
        squares = np.sqrt(block.squares) ** 2  # Spark keeps the lengths, and not their squares
        costs = np.add.outer(self.lengths**2, squares)
        costs += (block.matrix @ self._doubled_columns).T
        # Only a centre of about the row's own length can be that near to it.
        cancelled = np.flatnonzero(costs < 2 * _CANCELLED * squares)

        def subtract(part: slice) -> None:
            centres, rows = np.divmod(cancelled[part], block.n_rows)
            costs[centres, rows] = squared_lengths(block.matrix[rows] - self._as_csr[centres])

        if len(cancelled):
            map_row_blocks(subtract, len(cancelled), self._as_csr.nnz // len(self), 8 * BLOCK_CELLS)
        return costs

    def _estimate(self, block: Points) -> tuple[np.ndarray, np.ndarray]:
        scores = _products(self._doubled_columns, block.matrix)
        scores += self.squares[:, np.newaxis]  # the row's own length changes no rank
        return scores, _ROUNDING * (block.squares + self.squares.max())

    def _costs_at(self, block: Points, chosen: np.ndarray) -> np.ndarray:
        differences = self.vectors.take(chosen, axis=0)
        differences -= block.matrix
        return np.einsum("ij,ij->i", differences, differences)

    @cached_property
    def _doubled_columns(self) -> np.ndarray:
        """The factors of the middle term in ``x² - 2xc + c²``."""
        return np.multiply(self.vectors.T, -2, order="C")

    @cached_property
    def _as_csr(self) -> CSR:
        return csr_matrix(self.vectors)


class BlockCentres(EuclideanCentres):
    """The same cost in the formula of Spark's block solver, which is exact on whole numbers."""

    def _measure(self, block: Points) -> np.ndarray:
        block = block.as_csr()
        costs = np.add((block.matrix @ self._doubled_columns).T, block.squares, order="C")
        return np.add(costs, self.squares[:, np.newaxis], out=costs)


class CosineCentres(Centres):
    """The cost is one minus the cosine of the angle."""

    def _measure(self, block: Points) -> np.ndarray:
        block = block.as_csr()
        products = (block.matrix @ self._columns).T
        cosines = np.divide(products, self.lengths[:, np.newaxis], order="C")
        cosines /= np.sqrt(block.squares)
        return np.subtract(1, cosines, out=cosines)

    def _estimate(self, block: Points) -> tuple[np.ndarray, np.ndarray]:
        return _products(self._opposites, block.matrix), _ROUNDING * np.sqrt(block.squares)

    def _costs_at(self, block: Points, chosen: np.ndarray) -> np.ndarray:
        products = np.einsum("ij,ij->i", self.vectors.take(chosen, axis=0), block.matrix)
        return 1 - products / self.lengths[chosen] / np.sqrt(block.squares)

    def pull(self, points: Points, weights: np.ndarray) -> np.ndarray:
        return weights / np.sqrt(points.squares)

    def moved(self, which: np.ndarray, means: np.ndarray) -> Self:
        centres = super().moved(which, means * (1 / Centres(means).lengths[:, np.newaxis]))
        centres.lengths[which] = 1  # Spark takes them to be exactly that
        return centres

    def shifts(self, earlier: Self) -> np.ndarray:
        products = np.einsum("ij,ij->i", earlier.vectors, self.vectors)
        return 1 - products / earlier.lengths / self.lengths

    @cached_property
    def _columns(self) -> np.ndarray:
        return np.ascontiguousarray(self.vectors.T)

    @cached_property
    def _opposites(self) -> np.ndarray:
        """For each centre, a column of length 1 that points away from it."""
        return self._columns / -self.lengths


def _products(columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """``(rows @ columns).T``, laid out by column."""
    products = np.empty((columns.shape[1], len(rows)))
    step = max(_SMALL_PRODUCT // columns.size, _LEAST_ROWS)
    for start in range(0, len(rows), step):
        np.matmul(columns.T, rows[start : start + step].T, out=products[:, start : start + step])
    return products


def _first_true(mask: np.ndarray) -> np.ndarray:
    """``mask.argmax(axis=0)`` for each column that has a True, in a fraction of the time."""
    countdown = np.arange(len(mask), 0, -1, dtype=np.min_scalar_type(len(mask)))
    return len(mask) - (mask.view(np.uint8) * countdown[:, np.newaxis]).max(axis=0)
