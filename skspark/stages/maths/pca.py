from collections.abc import Callable

import numpy as np

from skspark.base import EntryMap, VectorStage, integer, learned, param
from skspark.exceptions import InputError
from skspark.jvm.svd import left_singular_vectors
from skspark.numerics import Matrix, map_row_blocks, require_within, to_dense
from skspark.numerics.statistics import approximate_centre, slot_totals
from skspark.table import ScalarColumn, Slots, VectorColumn

MAX_FEATURES = 20_000
_NARROW = 500  # so few features that their whole covariance is decomposed in no time


class PCA(VectorStage):
    """Project onto the directions of greatest variance, without centring the rows.

    With fewer rows than features, rounding errors decide the sign of a direction, in Spark too.

    Parameters
    ----------
    input_col : str, default=None
        The vector column. By default, X is the vector.
    output_col : str, default=None
        The vector column to append. By default the matrix is returned alone.
    k : int, default=None
        How many directions to keep. Required.

    Attributes
    ----------
    pc_ : ndarray of shape (n_features, k)
        The directions, as columns.
    explained_variance_ : ndarray of shape (k,)
        Each direction's share of the total variance.

    Examples
    --------
    >>> from skspark import PCA
    >>> PCA(k=1).fit_transform([[3.0, 4.0], [6.0, 8.0]])
    array([[ -5.],
           [-10.]])
    """

    k: int = param(None, integer(1), required=True)

    pc_: np.ndarray = learned()
    explained_variance_: np.ndarray = learned()

    def _fit_vector(self, vector: VectorColumn, label: ScalarColumn | None) -> None:
        require_within(vector.width, MAX_FEATURES, "features", "Select or hash them down first.")
        if self.k > vector.width:
            raise InputError(
                f"k is {self.k}, but {vector.title} has {vector.width} feature(s). Lower k."
            )
        if len(vector) == 1:
            raise InputError(f"{vector.title} has 1 sample, and so no variance. Pass more rows.")
        kept = max(len(vector) + 1, self.k)
        if vector.width > max(_NARROW, kept + len(vector)):
            rows, expand = _compress(to_dense(vector.matrix), kept)
        else:
            rows, expand = vector.matrix, np.ndarray.copy
        covariance = _covariance(rows)
        if not np.isfinite(covariance).all():
            values = vector.entries
            vector.refuse_values(
                ~(abs(values) < 1e150), "which has no variance", "Fill it with Imputer."
            )
        directions, variances = left_singular_vectors(covariance)
        self.pc_ = expand(directions[:, : self.k])
        self.explained_variance_ = variances[: self.k] / variances.sum()

    def _transform_vector(self, vector: VectorColumn) -> VectorColumn:
        projected = vector.require_width(len(self.pc_)).matrix @ self.pc_
        return VectorColumn("pca", projected, Slots(self.pc_.shape[1]))

    @property
    def _refuses_nan(self) -> bool:
        return True  # in fit; Spark's transform passes it


def _compress(matrix: np.ndarray, kept: int) -> tuple[np.ndarray, Callable[..., np.ndarray]]:
    """Wide rows in fewer coordinates, and the function that takes directions back to features.

    All but `kept` features are rotated into one coordinate for each row, which loses nothing.
    LAPACK's signs follow from the leading features that vary, so those stay as they are.
    """
    shifted = matrix - matrix[0]
    first = shifted.any(axis=0).argmax()
    leading, others = np.hsplit(np.roll(shifted, -first, axis=1), [kept])
    basis, coordinates = np.linalg.qr(others.T)

    def expand(directions: np.ndarray) -> np.ndarray:
        return np.roll(np.vstack([directions[:kept], basis @ directions[kept:]]), first, axis=0)

    return np.hstack([leading, coordinates.T]), expand


def _covariance(matrix: Matrix) -> np.ndarray:
    n_rows, width = matrix.shape
    if isinstance(matrix, np.ndarray):
        centre = approximate_centre(matrix)

        def summarise(rows: slice) -> np.ndarray:
            block = matrix[rows] if centre is None else matrix[rows] - centre
            return np.vstack([block.T @ block, np.ones(len(block)) @ block])

        summary = sum(map_row_blocks(summarise, n_rows, width, max(1 << 16, 16 * width * width)))
        products, sums = summary[:-1], summary[-1]  # type: ignore[index]
    else:
        # Shifting a slot fills it, but only one that is mostly filled can have a large mean.
        filled = slot_totals(matrix) > n_rows / 2
        shift = EntryMap(np.subtract, np.ravel(matrix.mean(axis=0)) * filled)
        shifted = shift.on_all(VectorColumn("", matrix, Slots(width))).csr
        products, sums = (shifted.T @ shifted).toarray(), np.ravel(shifted.sum(axis=0))
    return (products - np.outer(sums, sums) / n_rows) / (n_rows - 1)
