"""The table on which Spark's evaluators judge a model that was fitted in scikit-learn's way."""

from collections.abc import Callable
from typing import Any, NamedTuple


class Metric(NamedTuple):
    """An evaluator as a scorer sees it. Those of both spellings give one by ``to_metric()``."""

    evaluate: Callable[[Any, Any], float]
    """The metric, from a table and ``sample_weight``."""
    is_larger_better: bool
    label_name: str | None
    """The column in which it looks for the labels, if it needs any."""
    input_names: list[str] | None = None
    """The other columns that it reads. None stands for any."""
    needs_class_indices: bool = False
    """Whether a label stands for a position in a vector of scores."""
