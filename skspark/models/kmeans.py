from typing import Any

import numpy as np

from skspark._sklearn import ClusterMixin
from skspark.base import LONG, cached, integer, learned, one_of, param, public_method, real
from skspark.base.read_only import read_only
from skspark.exceptions import InputError
from skspark.models.base import Predictor, require_shape
from skspark.models.clustering.centres import BlockCentres, Centres, CosineCentres, EuclideanCentres
from skspark.models.clustering.first_centres import random_centres, spread_centres
from skspark.models.clustering.lloyd import Clustering, lloyd
from skspark.models.clustering.points import Points
from skspark.models.training import TrainingRows, weights_of
from skspark.numerics import require_within
from skspark.numerics.progress import progress
from skspark.table import NOMINAL, Attribute, Column, ScalarColumn, VectorColumn

MAX_CLUSTERS = 10_000


class KMeans(ClusterMixin, Predictor):
    """Find ``k`` cluster centres, and assign each row to the nearest.

    Parameters
    ----------
    features_col : str, default=None
        The column of vectors or lists. By default, all of X.
    prediction_col : str, default=None
        The column to append, by default ``prediction``.
    weight_col : str, default=None
        The column of the rows' weights. They move the centres, but do not choose the first ones.
    k : int, default=2
        The number of clusters, up to 10,000. Rows that repeat can leave fewer.
    distance_measure : {"euclidean", "cosine"}, default="euclidean"
        What "nearest" means. NaN is refused, and so is a vector of zeros for the cosine.
    init_mode : {"k-means||", "random"}, default="k-means||"
        Whether the first centres are spread over the data, or are ``k`` random rows.
    init_steps : int, default=2
        The rounds in which "k-means||" draws about ``2 * k`` candidates for the first centres.
    seed : int, default=None
        It decides the first centres. By default, the fixed one that Spark has in Scala.
    max_iter : int, default=20
        The most times that the centres move.
    tol : float, default=1e-4
        Training ends once no centre moves further than this.
    solver : {"auto", "row", "block"}, default="auto"
        Which of Spark's two formulas measures the distances in training. They differ in rounding,
        which decides between centres that are equally near. "auto" is "block" only where there
        are more features than rows.
    max_block_size_in_mb : float, default=0.0
        How many rows Spark's block solver takes at once. Kept only for saving.
    intermediate_storage_level : str, default="MEMORY_AND_DISK"
        Where Spark caches the rows. Kept only for saving.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
        The centres, in the order of their indices. There may be fewer than ``k``.
    labels_ : ndarray of shape (n_rows,)
        The cluster of each training row. It is neither pickled nor saved: use `predict` then.
    training_cost_ : float
        The weighted sum of the squared distances, or of one minus the cosines, from the training
        rows to their centres. As in Spark, it is taken before the centres' last move.
    n_iter_ : int
        How often the centres moved.
    num_features_ : int
        The width of the vector.

    Examples
    --------
    >>> from skspark.models import KMeans
    >>> model = KMeans(k=2, seed=1).fit([[0, 0], [1, 1], [9, 8], [8, 9]])
    >>> model.cluster_centers_
    array([[0.5, 0.5],
           [8.5, 8.5]])
    >>> model.predict([[7, 6], [1, 0]])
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
    training_cost_: float = learned(required=False, in_spark=False)
    n_iter_: int = learned(required=False, in_spark=False)

    spark_package = "clustering"

    @property
    def num_features_(self) -> int:
        return self.cluster_centers_.shape[1]

    def __getstate__(self) -> dict[str, Any]:
        """A model does not grow with the rows that it was trained on."""
        return {name: value for name, value in super().__getstate__().items() if name != "labels_"}

    def check_fitted(self) -> None:
        require_shape("cluster_centers_", self.cluster_centers_, None, None)

    @public_method
    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Return minus the cost of X, as ``training_cost_`` defines it, so that more is better.

        As in every predictor's ``score``, only ``sample_weight`` weighs the rows.
        """
        table = self.read_input(X)
        points = self._points(self._features(table))
        return -float((self._centres.costs(points) * weights_of(table, None, sample_weight)).sum())

    def _train(self, rows: TrainingRows) -> None:
        require_within(self.k, MAX_CLUSTERS, "clusters", "Lower k.")
        points = self._points(rows.features)
        if rows.features.dtype == np.float64:  # narrower values have taken their memory already
            points = points.laid_out_by_row()
        # Hashed text leaves most slots empty, and dense centres would spend their time on those.
        narrowed, used = points.without_unused_slots()
        found = self._cluster(narrowed, rows.weights, self._uses_blocks(*points.matrix.shape))
        self._refuse_degenerate(found, rows.features)
        centres = np.zeros((len(found.centres), len(used)))
        centres[:, used] = found.centres
        self.cluster_centers_ = read_only(centres, is_shared=False)
        self.training_cost_, self.n_iter_ = found.cost, found.n_iter
        self.labels_ = read_only(self._kind(found.centres).nearest(narrowed), is_shared=False)

    def _cluster(self, points: Points, weights: np.ndarray, uses_blocks: bool) -> Clustering:
        k, seed = int(self.k), self._seed_or_default(self.seed)
        steps = 0 if self.init_mode == "random" else int(self.init_steps)
        with progress(type(self).__name__, steps + int(self.max_iter), "rounds") as advance:
            if self.init_mode == "random":
                first = random_centres(points, k, seed)
            else:
                first = spread_centres(points, k, seed, steps, self._kind, advance)
            centres = self._kind(first)
            if uses_blocks and self.distance_measure == "cosine":
                centres = centres.moved(np.ones(len(first), bool), first)  # to the length 1
            elif uses_blocks:
                centres = BlockCentres(first)
            return lloyd(points, weights, centres, self.max_iter, self.tol, advance)

    def _uses_blocks(self, n_rows: int, width: int) -> bool:
        # Spark means to count the non-zero values here, but adds up the features' indices.
        return width > n_rows if self.solver == "auto" else self.solver == "block"

    def _refuse_degenerate(self, found: Clustering, features: VectorColumn) -> None:
        if self.distance_measure == "cosine" and not (abs(found.centres).sum(axis=1) > 0).all():
            raise InputError(f"the rows of {features.title} cancel out in a cluster. Raise k.")
        if not (np.isfinite(found.centres).all() and np.isfinite(found.cost)):
            raise InputError(f"{features.title} holds values too large to square. Scale them down.")

    def _predict(self, features: VectorColumn) -> np.ndarray:
        self._refuse_not_finite(features)
        return self._centres.nearest(self._points(features))

    def _predictions(self, features: VectorColumn) -> dict[str, Column]:
        clusters = self._predict(features)
        if self.output_names is None:  # a result alone is doubles, in whatever container
            return {"prediction_col": ScalarColumn("", clusters.astype(np.float64))}
        return {"prediction_col": ScalarColumn("", clusters, self._attribute)}

    @cached
    def _attribute(self) -> Attribute:
        return Attribute(NOMINAL, num_values=len(self.cluster_centers_))

    def _points(self, features: VectorColumn) -> Points:
        points, remedy = Points.of(features), "Fill or drop such rows first."
        features.refuse(np.isnan(points.squares), "which has NaN", remedy)
        if self.distance_measure == "cosine":
            features.refuse(points.squares == 0, "which has no direction to compare", remedy)
        return points

    @property
    def _kind(self) -> type[Centres]:
        return CosineCentres if self.distance_measure == "cosine" else EuclideanCentres

    @cached
    def _centres(self) -> Centres:
        return self._kind(self.cluster_centers_)
