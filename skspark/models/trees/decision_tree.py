import numpy as np

from skspark.base import InSpark, cached, param
from skspark.models.base import Regressor
from skspark.models.trees.base import SingleTree, TreeClassifier
from skspark.table import Column, ScalarColumn, VectorColumn


class DecisionTreeClassifier(TreeClassifier, SingleTree):
    """A classification tree, grown as Spark grows it.

    The raw prediction is the weight of each class in the row's leaf. NaN goes right at a
    threshold, and a value that is no known category goes the way that most categories do.

    Parameters
    ----------
    features_col : str, default=None
        The vector column. By default, all of X. A slot is categorical if its attribute says so.
    label_col, weight_col : str, default=None
        The columns of labels and of row weights, in place of ``y`` and ``sample_weight``.
    raw_prediction_col, probability_col, prediction_col : str, default=None
        The columns to append, by default under Spark's names. An empty name omits one.
    thresholds : list of float, default=None
        One for each class: the largest probability / threshold wins.
    leaf_col : str, default=None
        A column to append with the index of the row's leaf.
    impurity : {"gini", "entropy"}, default="gini"
        What a split lowers.
    prune_tree : bool, default=True
        Whether two leaves that predict the same class become one.
    max_depth : int, default=5
        The most splits between the root and a leaf, up to 30.
    max_bins : int, default=32
        The most ranges that a continuous feature is cut into, and the most categories of another.
    min_instances_per_node : int, default=1
        The fewest rows on either side of a split.
    min_weight_fraction_per_node : float, default=0.0
        The least share of all the weight on either side of a split.
    min_info_gain : float, default=0.0
        The least that a split must lower the impurity by.
    seed : int, default=None
        A seed gives the model that it gives in Spark. None stands for Scala's default.
    max_memory_in_mb : int, default=256
        How many nodes Spark splits at once. It matters only where nodes draw some of the features.
    cache_node_ids, checkpoint_interval : bool and int
        How Spark spreads the work. Kept for saving; they have no effect here.

    Attributes
    ----------
    tree_ : Tree
        The nodes.
    depth_, num_nodes_, num_classes_, num_features_ : int
        The tree's depth and number of nodes, the number of classes, and the width of the vector.
    feature_importances_ : ndarray of shape (n_features,)
        Each feature's share of the gain over all splits, as Spark computes it.
    classes_ : ndarray of shape (n_classes,)
        The distinct labels in ``y``, or else Spark's class indices.

    Examples
    --------
    >>> from skspark.models import DecisionTreeClassifier
    >>> model = DecisionTreeClassifier().fit([[0], [1], [2], [3]], list("nnyy"))
    >>> model.predict([[0.5], [4]])
    array(['n', 'y'], dtype='<U1')
    """

    in_spark = InSpark(model="DecisionTreeClassificationModel")

    def _node_values(self) -> list[np.ndarray]:
        return [self.tree_.stats]


class DecisionTreeRegressor(SingleTree, Regressor):
    """A regression tree, grown as Spark grows it.

    Parameters
    ----------
    features_col : str, default=None
        The vector column. By default, all of X. A slot is categorical if its attribute says so.
    label_col, weight_col : str, default=None
        The columns of labels and of row weights, in place of ``y`` and ``sample_weight``.
    prediction_col : str, default=None
        The column to append, by default ``prediction``. An empty name omits it.
    variance_col : str, default=None
        A column to append with the variance of the training labels in the row's leaf.
    leaf_col : str, default=None
        A column to append with the index of the row's leaf.
    impurity : {"variance"}, default="variance"
        What a split lowers.
    max_depth : int, default=5
        The most splits between the root and a leaf, up to 30.
    max_bins : int, default=32
        The most ranges that a continuous feature is cut into, and the most categories of another.
    min_instances_per_node : int, default=1
        The fewest rows on either side of a split.
    min_weight_fraction_per_node : float, default=0.0
        The least share of all the weight on either side of a split.
    min_info_gain : float, default=0.0
        The least that a split must lower the impurity by.
    seed : int, default=None
        A seed gives the model that it gives in Spark. None stands for Scala's default.
    max_memory_in_mb : int, default=256
        How many nodes Spark splits at once. It matters only where nodes draw some of the features.
    cache_node_ids, checkpoint_interval : bool and int
        How Spark spreads the work. Kept for saving; they have no effect here.

    Attributes
    ----------
    tree_ : Tree
        The nodes.
    depth_, num_nodes_, num_features_ : int
        The tree's depth and number of nodes, and the width of the vector.
    feature_importances_ : ndarray of shape (n_features,)
        Each feature's share of the gain over all splits, as Spark computes it.

    Examples
    --------
    >>> from skspark.models import DecisionTreeRegressor
    >>> model = DecisionTreeRegressor().fit([[0], [1], [2], [3]], [1, 1, 5, 5])
    >>> model.predict([[0.5], [4]])
    array([1., 5.])
    """

    variance_col: str | None = param(None, str, names="output")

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
