"""Stages that build vectors and take them apart."""

from skspark.stages.vector.vector_assembler import VectorAssembler

__all__ = ["VectorAssembler"]
