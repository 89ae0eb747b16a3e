"""``pyspark.ml.clustering``: k-means, its model and its summary."""

from skspark.ml.derive import derive_package
from skspark.ml.summaries import clustering as _summaries

_classes = derive_package("clustering", __name__)
_classes |= {name: getattr(_summaries, name) for name in _summaries.__all__}
globals().update(_classes)
__all__ = sorted(_classes)
