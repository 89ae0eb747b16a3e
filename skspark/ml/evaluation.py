"""``pyspark.ml.evaluation``: one number for a frame of predictions."""

from skspark.ml.derive import derive_evaluators
from skspark.ml.evaluator import Evaluator

_classes = derive_evaluators(__name__) | {"Evaluator": Evaluator}
globals().update(_classes)
__all__ = sorted(_classes)
