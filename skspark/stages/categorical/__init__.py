"""Stages for labels and their indices."""

from skspark.stages.categorical.index_to_string import IndexToString
from skspark.stages.categorical.one_hot_encoder import OneHotEncoder
from skspark.stages.categorical.string_indexer import StringIndexer

__all__ = ["IndexToString", "OneHotEncoder", "StringIndexer"]
