"""``pyspark.ml.tuning``: choosing parameters by how well they do on rows that were held out."""

from skspark.ml.tuning.cross_validator import CrossValidator, CrossValidatorModel
from skspark.ml.tuning.param_grid import ParamGridBuilder
from skspark.ml.tuning.train_validation_split import TrainValidationSplit, TrainValidationSplitModel

__all__ = ["CrossValidator", "CrossValidatorModel", "ParamGridBuilder"]
__all__ += ["TrainValidationSplit", "TrainValidationSplitModel"]
