"""Spark ML's feature stages as scikit-learn transformers: Spark's answers, without a JVM."""

import importlib
from typing import TYPE_CHECKING

# From deep in the chain of imports below, these two take 0.1 s longer to import.
import pandas as _pandas
import sklearn.pipeline as _pipeline

from skspark import _old_pickles, exceptions, stages
from skspark.containers.accessors import column_metadata, to_matrix
from skspark.pipeline import Pipeline, make_pipeline, scorer
from skspark.stages import *

if TYPE_CHECKING:
    from skspark import ml as ml, models as models
    from skspark.bridge import compare, from_spark, to_spark
    from skspark.evaluation.folds import SparkKFold, SparkTrainValidationSplit
    from skspark.evaluation.splitting import random_split
    from skspark.persistence import load, save

__version__ = "0.1.0"

__all__ = ["Pipeline", "column_metadata", "make_pipeline", "scorer", "to_matrix"]
__all__ += ["compare", "from_spark", "load", "save", "to_spark"]
__all__ += ["SparkKFold", "SparkTrainValidationSplit", "random_split"]
__all__ += stages.__all__

# These bring in much of scikit-learn, and would double the time that importing takes.
_ON_FIRST_USE = dict.fromkeys(["compare", "from_spark", "to_spark"], "bridge")
_ON_FIRST_USE |= dict.fromkeys(["load", "save"], "persistence")
_ON_FIRST_USE |= dict.fromkeys(["SparkKFold", "SparkTrainValidationSplit"], "evaluation.folds")
_ON_FIRST_USE |= {"random_split": "evaluation.splitting"}

if not TYPE_CHECKING:  # or a type checker would take any name for one of these

    def __getattr__(name: str) -> object:
        if name in ("ml", "models"):
            return importlib.import_module(f"skspark.{name}")
        if name in _ON_FIRST_USE:
            return getattr(importlib.import_module(f"skspark.{_ON_FIRST_USE[name]}"), name)
        raise AttributeError(f"module 'skspark' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*globals(), *_ON_FIRST_USE]
