"""The parameters of a tree model that growing it reads."""

from typing import Protocol

MAX_GROWN_DEPTH = 30
"""Spark's own limit."""
MAX_BINS, MAX_TREES = 100_000, 100_000
MAX_ROW_COUNTS = 2_000_000_000
"""Rows times trees of a forest, whose trees all grow at once. Each takes 2 to 5 bytes."""


class Settings(Protocol):
    max_depth: int
    max_bins: int
    min_instances_per_node: int
    min_weight_fraction_per_node: float
    min_info_gain: float
    max_memory_in_mb: int
