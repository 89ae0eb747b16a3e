"""Stages that fill and rescale numbers."""

from skspark.stages.scaling.elementwise_product import ElementwiseProduct
from skspark.stages.scaling.imputer import Imputer
from skspark.stages.scaling.max_abs_scaler import MaxAbsScaler
from skspark.stages.scaling.min_max_scaler import MinMaxScaler
from skspark.stages.scaling.normalizer import Normalizer
from skspark.stages.scaling.robust_scaler import RobustScaler
from skspark.stages.scaling.standard_scaler import StandardScaler

__all__ = [
    "ElementwiseProduct",
    "Imputer",
    "MaxAbsScaler",
    "MinMaxScaler",
    "Normalizer",
    "RobustScaler",
    "StandardScaler",
]
