"""What the tree models share: Spark's parameters, leaf indices and feature importances."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from skspark.base import LONG, cached, integer, learned, param, public_method, real
from skspark.exceptions import InputError, ParameterError
from skspark.jvm.spelling import spell_float
from skspark.models.base import SupervisedPredictor, require_option, require_shape
from skspark.models.classifier import ProbabilisticClassifier
from skspark.models.training import TrainingRows
from skspark.models.trees.training.criterion import Criterion
from skspark.models.trees.training.grower import Grower
from skspark.models.trees.training.settings import MAX_BINS, MAX_GROWN_DEPTH
from skspark.models.trees.tree import Tree
from skspark.models.trees.walker import Walker
from skspark.numerics import MAX_SLOTS, require_within
from skspark.numerics.progress import progress
from skspark.table import NOMINAL, Attribute, Column, ScalarColumn, Slots, VectorColumn


class TreeModel(SupervisedPredictor):
    """A model whose answer is the sum of a value from one leaf of each of its trees."""

    leaf_col: str | None = param(None, str, spark_default="", names="output")
    max_depth: int = param(5, integer(0))
    max_bins: int = param(32, integer(2))
    min_instances_per_node: int = param(1, integer(1))
    min_weight_fraction_per_node: float = param(0.0, real(0, 0.5, closed="left"))
    min_info_gain: float = param(0.0, float)
    seed: int | None = param(None, LONG, saved="always")
    max_memory_in_mb: int = param(256, integer(0))
    cache_node_ids: bool = param(False, bool)
    checkpoint_interval: int = param(10, integer(-1))
    impurity: str = param("variance", str)

    num_features_: int = learned()

    _normalises_each_tree: ClassVar[bool] = True
    """Whether each tree's importances are scaled to 1 before they are added up."""

    _impurities: ClassVar[tuple[str, ...]] = ("variance",)

    def _train(self, rows: TrainingRows) -> None:
        # These are not checked for a loaded model, on which they have no effect.
        require_within(self.max_depth, MAX_GROWN_DEPTH, "levels", "Lower max_depth.")
        require_within(self.max_bins, MAX_BINS, "bins", "Lower max_bins.")
        require_option("impurity", self.impurity, self._impurities)
        # Spark would not load a model that was saved with either of the following.
        if not self.min_info_gain >= 0:
            raise ParameterError(f"min_info_gain is {self.min_info_gain}. Make it 0 or more.")
        if self.checkpoint_interval == 0:
            raise ParameterError("checkpoint_interval is 0. Make it 1 or more, or -1 for none.")
        self._grow(rows, self._seed_or_default(self.seed))
        self.num_features_ = rows.features.width

    def _grow(self, rows: TrainingRows, seed: int) -> None:
        """Set the trees."""
        raise NotImplementedError

    def _grow_together(
        self, rows: TrainingRows, counts: np.ndarray, n_features: int, seed: int
    ) -> list[Tree]:
        """A tree for each row of `counts`, which says how often its sample holds each row."""
        criterion = Criterion(self.impurity.lower(), rows.labels, rows.n_classes, rows.weights)
        with progress(type(self).__name__, len(counts) * self.max_depth, "levels") as advance:
            batches = Grower(self, rows, seed).grow(criterion, counts, n_features, seed, advance)
        prune = getattr(self, "prune_tree", True)
        return [tree for batch in batches for tree in batch.trees(prune)]

    def _checked_vector(self, column: Column) -> VectorColumn:
        features = super()._checked_vector(column)
        self._refuse_not_finite(features)
        return features

    @property
    def _trees(self) -> list[Tree]:
        raise NotImplementedError

    def _node_values(self) -> list[np.ndarray]:
        """For each tree, the row that each node adds to the answer."""
        return [tree.prediction[:, np.newaxis] for tree in self._trees]

    def _leaf_column(self, features: VectorColumn) -> Column:
        raise NotImplementedError

    @property
    def feature_importances_(self) -> np.ndarray:
        self.require_ready()
        importances = np.zeros(self.num_features_)
        counts_classes = isinstance(self, TreeClassifier)
        for tree in self._trees:
            weights = tree.stats.sum(axis=1) if counts_classes else tree.stats[:, 0]
            gains = (tree.gain * weights)[~tree.is_leaf]
            if total := gains.sum():
                shares = gains / total if self._normalises_each_tree else gains
                np.add.at(importances, tree.feature[~tree.is_leaf], shares)
        return importances / (importances.sum() or 1.0)

    @public_method
    def predict_leaf(self, X: Any) -> np.ndarray:
        """Return the index, from the left, of the leaf that each row reaches in each tree."""
        column = self._leaf_column(self._features(X))
        return column.matrix if isinstance(column, VectorColumn) else column.numbers()

    def _predictions(self, features: VectorColumn) -> dict[str, Column]:
        columns = super()._predictions(features)
        if self.leaf_col:
            columns["leaf_col"] = self._leaf_column(features)
        return columns

    def _sums(self, features: VectorColumn) -> np.ndarray:
        return self._walker.add_up(features.matrix, self._value_table)

    def _leaf_indices(self, features: VectorColumn) -> np.ndarray:
        return self._walker.collect(features.matrix, self._leaf_table)

    @cached
    def _walker(self) -> Walker:
        return Walker(self._trees)

    @cached
    def _value_table(self) -> np.ndarray:
        return self._walker.arrange(self._node_values())

    @cached
    def _leaf_table(self) -> np.ndarray:
        return self._walker.arrange([tree.leaf_indices() for tree in self._trees])

    def check_fitted(self) -> None:
        if not 1 <= self.num_features_ <= MAX_SLOTS:
            raise InputError(
                f"num_features_ is {self.num_features_:,}, outside 1 to {MAX_SLOTS:,}. "
                "Save the model again."
            )
        for tree in self._trees:  # a regression tree's nodes hold three sums
            tree.require_fit(self.num_features_, vars(self).get("num_classes_", 3))
        _ = self._walker  # refuses trees that do not go together
        super().check_fitted()


class TreeClassifier(TreeModel, ProbabilisticClassifier):
    """A model whose leaves hold the weight of each class. Boosted trees are not of this kind."""

    impurity: str = param("gini", str)
    prune_tree: bool = param(True, bool, saved="since 4")

    num_classes_: int = learned()

    _impurities = ("gini", "entropy")

    def _train(self, rows: TrainingRows) -> None:
        if rows.n_classes < 2:
            raise InputError("every label is 0, so there is one class. Pass rows of at least two.")
        super()._train(rows)
        self.num_classes_ = rows.n_classes

    def _raw(self, features: VectorColumn) -> np.ndarray:
        return self._sums(features)

    def _probability(self, raw: np.ndarray) -> np.ndarray:
        return normalise_rows(raw)


class SingleTree(TreeModel):
    """A model of one tree."""

    tree_: Tree = learned(holds=Tree)

    def _grow(self, rows: TrainingRows, seed: int) -> None:
        each_once = np.ones((1, len(rows.labels)), np.uint8)
        (self.tree_,) = self._grow_together(rows, each_once, rows.features.width, seed)

    @property
    def _trees(self) -> list[Tree]:
        return [self.tree_]

    @property
    def depth_(self) -> int:
        return self.tree_.depth

    @property
    def num_nodes_(self) -> int:
        return self.tree_.num_nodes

    def to_debug_string(self) -> str:
        """Return the tree as nested If and Else lines."""
        self.require_ready()
        return _debug_string(self.tree_, 2)

    def _leaf_column(self, features: VectorColumn) -> Column:
        return ScalarColumn("", self._leaf_indices(features)[:, 0], _leaf_attribute(self.tree_))


class Ensemble(TreeModel):
    """A model of several trees."""

    subsampling_rate: float = param(1.0, real(0, 1, closed="right"))

    trees_: list[Tree] = learned(holds=Tree)
    tree_weights_: np.ndarray = learned()

    @property
    def _trees(self) -> list[Tree]:
        return self.trees_

    @property
    def total_num_nodes_(self) -> int:
        return sum(tree.num_nodes for tree in self.trees_)

    def to_debug_string(self) -> str:
        """Return each tree as nested If and Else lines."""
        self.require_ready()
        return "".join(
            f"  Tree {position} (weight {spell_float(weight)}):\n{_debug_string(tree, 4)}"
            for position, (tree, weight) in enumerate(zip(self.trees_, self.tree_weights_))
        )

    def _leaf_column(self, features: VectorColumn) -> Column:
        return VectorColumn("", self._leaf_indices(features), self._leaf_slots)

    @cached
    def _leaf_slots(self) -> Slots:
        return Slots.of([_leaf_attribute(tree) for tree in self.trees_])

    def check_fitted(self) -> None:
        if not self.trees_:
            raise InputError("trees_ is empty. Save the model again.")
        require_shape("tree_weights_", self.tree_weights_, len(self.trees_))
        super().check_fitted()


def _debug_string(tree: Tree, indent: int) -> str:
    """The tree as Spark's ``toDebugString`` writes it, indented by ``indent`` spaces."""
    splits = np.split(tree.split_values, tree.split_sizes.cumsum())

    def lines(node: int, margin: str) -> Iterator[str]:
        if tree.is_leaf[node]:
            yield f"{margin}Predict: {spell_float(tree.prediction[node])}\n"
            return
        values = ",".join(map(spell_float, np.sort(splits[node])))
        if tree.num_categories[node] == -1:
            left, right = f"<= {values}", f"> {values}"
        else:
            left, right = f"in {{{values}}}", f"not in {{{values}}}"
        yield f"{margin}If (feature {tree.feature[node]} {left})\n"
        yield from lines(tree.left[node], margin + " ")
        yield f"{margin}Else (feature {tree.feature[node]} {right})\n"
        yield from lines(tree.right[node], margin + " ")

    return "".join(lines(0, " " * indent))


def _leaf_attribute(tree: Tree) -> Attribute:
    return Attribute(NOMINAL, num_values=(tree.num_nodes + 1) // 2)


def normalise_rows(weights: np.ndarray) -> np.ndarray:
    """Each row scaled to add up to 1, unless it is all zeros."""
    totals = weights.cumsum(axis=1)[:, -1:]  # in Spark's order, which can decide a tie
    return weights / np.where(totals == 0, 1.0, totals)
