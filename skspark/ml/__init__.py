"""PySpark's spelling of skspark: change the import, and pass a pandas or polars frame."""

from skspark.ml import (
    classification,
    clustering,
    evaluation,
    feature,
    functions,
    linalg,
    param,
    regression,
    tuning,
)
from skspark.ml.base import Estimator, Model, Transformer
from skspark.ml.pipeline import Pipeline, PipelineModel
from skspark.ml.scikit_learn import SklearnEstimator, SklearnModel

__all__ = ["Estimator", "Model", "Pipeline", "PipelineModel", "Transformer"]
__all__ += ["SklearnEstimator", "SklearnModel"]
__all__ += ["classification", "clustering", "feature", "functions", "linalg", "param", "regression"]
__all__ += ["evaluation", "tuning"]
