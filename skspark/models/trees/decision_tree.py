import numpy as np

from skspark.base import InSpark, cached, param
from skspark.models.base import Regressor
from skspark.models.trees.base import SingleTree, TreeClassifier
from skspark.table import Column, ScalarColumn, VectorColumn


class DecisionTreeClassifier(TreeClassifier, SingleTree):
    """Apply a classification tree that Spark trained.

    The raw prediction is the weight of each class in the row's leaf. NaN goes right at a
    threshold, and a value that is no known category goes the way that most categories do.

    Parameters
    ----------
    features_col, label_col : str, default=None
        The vector column, by default all of X, and the column that `score` prefers to ``y``.
    raw_prediction_col, probability_col, prediction_col : str, default=None
        The columns to append, by default under Spark's names. An empty name omits one.
    thresholds : list of float, default=None
        One for each class: the largest probability / threshold wins.
    leaf_col : str, default=None
        A column to append with the index of the row's leaf.
    weight_col, impurity, max_bins, min_info_gain, seed : object
        How Spark chose the splits. Kept for saving; they change no prediction.
    max_depth, min_instances_per_node, min_weight_fraction_per_node, prune_tree : object
        Where Spark stopped splitting. Kept only for saving.
    max_memory_in_mb, cache_node_ids, checkpoint_interval : object
        How Spark spread the work. Kept only for saving.

    Attributes
    ----------
    tree_ : Tree
        The nodes.
    depth_, num_nodes_, num_classes_, num_features_ : int
        The tree's depth and number of nodes, the number of classes, and the width of the vector.
    feature_importances_ : ndarray of shape (n_features,)
        Each feature's share of the gain over all splits, as Spark computes it.
    classes_ : ndarray of shape (n_classes,)
        Spark's class indices.
    """

    in_spark = InSpark(model="DecisionTreeClassificationModel")

    def _node_values(self) -> list[np.ndarray]:
        return [self.tree_.stats]


class DecisionTreeRegressor(SingleTree, Regressor):
    """Apply a regression tree that Spark trained.

    Parameters
    ----------
    features_col, label_col : str, default=None
        The vector column, by default all of X, and the column that `score` prefers to ``y``.
    prediction_col : str, default=None
        The column to append, by default ``prediction``. An empty name omits it.
    variance_col : str, default=None
        A column to append with the variance of the training labels in the row's leaf.
    leaf_col : str, default=None
        A column to append with the index of the row's leaf.
    weight_col, impurity, max_depth, min_instances_per_node, min_weight_fraction_per_node : object
        How Spark rated splits and where it stopped. Kept for saving; they change no prediction.
    seed, max_bins, min_info_gain, max_memory_in_mb, cache_node_ids, checkpoint_interval : object
        How Spark searched for splits and spread the work. Kept only for saving.

    Attributes
    ----------
    tree_ : Tree
        The nodes.
    depth_, num_nodes_, num_features_ : int
        The tree's depth and number of nodes, and the width of the vector.
    feature_importances_ : ndarray of shape (n_features,)
        Each feature's share of the gain over all splits, as Spark computes it.
    """

    variance_col: str | None = param(None, str, names="output")
    impurity: str = param("variance", str)

    in_spark = InSpark(model="DecisionTreeRegressionModel")

    def _predict(self, features: VectorColumn) -> np.ndarray:
        return self._sums(features)[:, 0]

    def _predictions(self, features: VectorColumn) -> dict[str, Column]:
        columns = super()._predictions(features)
        if self.variance_col:
            variances = self._walker.collect(features.matrix, self._variance_table)
            columns["variance_col"] = ScalarColumn("", variances[:, 0])
        return columns

    @cached
    def _variance_table(self) -> np.ndarray:
        weight, total, squares = self.tree_.stats.T
        variances = (squares - total * total / weight) / weight
        return self._walker.arrange([np.where(weight == 0, 0.0, variances)])
