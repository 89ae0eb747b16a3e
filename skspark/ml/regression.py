"""``pyspark.ml.regression``."""
