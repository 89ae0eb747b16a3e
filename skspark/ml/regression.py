"""``pyspark.ml.regression``: regressors that Spark trained."""

from typing import Any

from skspark import models
from skspark.ml.predictor import derive_predictors

_classes = derive_predictors(
    [
        models.DecisionTreeRegressor,
        models.GBTRegressor,
        models.LinearRegression,
        models.RandomForestRegressor,
    ],
    __name__,
)
globals().update(_classes)
__all__ = sorted(_classes)


def __getattr__(name: str) -> Any:  # tells type checkers that the classes exist
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
