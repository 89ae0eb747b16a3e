"""Pipelines and scorers that keep ``y`` in step when stages skip rows."""

from skspark.pipeline.pipeline import Pipeline, make_pipeline
from skspark.pipeline.scoring import scorer

__all__ = ["Pipeline", "make_pipeline", "scorer"]
