"""``pyspark.ml.clustering``."""
