"""Locality-sensitive hashing: stages that put similar vectors in the same buckets."""

from skspark.stages.lsh.min_hash import MinHashLSH
from skspark.stages.lsh.random_projection import BucketedRandomProjectionLSH

__all__ = ["BucketedRandomProjectionLSH", "MinHashLSH"]
