"""Stages that keep some of the features."""

from skspark.stages.selection.chi_sq_selector import ChiSqSelector
from skspark.stages.selection.univariate_feature_selector import UnivariateFeatureSelector
from skspark.stages.selection.variance_threshold_selector import VarianceThresholdSelector

__all__ = ["ChiSqSelector", "UnivariateFeatureSelector", "VarianceThresholdSelector"]
