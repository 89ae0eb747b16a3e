"""Spark's metrics, splits and folds."""

from skspark.evaluation.binary import BinaryClassificationEvaluator
from skspark.evaluation.clustering import ClusteringEvaluator
from skspark.evaluation.multiclass import MulticlassClassificationEvaluator
from skspark.evaluation.regression import RegressionEvaluator

__all__ = ["BinaryClassificationEvaluator", "MulticlassClassificationEvaluator"]
__all__ += ["ClusteringEvaluator", "RegressionEvaluator"]
