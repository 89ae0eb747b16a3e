"""``pyspark.ml.feature``: each of skspark's stages, and a ``...Model`` for each that learns."""

from typing import Any

from skspark import stages
from skspark.ml.derive import derive

_classes = derive((getattr(stages, name) for name in stages.__all__), __name__)
_classes["OneHotEncoderEstimator"] = _classes["OneHotEncoder"]  # its name in Spark 2
globals().update(_classes)
__all__ = sorted(_classes)


def __getattr__(name: str) -> Any:  # tells type checkers that the classes exist
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
