"""``pyspark.ml.classification``: classifiers, their models and their summaries."""

from skspark.ml.derive import derive_package
from skspark.ml.summaries import classification as _summaries

_classes = derive_package("classification", __name__)
_classes |= {name: getattr(_summaries, name) for name in _summaries.__all__}
globals().update(_classes)
__all__ = sorted(_classes)
