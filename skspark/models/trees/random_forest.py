import numpy as np

from skspark.base import InSpark, integer, param
from skspark.models.base import Regressor
from skspark.models.training import TrainingRows
from skspark.models.trees.base import Ensemble, TreeClassifier, normalise_rows
from skspark.models.trees.training.grower import sample_counts
from skspark.models.trees.training.settings import MAX_TREES
from skspark.models.trees.training.subsets import subset_size
from skspark.numerics import require_within
from skspark.table import VectorColumn


class RandomForest(Ensemble):
    """Trees that were grown independently, and have equal weight."""

    num_trees: int = param(20, integer(1))
    feature_subset_strategy: str = param("auto", str)
    bootstrap: bool = param(True, bool)

    def _grow(self, rows: TrainingRows, seed: int) -> None:
        n_trees, (n_rows, width) = int(self.num_trees), rows.features.data.shape
        require_within(n_trees, MAX_TREES, "trees", "Lower num_trees.")
        n_features = subset_size(self.feature_subset_strategy, width, n_trees, rows.n_classes > 0)
        counts = sample_counts(n_trees, n_rows, self.subsampling_rate, self.bootstrap, seed)
        self.trees_ = self._grow_together(rows, counts, n_features, seed)
        self.tree_weights_ = np.ones(n_trees)


class RandomForestClassifier(TreeClassifier, RandomForest):
    """A forest of classification trees, grown as Spark grows it.

    The raw prediction is the sum, over the trees, of each class's share of the row's leaf.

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
        A column to append with the index of the row's leaf in each tree.
    num_trees : int, default=20
        The number of trees. Changing it changes every tree.
    bootstrap : bool, default=True
        Whether a tree's sample may hold a row several times.
    subsampling_rate : float, default=1.0
        The size of each tree's sample, as a share of the rows.
    feature_subset_strategy : str, default="auto"
        How many features each node draws: "all", "sqrt", "log2", "onethird", a number such as "5"
        or a share such as "0.5". "auto" is "sqrt", or "all" for one tree.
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
    trees_ : list of Tree
        The nodes of each tree.
    tree_weights_ : ndarray of shape (n_trees,)
        Spark's weight for each tree, which is 1 and is not used.
    total_num_nodes_, num_classes_, num_features_ : int
        The number of nodes in all the trees, the number of classes, and the width of the vector.
    feature_importances_ : ndarray of shape (n_features,)
        Each feature's share of the gain over all splits, as Spark computes it.
    classes_ : ndarray of shape (n_classes,)
        The distinct labels in ``y``, or else Spark's class indices.

    Examples
    --------
    >>> from skspark.models import RandomForestClassifier
    >>> model = RandomForestClassifier(seed=1).fit([[0], [1], [2], [3]], list("nnyy"))
    >>> model.predict([[0.5], [4]])
    array(['n', 'y'], dtype='<U1')
    """

    in_spark = InSpark(model="RandomForestClassificationModel")

    def _node_values(self) -> list[np.ndarray]:
        return [normalise_rows(tree.stats) for tree in self.trees_]


class RandomForestRegressor(RandomForest, Regressor):
    """The mean of a forest of regression trees, grown as Spark grows it.

    Parameters
    ----------
    features_col : str, default=None
        The vector column. By default, all of X. A slot is categorical if its attribute says so.
    label_col, weight_col : str, default=None
        The columns of labels and of row weights, in place of ``y`` and ``sample_weight``.
    prediction_col : str, default=None
        The column to append, by default ``prediction``. An empty name omits it.
    leaf_col : str, default=None
        A column to append with the index of the row's leaf in each tree.
    num_trees : int, default=20
        The number of trees. Changing it changes every tree.
    bootstrap : bool, default=True
        Whether a tree's sample may hold a row several times.
    subsampling_rate : float, default=1.0
        The size of each tree's sample, as a share of the rows.
    feature_subset_strategy : str, default="auto"
        How many features each node draws: "all", "sqrt", "log2", "onethird", a number such as "5"
        or a share such as "0.5". "auto" is "onethird", or "all" for one tree.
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
    trees_ : list of Tree
        The nodes of each tree.
    tree_weights_ : ndarray of shape (n_trees,)
        Spark's weight for each tree, which is 1 and is not used.
    total_num_nodes_, num_features_ : int
        The number of nodes in all the trees, and the width of the vector.
    feature_importances_ : ndarray of shape (n_features,)
        Each feature's share of the gain over all splits, as Spark computes it.

    Examples
    --------
    >>> from skspark.models import RandomForestRegressor
    >>> model = RandomForestRegressor(seed=1).fit([[0], [1], [2], [3]], [1, 1, 5, 5])
    >>> model.predict([[0.5], [4]])
    array([...])
    """

    in_spark = InSpark(model="RandomForestRegressionModel")

    def _predict(self, features: VectorColumn) -> np.ndarray:
        return self._sums(features)[:, 0] / len(self.trees_)
