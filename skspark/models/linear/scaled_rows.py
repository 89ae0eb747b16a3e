"""The training rows as Spark's optimisers see them: each feature divided by its deviation."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from skspark.exceptions import InputError
from skspark.models.training import TrainingRows
from skspark.numerics import Matrix, moments, parallel_map, require_within
from skspark.numerics.views import row_view, transposed_view

RowLoss = Callable[[np.ndarray, np.ndarray, np.ndarray], tuple[Any, np.ndarray]]
"""From margins (one row for each margin of the model), labels and weights, to the weighted sum of
the losses and its slope in each margin. It may overwrite the margins."""

MAX_COEFFICIENTS = 30_000_000
"""An optimiser holds about 30 vectors of this length."""

# A block is still in a core's cache when the gradient needs it again after the margins.
_BLOCK_CELLS = 1 << 18


class Sample(NamedTuple):
    """The rows that have weight, and each feature's weighted mean and standard deviation."""

    matrix: Matrix
    labels: np.ndarray
    weights: np.ndarray
    mean: np.ndarray
    deviation: np.ndarray

    @classmethod
    def of(cls, rows: TrainingRows) -> Sample:
        matrix, labels, weights = rows.features.matrix, rows.labels, rows.weights
        # Where one weight swallows the rest in their sum, no variance can be worked out.
        kept = weights > 0 if weights.sum() > weights.max() else weights == weights.max()
        if not kept.all():
            matrix, labels, weights = (item[kept] for item in (matrix, labels, weights))
        return cls(matrix, labels, weights, *mean_and_deviation(matrix, weights, "a feature"))


def mean_and_deviation(
    matrix: Matrix, weights: np.ndarray, what: str
) -> tuple[np.ndarray, np.ndarray]:
    """Of each column. The deviation is that of a sample, and exactly 0 for a constant."""
    is_even = (weights == weights[0]).all()
    mean, variance = moments(matrix, None if is_even else weights / weights.max())
    if not np.isfinite(variance).all():
        raise InputError(f"{what} is too large to have a finite variance. Scale it down.")
    return mean, np.sqrt(variance.clip(0))


class Block(NamedTuple):
    """Some consecutive rows, as views."""

    matrix: Matrix
    transposed: Any
    labels: np.ndarray
    weights: np.ndarray


class ScaledRows:
    """The mean loss of a linear model on standardised features, and its gradient.

    A *solution* has a row for each margin: the coefficients, and then the intercept. It leaves out
    constant features, whose coefficients are 0. Scaling and centring are done to the solution, so
    the matrix stays as it is.
    """

    def __init__(
        self, sample: Sample, *, has_intercept: bool, is_centred: bool, n_margins: int = 1
    ) -> None:
        matrix = sample.matrix
        self.width = matrix.shape[1]
        (self.varying,) = np.nonzero(sample.deviation)
        self.shape = (n_margins, len(self.varying) + 1)
        remedy = "Select fewer features, or merge classes."
        require_within(n_margins * len(self.varying), MAX_COEFFICIENTS, "coefficients", remedy)
        self.deviation = sample.deviation[self.varying]
        self._centre = sample.mean[self.varying] * is_centred
        self._has_intercept = has_intercept
        self._total_weight = sample.weights.sum()
        self._columns = self.varying
        if sparse.issparse(matrix) and 2 * len(self.varying) < self.width:
            # Hashed text leaves most columns empty, and visiting those would be most of the work.
            matrix, self._columns = matrix[:, self.varying], np.arange(len(self.varying))
        self._cells = matrix.size
        self._blocks = _split_into_blocks(matrix, sample.labels, sample.weights, n_margins)

    def centred(self, solution: np.ndarray) -> np.ndarray:
        """The solution with the margins that ``solution`` has on features that are not centred."""
        shifts = solution[:, :-1] @ (self._centre / self.deviation)
        return np.column_stack([solution[:, :-1], solution[:, -1] + shifts])

    def unscaled(self, x: np.ndarray) -> np.ndarray:
        """A solution, which may be flattened, for all the features as they were given."""
        coefficients, intercepts = self._unscaled(x, self.varying, self.width)
        return np.column_stack([coefficients, intercepts])

    def _unscaled(
        self, x: np.ndarray, columns: np.ndarray, width: int
    ) -> tuple[np.ndarray, np.ndarray]:
        solution = x.reshape(self.shape)
        varying = solution[:, :-1] / self.deviation
        coefficients = np.zeros((len(solution), width))
        coefficients[:, columns] = varying
        return coefficients, solution[:, -1] - varying @ self._centre

    def mean_loss(self, row_loss: RowLoss, x: np.ndarray) -> tuple[Any, np.ndarray]:
        """The weighted mean of ``row_loss`` at a flattened solution, and its gradient."""
        coefficients, intercepts = self._unscaled(x, self._columns, self._blocks[0].matrix.shape[1])
        is_small = len(self._blocks) == 1

        def totals(block: Block) -> tuple[Any, np.ndarray, np.ndarray]:
            margins = np.ascontiguousarray((block.matrix @ coefficients.T).T)
            margins += intercepts[:, np.newaxis]
            loss, slopes = row_loss(margins, block.labels, block.weights)
            # With classes of equal size this sum starts as rounding noise, whose sign steers
            # OWL-QN. Spark adds a small table in row order, so that gives the same noise.
            total = slopes.cumsum(axis=1)[:, -1] if is_small else slopes.sum(axis=1)
            return loss, block.transposed @ slopes.T, total

        parts = parallel_map(totals, self._blocks, self._cells)
        loss, by_column, by_intercept = (sum(part[1:], part[0]) for part in zip(*parts))
        gradient = np.empty(self.shape)
        centred = by_column[self._columns].T - by_intercept[:, np.newaxis] * self._centre
        gradient[:, :-1] = centred / self.deviation
        gradient[:, -1] = by_intercept if self._has_intercept else 0.0
        return loss / self._total_weight, gradient.ravel() / self._total_weight


def _split_into_blocks(
    matrix: Matrix, labels: np.ndarray, weights: np.ndarray, n_margins: int
) -> list[Block]:
    n_rows, width = matrix.shape
    # Each block returns a whole gradient, which must stay small beside the block.
    cells = max(_BLOCK_CELLS, 8 * n_margins * width)
    step = max(1, cells // (matrix.size // n_rows + 2 * n_margins))  # CSR's size is its entries
    blocks = []
    for start in range(0, n_rows, step):
        view = row_view(matrix, rows := slice(start, start + step))
        blocks.append(Block(view, transposed_view(view), labels[rows], weights[rows]))
    return blocks
