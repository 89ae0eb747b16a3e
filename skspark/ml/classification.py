"""``pyspark.ml.classification``: LogisticRegression, and classifiers that Spark trained."""

from typing import Any

from skspark import models
from skspark.ml.predictor import derive_predictors

_classes = derive_predictors(
    [
        models.DecisionTreeClassifier,
        models.GBTClassifier,
        models.LinearSVC,
        models.LogisticRegression,
        models.NaiveBayes,
        models.RandomForestClassifier,
    ],
    __name__,
)


def _get_threshold(self: Any) -> float:
    """Get ``threshold``, or the one that ``thresholds`` amounts to for two classes."""
    return self.to_sklearn()._binary_threshold


def _get_thresholds(self: Any) -> list[float]:
    """Get ``thresholds``, or the two that a set ``threshold`` amounts to."""
    if self.isSet("threshold") and not self.isSet("thresholds"):
        return [1 - self.getThreshold(), self.getThreshold()]
    return self.getOrDefault("thresholds")


def _set_threshold(self: Any, value: float) -> Any:
    """Set ``threshold``, and clear ``thresholds``."""
    return self._set(threshold=value, thresholds=None)


def _set_thresholds(self: Any, value: Any) -> Any:
    """Set ``thresholds``, and clear ``threshold``."""
    return self._set(threshold=None, thresholds=value)


def _leaf_class(self: Any, value: Any) -> float:
    """The weightiest class in the vector's leaf. As in Spark, it ignores ``thresholds``."""
    return float(self.predictRaw(value).toArray().argmax())


_classes["DecisionTreeClassificationModel"].predict = _leaf_class
for _class in (_classes["LogisticRegression"], _classes["LogisticRegressionModel"]):
    _class.getThreshold, _class.getThresholds = _get_threshold, _get_thresholds
    _class.setThreshold, _class.setThresholds = _set_threshold, _set_thresholds
globals().update(_classes)
__all__ = sorted(_classes)


def __getattr__(name: str) -> Any:  # tells type checkers that the classes exist
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
