"""To and from a live SparkSession. This needs the extra ``spark``."""

from skspark.bridge.comparison import compare
from skspark.bridge.transfer import from_spark, to_spark

__all__ = ["compare", "from_spark", "to_spark"]
