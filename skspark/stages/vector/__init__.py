"""Stages that build vectors and take them apart."""

from skspark.stages.vector.interaction import Interaction
from skspark.stages.vector.vector_assembler import VectorAssembler
from skspark.stages.vector.vector_indexer import VectorIndexer
from skspark.stages.vector.vector_size_hint import VectorSizeHint
from skspark.stages.vector.vector_slicer import VectorSlicer

__all__ = ["Interaction", "VectorAssembler", "VectorIndexer", "VectorSizeHint", "VectorSlicer"]
