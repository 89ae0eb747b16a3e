"""Where PySpark's predictors differ from their scikit-learn forms in more than spelling."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from skspark import models
from skspark.base import TableStage
from skspark.ml.linalg import DenseVector, SparseVector, spark_value
from skspark.ml.summarised import SUMMARIES
from skspark.ml.wrapper import Wrapped, wrap_stage
from skspark.models.base import Predictor
from skspark.models.classifier import Classifier, ProbabilisticClassifier
from skspark.models.linear.base import LinearModel
from skspark.models.trees.base import Ensemble, TreeModel
from skspark.numerics import csr
from skspark.table.linalg import Vector, as_array


class PredictionModel(Wrapped):
    @property
    def numFeatures(self) -> int:
        """The vector's width."""
        return self._estimator.num_features_

    def predict(self, value: Vector) -> float:
        """The prediction for one vector."""
        return self._on_one_vector("predict", value)

    def _on_one_vector(self, method: str, value: Any) -> Any:
        if hasattr(value, "indices"):
            row = csr(value.values, value.indices, np.array([0, len(value.values)]), value.size)
        else:
            row = as_array(value)[np.newaxis]
        return spark_value(getattr(self._stage, method)(row)[0])


class ClassificationModel(PredictionModel):
    def predictRaw(self, value: Vector) -> DenseVector:
        """The raw prediction for one vector."""
        return self._on_one_vector("predict_raw", value)


class ProbabilisticModel(ClassificationModel):
    def predictProbability(self, value: Vector) -> DenseVector:
        """The probabilities for one vector."""
        return self._on_one_vector("predict_proba", value)


class WithIntercept(PredictionModel):
    @property
    def intercept(self) -> float:
        """The intercept of a model that has only one."""
        stage = self._estimator
        if isinstance(stage, models.LogisticRegression) and stage.is_multinomial_:
            raise AttributeError("A multinomial model has several intercepts. Use interceptVector.")
        return np.asarray(stage.intercept_, np.float64).item()


class WithTrees(PredictionModel):
    @property
    def featureImportances(self) -> SparseVector:
        """Each feature's share of the gain over all splits."""
        importances = self._estimator.feature_importances_
        (used,) = importances.nonzero()
        return SparseVector(len(importances), used, importances[used])

    @property
    def toDebugString(self) -> str:
        """The model's name, and then its trees as nested If and Else lines."""
        return f"{type(self).__name__}: uid={self.uid}\n{self._estimator.to_debug_string()}"

    def predictLeaf(self, value: Vector) -> Any:
        """The leaf of one vector in each tree."""
        return self._on_one_vector("predict_leaf", value)


class EnsembleModel(WithTrees):
    @property
    def trees(self) -> list[Any]:
        """Each tree as a model of its own."""
        ensemble, trees = self._estimator, []
        classifies = "num_classes_" in ensemble.learns
        kind = models.DecisionTreeClassifier if classifies else models.DecisionTreeRegressor
        for nodes in ensemble.trees_:
            tree = kind(features_col=ensemble.features_col)
            for name in kind.learns:
                setattr(tree, name, nodes if name == "tree_" else getattr(ensemble, name))
            trees.append(wrap_stage(tree))
        return trees

    @property
    def treeWeights(self) -> list[float]:
        """The weight of each tree."""
        return list(map(float, self._estimator.tree_weights_))

    @property
    def getNumTrees(self) -> int:
        """How many trees there are."""
        return len(self._estimator.trees_)


class LeafClassModel(ProbabilisticModel):
    def predict(self, value: Vector) -> float:
        """The weightiest class in the vector's leaf. As in Spark, it ignores ``thresholds``."""
        return float(self.predictRaw(value).toArray().argmax())


class WithCenters(PredictionModel):
    def clusterCenters(self) -> list[np.ndarray]:
        """The centres, as a list of arrays."""
        return list(self._estimator.cluster_centers_.copy())


class WithBinaryThreshold(Wrapped):
    def getThreshold(self) -> float:
        """Get ``threshold``, or the one that ``thresholds`` amounts to for two classes."""
        return self._estimator.binary_threshold

    def getThresholds(self) -> list[float]:
        """Get ``thresholds``, or the two that a set ``threshold`` amounts to."""
        if self.isSet("threshold") and not self.isSet("thresholds"):
            return [1 - self.getThreshold(), self.getThreshold()]
        return self.getOrDefault("thresholds")

    def setThreshold(self, value: float) -> Self:
        """Set ``threshold``, and clear ``thresholds``."""
        return self._set(threshold=value, thresholds=None)

    def setThresholds(self, value: Sequence[float]) -> Self:
        """Set ``thresholds``, and clear ``threshold``."""
        return self._set(threshold=None, thresholds=value)


# For each kind of predictor, what its model gains. A subclass comes before its bases.
_OF_MODELS: dict[type, type] = {
    models.DecisionTreeClassifier: LeafClassModel,
    models.KMeans: WithCenters,
    LinearModel: WithIntercept,
    Ensemble: EnsembleModel,
    TreeModel: WithTrees,
    ProbabilisticClassifier: ProbabilisticModel,
    Classifier: ClassificationModel,
    Predictor: PredictionModel,
}


def mixins_of(stage: type[TableStage]) -> tuple[tuple[type, ...], tuple[type, ...]]:
    """The bases that a stage's estimator and its model share, and those of the model alone."""
    shared = (WithBinaryThreshold,) if issubclass(stage, models.LogisticRegression) else ()
    gains = *SUMMARIES.items(), *_OF_MODELS.items()
    return shared, tuple(mixin for kind, mixin in gains if issubclass(stage, kind))
