import numpy as np

from skspark.base import InSpark, integer, param
from skspark.models.base import Regressor
from skspark.models.trees.base import Ensemble, TreeClassifier, normalise_rows
from skspark.table import VectorColumn


class RandomForest(Ensemble):
    """Trees that were grown independently, and have equal weight."""

    num_trees: int = param(20, integer(1))
    feature_subset_strategy: str = param("auto", str)
    bootstrap: bool = param(True, bool)


class RandomForestClassifier(TreeClassifier, RandomForest):
    """Apply a forest of classification trees that Spark trained.

    The raw prediction is the sum, over the trees, of each class's share of the row's leaf.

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
    impurity, max_depth, min_instances_per_node, min_weight_fraction_per_node, prune_tree : object
        How Spark rated splits and where it stopped. Kept for saving; they change no prediction.
    num_trees, bootstrap, subsampling_rate, feature_subset_strategy, seed, weight_col : object
        How Spark varied the trees and weighted the rows. Kept only for saving.
    max_bins, min_info_gain, max_memory_in_mb, cache_node_ids, checkpoint_interval : object
        How Spark searched for splits and spread the work. Kept only for saving.

    Attributes
    ----------
    trees_ : list of Tree
        The nodes of each tree.
    tree_weights_ : ndarray of shape (n_trees,)
        Spark's weight for each tree, which is 1 and is not used.
    total_num_nodes_, num_classes_, num_features_ : int
        The number of nodes in all the trees, the number of classes, and the width of the vector.
    feature_importances_ : ndarray of shape (n_features,)
        Each feature's share of the gain over all splits, as Spark computes it.
    classes_ : ndarray of shape (n_classes,)
        Spark's class indices.
    """

    in_spark = InSpark(model="RandomForestClassificationModel")

    def _node_values(self) -> list[np.ndarray]:
        return [normalise_rows(tree.stats) for tree in self.trees_]


class RandomForestRegressor(RandomForest, Regressor):
    """Apply a forest of regression trees that Spark trained, and take their mean.

    Parameters
    ----------
    features_col, label_col : str, default=None
        The vector column, by default all of X, and the column that `score` prefers to ``y``.
    prediction_col : str, default=None
        The column to append, by default ``prediction``. An empty name omits it.
    leaf_col : str, default=None
        A column to append with the index of the row's leaf in each tree.
    impurity, max_depth, min_instances_per_node, min_weight_fraction_per_node : object
        How Spark rated splits and where it stopped. Kept for saving; they change no prediction.
    num_trees, bootstrap, subsampling_rate, feature_subset_strategy, seed, weight_col : object
        How Spark varied the trees and weighted the rows. Kept only for saving.
    max_bins, min_info_gain, max_memory_in_mb, cache_node_ids, checkpoint_interval : object
        How Spark searched for splits and spread the work. Kept only for saving.

    Attributes
    ----------
    trees_ : list of Tree
        The nodes of each tree.
    tree_weights_ : ndarray of shape (n_trees,)
        Spark's weight for each tree, which is 1 and is not used.
    total_num_nodes_, num_features_ : int
        The number of nodes in all the trees, and the width of the vector.
    feature_importances_ : ndarray of shape (n_features,)
        Each feature's share of the gain over all splits, as Spark computes it.
    """

    impurity: str = param("variance", str)

    in_spark = InSpark(model="RandomForestRegressionModel")

    def _predict(self, features: VectorColumn) -> np.ndarray:
        return self._sums(features)[:, 0] / len(self.trees_)
