"""The summaries of classifiers."""

from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.metrics import auc

from skspark.evaluation.base import Weights, read_weights
from skspark.evaluation.binary import DEFAULT_BINS, Curves
from skspark.evaluation.multiclass import ClassTotals, share_of_rows
from skspark.ml.summaries.base import TrainingSummary, WithFeatures, WithLabel

__all__ = [
    "BinaryLogisticRegressionSummary",
    "BinaryLogisticRegressionTrainingSummary",
    "BinaryRandomForestClassificationSummary",
    "BinaryRandomForestClassificationTrainingSummary",
    "LinearSVCSummary",
    "LinearSVCTrainingSummary",
    "LogisticRegressionSummary",
    "LogisticRegressionTrainingSummary",
    "RandomForestClassificationSummary",
    "RandomForestClassificationTrainingSummary",
]


class ClassificationSummary(WithLabel):
    """The rates of each class. A list "by label" has an entry for each of `labels`."""

    _needed_outputs: ClassVar[tuple[str, ...]] = ("probability_col", "prediction_col")

    @property
    def weightCol(self) -> str:
        """The column of weights. If the rows have none of this name, each weighs 1."""
        return "weightCol" if self._model.weight_col is None else self._model.weight_col

    @cached_property
    def _weights(self) -> Weights:
        table = self._table
        return read_weights(table, self.weightCol if self.weightCol in table.names else None)

    @cached_property
    def _totals(self) -> ClassTotals:
        table = self._table
        return ClassTotals(table[self.labelCol], table[self.predictionCol], self._weights)

    @property
    def labels(self) -> list[float]:
        """The classes that occur in the label column, ascending."""
        return self._totals.labels.tolist()

    @property
    def accuracy(self) -> float:
        """The share of the rows that are predicted right."""
        label, prediction = self._table[self.labelCol], self._table[self.predictionCol]
        return share_of_rows(label, prediction, self._weights, right=True)

    @property
    def precisionByLabel(self) -> list[float]:
        """The share of the predictions of each class that are right."""
        return self._totals.precision().tolist()

    @property
    def recallByLabel(self) -> list[float]:
        """The share of the rows of each class that are predicted right."""
        return self._totals.recall().tolist()

    truePositiveRateByLabel = recallByLabel

    @property
    def falsePositiveRateByLabel(self) -> list[float]:
        """The share of the other classes' rows that are taken for each class."""
        return self._totals.false_positive_rate().tolist()

    def fMeasureByLabel(self, beta: float = 1.0) -> list[float]:
        """The harmonic mean of each precision and recall, which counts ``beta`` times as much."""
        return self._totals.f_measure(beta).tolist()

    @property
    def weightedPrecision(self) -> float:
        """The mean of `precisionByLabel`, in which a class weighs as much as its rows."""
        return self._totals.weighted(self._totals.precision())

    @property
    def weightedRecall(self) -> float:
        """The mean of `recallByLabel`, in which a class weighs as much as its rows."""
        return self._totals.weighted(self._totals.recall())

    weightedTruePositiveRate = weightedRecall

    @property
    def weightedFalsePositiveRate(self) -> float:
        """The mean of `falsePositiveRateByLabel`, in which a class weighs as much as its rows."""
        return self._totals.weighted(self._totals.false_positive_rate())

    def weightedFMeasure(self, beta: float = 1.0) -> float:
        """The mean of `fMeasureByLabel`, in which a class weighs as much as its rows."""
        return self._totals.weighted(self._totals.f_measure(beta))


class BinaryClassificationSummary(ClassificationSummary):
    """The curves of two classes. From 2,000 distinct scores on, they have about 1,000 points."""

    @property
    def scoreCol(self) -> str:
        """The column of `predictions` whose second entry the thresholds apply to."""
        return self._model.probability_col

    @cached_property
    def _curves(self) -> Curves:
        table = self._table
        return Curves(table[self.labelCol], table[self.scoreCol], self._weights, DEFAULT_BINS)

    @property
    def areaUnderROC(self) -> float:
        """The area under `roc`."""
        return float(auc(*self._curves.roc()))

    @property
    def roc(self) -> Any:
        """A frame of ``FPR`` and ``TPR``, the false and the true positive rate."""
        return self._frame(dict(zip(["FPR", "TPR"], self._curves.roc())))

    @property
    def pr(self) -> Any:
        """A frame of ``recall`` and ``precision``."""
        return self._frame(dict(zip(["recall", "precision"], self._curves.pr())))

    @property
    def precisionByThreshold(self) -> Any:
        """A frame of ``threshold``, descending, and ``precision``."""
        return self._by_threshold("precision", self._curves.precision())

    @property
    def recallByThreshold(self) -> Any:
        """A frame of ``threshold``, descending, and ``recall``."""
        return self._by_threshold("recall", self._curves.recall())

    @property
    def fMeasureByThreshold(self) -> Any:
        """A frame of ``threshold``, descending, and ``F-Measure``, which is F1."""
        return self._by_threshold("F-Measure", self._curves.f_measure())

    def _by_threshold(self, name: str, values: np.ndarray) -> Any:
        return self._frame({"threshold": self._curves.thresholds, name: values})


class LogisticRegressionSummary(ClassificationSummary, WithFeatures):
    """How a logistic regression does on some rows."""

    @property
    def probabilityCol(self) -> str:
        """The column of `predictions` that holds the probabilities."""
        return self._model.probability_col


class LogisticRegressionTrainingSummary(LogisticRegressionSummary, TrainingSummary):
    """How a logistic regression was trained, and how it does on its training rows."""


class BinaryLogisticRegressionSummary(BinaryClassificationSummary, LogisticRegressionSummary):
    """How a logistic regression of two classes does on some rows."""


class BinaryLogisticRegressionTrainingSummary(
    BinaryLogisticRegressionSummary, LogisticRegressionTrainingSummary
):
    """How a logistic regression of two classes was trained, and does on its training rows."""


class LinearSVCSummary(BinaryClassificationSummary):
    """How a linear support vector classifier does on some rows."""

    _needed_outputs = ("raw_prediction_col", "prediction_col")

    @property
    def scoreCol(self) -> str:
        """The column of `predictions` whose second entry the thresholds apply to."""
        return self._model.raw_prediction_col


class LinearSVCTrainingSummary(LinearSVCSummary, TrainingSummary):
    """How a linear support vector classifier was trained, and does on its training rows."""

    def __call__(self) -> Self:
        """For this model alone, PySpark writes ``model.summary()``."""
        return self


class RandomForestClassificationSummary(ClassificationSummary):
    """How a random forest does on some rows."""


class RandomForestClassificationTrainingSummary(RandomForestClassificationSummary, TrainingSummary):
    """How a random forest does on its training rows."""

    @property
    def objectiveHistory(self) -> list[float]:
        """[0.0], since a forest has no objective."""
        return [0.0]


class BinaryRandomForestClassificationSummary(
    BinaryClassificationSummary, RandomForestClassificationSummary
):
    """How a random forest of two classes does on some rows."""


class BinaryRandomForestClassificationTrainingSummary(
    BinaryRandomForestClassificationSummary, RandomForestClassificationTrainingSummary
):
    """How a random forest of two classes does on its training rows."""
