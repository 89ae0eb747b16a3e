from typing import Any, ClassVar

import numpy as np
import pyarrow as pa
from scipy.special import expit

from skspark.base import InSpark, integer, param, public_method, real
from skspark.base.targets import read_y
from skspark.exceptions import InputError
from skspark.models.base import Regressor, require_option
from skspark.models.classifier import BinaryClassifier, ProbabilisticClassifier, two_class_scores
from skspark.models.training import (
    TrainingRows,
    as_signs,
    finite_labels,
    indexed_classes,
    weights_of,
)
from skspark.models.trees.base import Ensemble
from skspark.models.trees.training.bins import require_known_categories
from skspark.models.trees.training.boosting import LOSSES, RunningError, boost, while_improving
from skspark.models.trees.training.settings import MAX_TREES
from skspark.models.trees.training.subsets import subset_size
from skspark.numerics import require_within
from skspark.numerics.progress import progress
from skspark.table import Column, ScalarColumn, VectorColumn


class BoostedTrees(Ensemble):
    """Regression trees that each correct the weighted sum of those before them."""

    max_iter: int = param(20, integer(0))
    step_size: float = param(0.1, real(0, 1, closed="right"))
    feature_subset_strategy: str = param("all", str)
    validation_indicator_col: str | None = param(None, str)
    validation_tol: float = param(0.01, real(0))
    loss_type: str = param("squared", str)

    _normalises_each_tree = False
    _losses: ClassVar[tuple[str, ...]] = ("squared", "absolute")

    @property
    def n_iter_(self) -> int:
        return len(self.trees_)

    @property
    def _columns_beside_inputs(self) -> list[str | None]:
        return [*super()._columns_beside_inputs, self.validation_indicator_col]

    def _grow(self, rows: TrainingRows, seed: int) -> None:
        if not self.max_iter:
            raise InputError("max_iter is 0, which leaves no tree. Make it 1 or more.")
        require_within(self.max_iter, MAX_TREES, "trees", "Lower max_iter.")
        require_option("loss_type", self.loss_type, self._losses)
        loss = LOSSES[self.loss_type.lower()]
        n_features = subset_size(self.feature_subset_strategy, rows.features.width, 1, False)
        if self.validation_indicator_col:
            training, validation = _held_out(rows, rows.table[self.validation_indicator_col])
            trees = boost(self, training, loss, n_features, seed)
            trees = while_improving(trees, RunningError(validation, loss), self.validation_tol)
        else:
            trees = boost(self, rows, loss, n_features, seed)
        grown = []
        with progress(type(self).__name__, self.max_iter, "trees") as advance:
            for weighted_tree in trees:
                grown.append(weighted_tree)
                advance(1)
        self.trees_ = [tree for tree, _ in grown]
        self.tree_weights_ = np.array([weight for _, weight in grown], np.float64)

    def _targets(self, label: ScalarColumn) -> np.ndarray:
        """What the sum of the trees aims at, for labels that the model is evaluated on."""
        return finite_labels(label)

    def _errors(self, dataset: Any, loss: str, y: Any, sample_weight: Any) -> list[float]:
        require_option("loss", loss, self._losses)
        table = self.read_input(dataset)
        features, labels = self._features(table), self.true_labels(table, y)
        if labels is None or not len(features):
            raise InputError("there are no labels to evaluate on. Pass rows, and y or a label_col.")
        targets = self._targets(read_y(table, labels))
        weights = weights_of(table, self.weight_col, sample_weight)
        error = RunningError(
            TrainingRows(features, targets, 0, weights, table), LOSSES[loss.lower()]
        )
        return list(map(error.add, self.trees_, self.tree_weights_))

    def _node_values(self) -> list[np.ndarray]:
        return [values * w for values, w in zip(super()._node_values(), self.tree_weights_)]


class GBTClassifier(BoostedTrees, BinaryClassifier, ProbabilisticClassifier):
    """Gradient-boosted trees for two classes, grown as Spark grows them.

    For a weighted sum ``m``, the raw prediction is ``[-m, m]`` and the probability of class 1 is
    ``1 / (1 + exp(-2 * m))``.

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
    max_iter : int, default=20
        The most trees.
    step_size : float, default=0.1
        The weight of each tree after the first.
    loss_type : {"logistic"}, default="logistic"
        What the trees together lower.
    subsampling_rate : float, default=1.0
        The share of the rows that each tree is fitted to.
    feature_subset_strategy : str, default="all"
        How many features each node draws: "all", "sqrt", "log2", "onethird", a number such as "5"
        or a share such as "0.5".
    validation_indicator_col : str, default=None
        A boolean column. Its true rows are not trained on, and decide when to stop.
    validation_tol : float, default=0.01
        Training stops when a tree lowers their error by less than this share of it.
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
        The factor on each tree's prediction.
    total_num_nodes_, num_classes_, num_features_ : int
        The number of nodes in all the trees, the number of classes, and the width of the vector.
    feature_importances_ : ndarray of shape (n_features,)
        Each feature's share of the gain over all splits, as Spark computes it.
    classes_ : ndarray of shape (n_classes,)
        The distinct labels in ``y``, or else Spark's class indices.
    n_iter_ : int
        The number of trees.

    Examples
    --------
    >>> from skspark.models import GBTClassifier
    >>> model = GBTClassifier().fit([[0], [1], [2], [3]], list("nnyy"))
    >>> model.predict([[0.5], [4]])
    array(['n', 'y'], dtype='<U1')
    """

    loss_type: str = param("logistic", str)

    in_spark = InSpark(model="GBTClassificationModel")
    _losses = ("logistic",)

    def _read_labels(self, label: ScalarColumn) -> tuple[np.ndarray, int]:
        classes, _ = indexed_classes(label)  # as in Spark, more may be declared than occur
        if classes.max() > 1:
            raise InputError(
                f"{label.title} has {classes.max() + 1} classes. Only binary classification is "
                "supported. Use RandomForestClassifier, or scikit-learn's OneVsRestClassifier."
            )
        self._check_thresholds(2)
        return as_signs(classes), 0

    def _targets(self, label: ScalarColumn) -> np.ndarray:
        first, second = (np.asarray(label.data) == value for value in self.classes_)
        known = self.classes_.tolist()
        label.refuse(~(first | second), f"which is none of the classes {known}", "Drop such rows.")
        return as_signs(second)

    @public_method
    def evaluate_each_iteration(
        self, dataset: Any, y: Any = None, sample_weight: Any = None
    ) -> list[float]:
        """Return the mean loss after each tree, against ``y`` or else the label column."""
        return self._errors(dataset, self.loss_type, y, sample_weight)

    def _raw(self, features: VectorColumn) -> np.ndarray:
        return two_class_scores(self._sums(features))

    def _probability(self, raw: np.ndarray) -> np.ndarray:
        return expit(2 * raw)


class GBTRegressor(BoostedTrees, Regressor):
    """Gradient-boosted regression trees, grown as Spark grows them.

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
    max_iter : int, default=20
        The most trees.
    step_size : float, default=0.1
        The weight of each tree after the first.
    loss_type : {"squared", "absolute"}, default="squared"
        What the trees together lower.
    subsampling_rate : float, default=1.0
        The share of the rows that each tree is fitted to.
    feature_subset_strategy : str, default="all"
        How many features each node draws: "all", "sqrt", "log2", "onethird", a number such as "5"
        or a share such as "0.5".
    validation_indicator_col : str, default=None
        A boolean column. Its true rows are not trained on, and decide when to stop.
    validation_tol : float, default=0.01
        Training stops when a tree lowers their error by less than this share of it.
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
        The factor on each tree's prediction.
    total_num_nodes_, num_features_ : int
        The number of nodes in all the trees, and the width of the vector.
    feature_importances_ : ndarray of shape (n_features,)
        Each feature's share of the gain over all splits, as Spark computes it.
    n_iter_ : int
        The number of trees.

    Examples
    --------
    >>> from skspark.models import GBTRegressor
    >>> model = GBTRegressor().fit([[0], [1], [2], [3]], [1, 1, 5, 5])
    >>> model.predict([[0.5], [4]])
    array([1., 5.])
    """

    in_spark = InSpark(model="GBTRegressionModel")

    @public_method
    def evaluate_each_iteration(
        self, dataset: Any, loss: str, y: Any = None, sample_weight: Any = None
    ) -> list[float]:
        """Return the mean "squared" or "absolute" ``loss`` after each tree.

        It is measured against ``y``, or else the label column.
        """
        return self._errors(dataset, loss, y, sample_weight)

    def _predict(self, features: VectorColumn) -> np.ndarray:
        return self._sums(features)[:, 0]


def _held_out(rows: TrainingRows, indicator: Column) -> tuple[TrainingRows, TrainingRows]:
    """The rows that the indicator marks false and true. Those with null are in neither."""
    column = indicator.as_scalar()
    if column.type != pa.bool_():
        raise column.wrong_type("booleans", "Mark the validation rows with True.")
    require_known_categories(rows.features)
    parts = []
    for marked in (False, True):
        (own,) = np.nonzero(column.numbers() == marked)
        if not rows.weights[own].any():
            raise InputError(
                f"{column.title} is {marked} in no row with any weight. Mark some rows."
            )
        features, labels, weights = rows.features.take(own), rows.labels[own], rows.weights[own]
        parts.append(rows._replace(features=features, labels=labels, weights=weights))
    return parts[0], parts[1]
