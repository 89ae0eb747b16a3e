import numpy as np
from sklearn.utils import Tags

from skspark.base import LONG, cached, integer, learned, one_of, param, real
from skspark.models.base import Predictor, require_shape
from skspark.numerics import Matrix, entry_rows, map_row_blocks, to_dense
from skspark.table import VectorColumn

# Dot products lose digits, so distances within this share of the squared norms are measured again.
_ROUNDING = 1e-12


class KMeans(Predictor):
    """Assign rows to the nearest of the cluster centres that Spark found.

    Parameters
    ----------
    features_col : str, default=None
        The column of vectors or lists. By default, all of X.
    prediction_col : str, default=None
        The column to append, by default ``prediction``.
    distance_measure : {"euclidean", "cosine"}, default="euclidean"
        What "nearest" means. NaN is refused, and so is a vector of zeros for the cosine.
    k, weight_col, init_mode, init_steps, seed, max_iter, tol : object
        How Spark trained it. Kept for saving; they change no prediction.
    solver, max_block_size_in_mb, intermediate_storage_level : object
        How Spark spread the work. Kept only for saving.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
        The centres, in the order of their indices. There may be fewer than ``k``.
    num_features_ : int
        The width of the vector.

    Examples
    --------
    >>> import numpy as np
    >>> from skspark.models import KMeans
    >>> model = KMeans()
    >>> model.cluster_centers_ = np.array([[0.0, 0.0], [5.0, 5.0]])  # skspark.load sets this
    >>> model.predict([[4, 3], [1, 0]])
    array([1, 0], dtype=int32)
    """

    k: int = param(2, integer(2))
    distance_measure: str = param("euclidean", one_of("euclidean", "cosine"))
    init_mode: str = param("k-means||", one_of("k-means||", "random"))
    init_steps: int = param(2, integer(1))
    seed: int | None = param(None, LONG, saved="always")
    max_iter: int = param(20, integer(0))
    tol: float = param(1e-4, real(0))
    solver: str = param("auto", one_of("auto", "row", "block"))
    max_block_size_in_mb: float = param(0.0, real(0))
    intermediate_storage_level: str = param("MEMORY_AND_DISK", str, saved="since 4")

    cluster_centers_: np.ndarray = learned()

    spark_package = "clustering"

    @property
    def num_features_(self) -> int:
        return self.cluster_centers_.shape[1]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "clusterer"
        return tags

    def check_fitted(self) -> None:
        require_shape("cluster_centers_", self.cluster_centers_, None, None)

    def _predict(self, features: VectorColumn) -> np.ndarray:
        matrix, squares = features.matrix, _squared_norms(features.matrix)
        nearest, remedy = self._by_distance, "Fill or drop such rows first."
        features.refuse(np.isnan(squares), "which has NaN", remedy)
        if self.distance_measure == "cosine":
            features.refuse(squares == 0, "which has no direction to compare", remedy)
            nearest = self._by_angle
        n_rows, k = len(features), len(self.cluster_centers_)
        blocks = map_row_blocks(lambda rows: nearest(matrix[rows], squares[rows]), n_rows, k)
        return np.concatenate(blocks, dtype=np.int32)

    @cached
    def _centres(self) -> tuple[np.ndarray, np.ndarray]:
        """The centres as columns, and their squared norms."""
        return np.ascontiguousarray(self.cluster_centers_.T), _squared_norms(self.cluster_centers_)

    def _by_angle(self, block: Matrix, squares: np.ndarray) -> np.ndarray:
        centres, centre_squares = self._centres
        cosines = block @ centres / np.sqrt(centre_squares) / np.sqrt(squares)[:, np.newaxis]
        return np.fmin(1 - cosines, np.inf).argmin(axis=1)

    def _by_distance(self, block: Matrix, squares: np.ndarray) -> np.ndarray:
        centres, centre_squares = self._centres
        distances = centre_squares - 2 * (block @ centres)  # the row's own norm changes no order
        nearest = distances.argmin(axis=1)
        smallest = distances[np.arange(len(nearest)), nearest]
        tie_limit = smallest + _ROUNDING * (squares + centre_squares.max())
        (near_ties,) = np.nonzero((distances <= tie_limit[:, np.newaxis]).sum(axis=1) != 1)

        def measure_exactly(part: slice) -> None:
            rows = to_dense(block[near_ties[part]])
            exact = np.array([_squared_norms(rows - centre) for centre in self.cluster_centers_])
            nearest[near_ties[part]] = np.fmin(exact, np.inf).argmin(axis=0)

        if len(near_ties):
            map_row_blocks(measure_exactly, len(near_ties), self.num_features_)
        return nearest


def _squared_norms(matrix: Matrix) -> np.ndarray:
    if isinstance(matrix, np.ndarray):
        return np.einsum("ij,ij->i", matrix, matrix)
    return np.bincount(entry_rows(matrix), matrix.data**2, matrix.shape[0])
