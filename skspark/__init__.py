"""Spark ML's feature stages as scikit-learn transformers: Spark's answers, without a JVM."""

from skspark import stages
from skspark.bridge import compare, from_spark, to_spark
from skspark.persistence import load, save
from skspark.pipeline import Pipeline, make_pipeline, scorer
from skspark.stages import *
from skspark.table.accessors import column_metadata, to_matrix

__version__ = "0.1.0"

__all__ = ["Pipeline", "column_metadata", "make_pipeline", "scorer", "to_matrix"]
__all__ += ["compare", "from_spark", "load", "save", "to_spark"]
__all__ += stages.__all__
