"""From a classifier's raw scores to its probabilities and predictions."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags

from skspark._sklearn import ClassifierMixin
from skspark.base import cached, param, public_method
from skspark.base.read_only import read_only
from skspark.exceptions import InputError
from skspark.models.base import SupervisedPredictor
from skspark.models.training import distinct_classes, indexed_classes
from skspark.table import (
    NOMINAL,
    Attribute,
    Column,
    ScalarColumn,
    Slots,
    Table,
    VectorColumn,
    text_array,
)


class Classifier(ClassifierMixin, SupervisedPredictor):
    """A predictor that gives each class a raw score."""

    raw_prediction_col: str | None = param(None, str, spark_default="rawPrediction", names="output")

    spark_package = "classification"
    _labels: np.ndarray | None = None
    """The classes of ``y``, where they are not Spark's indices."""

    if TYPE_CHECKING:

        @property
        def num_classes_(self) -> int: ...

    def _raw(self, features: VectorColumn) -> np.ndarray:
        """The score of each row for each class."""
        raise NotImplementedError

    def _choose(self, raw: np.ndarray) -> np.ndarray:
        """The position of each row's class."""
        return spark_argmax(raw)

    def fit_table(self, table: Table, y: Any = None, sample_weight: Any = None) -> None:
        indices, labels = (None, None) if y is None else distinct_classes(y)
        super().fit_table(table, indices, sample_weight)
        self.classes_ = labels
        self._current_cache()  # scikit-learn demands that predict rebinds nothing, not even this

    def _read_labels(self, label: ScalarColumn) -> tuple[np.ndarray, int]:
        return indexed_classes(label)

    @property
    def classes_(self) -> np.ndarray:
        return self._class_indices() if self._labels is None else self._labels

    @classes_.setter
    def classes_(self, labels: np.ndarray | None) -> None:
        self._labels = read_only(labels)

    def _class_indices(self) -> np.ndarray:
        return np.arange(self.num_classes_, dtype=np.float64)

    @public_method
    def predict_raw(self, X: Any) -> np.ndarray:
        """Return Spark's ``rawPrediction``: a score for each row of X and each class."""
        return self._raw(self._features(X))

    @public_method
    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Return the accuracy against ``y``, or else the label column."""
        return self._score(accuracy_score, X, y, sample_weight)

    def _predict(self, features: VectorColumn) -> np.ndarray:
        return self.classes_[self._choose(self._raw(features))]

    def _predictions(self, features: VectorColumn) -> dict[str, Column]:
        return self._columns(self._raw(features))

    def _columns(self, raw: np.ndarray) -> dict[str, Column]:
        values, attribute = self._class_values
        scores = VectorColumn("", raw, self._class_slots)
        prediction = ScalarColumn("", values[self._choose(raw)], attribute)
        return {"raw_prediction_col": scores, "prediction_col": prediction}

    @cached
    def _class_values(self) -> tuple[np.ndarray, Attribute | None]:
        """What the prediction column holds for each class, and its metadata."""
        indices = self._class_indices()
        if self.classes_.dtype.kind not in "biuf":
            return indices, Attribute(NOMINAL, values=text_array(list(map(str, self.classes_))))
        if np.array_equal(self.classes_, indices):
            return indices, Attribute(NOMINAL, num_values=self.num_classes_)
        return self.classes_.astype(np.float64), None

    @cached
    def _class_slots(self) -> Slots:
        return Slots(len(self.classes_))


class BinaryClassifier(Classifier):
    """A classifier that cannot learn more than two classes."""

    @property
    def num_classes_(self) -> int:
        return 2

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class ProbabilisticClassifier(Classifier):
    """A classifier whose raw scores turn into probabilities."""

    probability_col: str | None = param(None, str, spark_default="probability", names="output")
    thresholds: Sequence[float] | None = param(None, list[float])

    def _probability(self, raw: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    @public_method
    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each row of X for each of ``classes_``."""
        return self._probability(self._raw(self._features(X)))

    def _choose(self, raw: np.ndarray) -> np.ndarray:
        if self.thresholds is None:
            return spark_argmax(raw)
        scaled = self._probability(raw) / np.asarray(self.thresholds, np.float64)
        return np.fmax(scaled, -np.inf).argmax(axis=1)  # so that NaN, from 0 / 0, never wins

    def _columns(self, raw: np.ndarray) -> dict[str, Column]:
        probability = VectorColumn("", self._probability(raw), self._class_slots)
        return super()._columns(raw) | {"probability_col": probability}

    def _check_params(self) -> None:
        super()._check_params()
        if self.thresholds is None:
            return
        values = np.asarray(self.thresholds, np.float64)
        if values.ndim != 1 or not (values >= 0).all() or (values == 0).sum() > 1:
            raise InputError(
                f"thresholds is {self.thresholds!r:.80}. Give each class a positive number; "
                "one of them may be 0."
            )

    def _read_labels(self, label: ScalarColumn) -> tuple[np.ndarray, int]:
        classes, n_classes = super()._read_labels(label)
        self._check_thresholds(n_classes)
        return classes, n_classes

    def check_fitted(self) -> None:
        super().check_fitted()
        self._check_thresholds(len(self.classes_))

    def _check_thresholds(self, n_classes: int) -> None:
        if self.thresholds is not None and len(self.thresholds) != n_classes:
            raise InputError(
                f"thresholds has {len(self.thresholds)} entries for {n_classes} classes. "
                "Give one for each."
            )


def spark_argmax(scores: np.ndarray) -> np.ndarray:
    """Each row's ``argmax`` as Spark takes it: NaN wins only where it stands first."""
    if scores.shape[1] == 2:  # NumPy is slow across short rows
        return (scores[:, 1] > scores[:, 0]).astype(np.intp)
    return np.where(np.isnan(scores[:, 0]), 0, np.fmax(scores, -np.inf).argmax(axis=1))


def two_class_scores(margins: np.ndarray) -> np.ndarray:
    """The raw scores of two classes, from a column of margins in favour of the second."""
    return np.concatenate([-margins.T, margins.T]).T  # column-major: a class is contiguous


def logistic(raw: np.ndarray) -> np.ndarray:
    """``1 / (1 + exp(-raw))``, computed in place, in steps that NumPy vectorises."""
    result = np.negative(raw)
    np.exp(result, out=result)
    result += 1
    return np.reciprocal(result, out=result)


def softmax(raw: np.ndarray) -> np.ndarray:
    """Each row's exponentials, scaled to add up to 1. An infinite score gets probability 1."""
    largest = np.fmax.reduce(raw, axis=1, keepdims=True)
    result = np.exp(raw - largest)
    result /= result.sum(axis=1, keepdims=True)
    (infinite,) = np.nonzero(largest[:, 0] == np.inf)
    if len(infinite):
        result[infinite] = 0.0 * raw[infinite]  # as in Spark, other infinities give NaN
        result[infinite, (raw[infinite] == np.inf).argmax(axis=1)] = 1.0
    return result
