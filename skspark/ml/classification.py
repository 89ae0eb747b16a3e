"""``pyspark.ml.classification``."""
