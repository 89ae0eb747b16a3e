"""Stages for labels and their indices."""

from skspark.stages.categorical.index_to_string import IndexToString
from skspark.stages.categorical.one_hot_encoder import OneHotEncoder
from skspark.stages.categorical.one_hot_expander import OneHotExpander
from skspark.stages.categorical.string_indexer import StringIndexer
from skspark.stages.categorical.target_encoder import TargetEncoder

__all__ = ["IndexToString", "OneHotEncoder", "OneHotExpander", "StringIndexer", "TargetEncoder"]
