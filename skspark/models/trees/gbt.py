import numpy as np
from scipy.special import expit

from skspark.base import InSpark, integer, param, real
from skspark.models.base import Regressor
from skspark.models.classifier import ProbabilisticClassifier, two_class_scores
from skspark.models.trees.base import Ensemble
from skspark.table import VectorColumn


class BoostedTrees(Ensemble):
    """Regression trees that each correct the weighted sum of those before them."""

    max_iter: int = param(20, integer(0))
    step_size: float = param(0.1, real(0, 1, closed="right"))
    feature_subset_strategy: str = param("all", str)
    impurity: str = param("variance", str)
    validation_indicator_col: str | None = param(None, str)
    validation_tol: float = param(0.01, real(0))

    _normalises_each_tree = False

    def _node_values(self) -> list[np.ndarray]:
        return [values * w for values, w in zip(super()._node_values(), self.tree_weights_)]


class GBTClassifier(BoostedTrees, ProbabilisticClassifier):
    """Apply gradient-boosted trees that Spark trained on two classes.

    For a weighted sum ``m``, the raw prediction is ``[-m, m]`` and the probability of class 1 is
    ``1 / (1 + exp(-2 * m))``.

    Parameters
    ----------
    features_col, label_col : str, default=None
        The vector column, by default all of X, and the column that `score` prefers to ``y``.
    raw_prediction_col, probability_col, prediction_col : str, default=None
        The columns to append, by default under Spark's names. An empty name omits one.
    thresholds : list of float, default=None
        One for each class: the largest probability / threshold wins.
    leaf_col : str, default=None
        A column to append with the index of the row's leaf in each tree.
    weight_col, impurity, max_depth, min_instances_per_node, min_weight_fraction_per_node : object
        How Spark rated splits and where it stopped. Kept for saving; they change no prediction.
    loss_type, max_iter, step_size, subsampling_rate, feature_subset_strategy : object
        How Spark added trees. Kept only for saving.
    validation_indicator_col, validation_tol : object
        When Spark stopped early. Kept only for saving.
    seed, max_bins, min_info_gain, max_memory_in_mb, cache_node_ids, checkpoint_interval : object
        How Spark searched for splits and spread the work. Kept only for saving.

    Attributes
    ----------
    trees_ : list of Tree
        The nodes of each tree.
    tree_weights_ : ndarray of shape (n_trees,)
        The factor on each tree's prediction.
    total_num_nodes_, num_classes_, num_features_ : int
        The number of nodes in all the trees, the number of classes, and the width of the vector.
    feature_importances_ : ndarray of shape (n_features,)
        Each feature's share of the gain over all splits, as Spark computes it.
    classes_ : ndarray of shape (n_classes,)
        Spark's class indices.
    """

    loss_type: str = param("logistic", str)

    in_spark = InSpark(model="GBTClassificationModel")

    @property
    def num_classes_(self) -> int:
        return 2

    def _raw(self, features: VectorColumn) -> np.ndarray:
        return two_class_scores(self._sums(features))

    def _probability(self, raw: np.ndarray) -> np.ndarray:
        return expit(2 * raw)


class GBTRegressor(BoostedTrees, Regressor):
    """Apply gradient-boosted regression trees that Spark trained.

    Parameters
    ----------
    features_col, label_col : str, default=None
        The vector column, by default all of X, and the column that `score` prefers to ``y``.
    prediction_col : str, default=None
        The column to append, by default ``prediction``. An empty name omits it.
    leaf_col : str, default=None
        A column to append with the index of the row's leaf in each tree.
    weight_col, impurity, max_depth, min_instances_per_node, min_weight_fraction_per_node : object
        How Spark rated splits and where it stopped. Kept for saving; they change no prediction.
    loss_type, max_iter, step_size, subsampling_rate, feature_subset_strategy : object
        How Spark added trees. Kept only for saving.
    validation_indicator_col, validation_tol : object
        When Spark stopped early. Kept only for saving.
    seed, max_bins, min_info_gain, max_memory_in_mb, cache_node_ids, checkpoint_interval : object
        How Spark searched for splits and spread the work. Kept only for saving.

    Attributes
    ----------
    trees_ : list of Tree
        The nodes of each tree.
    tree_weights_ : ndarray of shape (n_trees,)
        The factor on each tree's prediction.
    total_num_nodes_, num_features_ : int
        The number of nodes in all the trees, and the width of the vector.
    feature_importances_ : ndarray of shape (n_features,)
        Each feature's share of the gain over all splits, as Spark computes it.
    """

    loss_type: str = param("squared", str)

    in_spark = InSpark(model="GBTRegressionModel")

    def _predict(self, features: VectorColumn) -> np.ndarray:
        return self._sums(features)[:, 0]
