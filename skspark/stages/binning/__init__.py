"""Stages that cut numbers into ranges."""

from skspark.stages.binning.binarizer import Binarizer
from skspark.stages.binning.bucketizer import Bucketizer
from skspark.stages.binning.quantile_discretizer import QuantileDiscretizer

__all__ = ["Binarizer", "Bucketizer", "QuantileDiscretizer"]
