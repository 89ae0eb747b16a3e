"""What all evaluators share: reading their columns, and serving as a scorer's metric."""

import copy
from typing import Any, ClassVar

import numpy as np

from skspark.base import param, public_method
from skspark.base.params import Parameterised
from skspark.containers import read_table
from skspark.exceptions import InputError
from skspark.models.training import weights_of
from skspark.pipeline.predictions import Metric
from skspark.table import Column, Table

Weights = np.ndarray | None
"""Each row's weight, or None where all weigh 1."""


class Evaluator(Parameterised):
    """Base class of the evaluators, which turn a frame of predictions into one number."""

    metric_name: str = param(None, str)
    weight_col: str | None = param(None, str)

    spark_package: ClassVar[str] = "evaluation"
    _losses: ClassVar[tuple[str, ...]] = ()
    """The metrics for which smaller is better."""

    def _evaluate(self, table: Table, weights: Weights) -> float:
        """The metric, for at least one row."""
        raise NotImplementedError

    def _input_names(self) -> list[str]:
        """The columns that the metric reads, besides the label and the weight."""
        raise NotImplementedError

    @property
    def _needs_class_indices(self) -> bool:
        """Whether a label stands for a position in a vector of scores."""
        return False

    @public_method
    def evaluate(self, X: Any, sample_weight: Any = None) -> float:
        """Return the metric.

        Parameters
        ----------
        X : frame or list of dicts
            The columns that the parameters name, as a model's ``transform`` returns them.
        sample_weight : array-like of shape (n_rows,), default=None
            The weight of each row, unless ``weight_col`` names them.

        Returns
        -------
        float
        """
        self.validate_params()
        table = require_rows(read_table(X))
        return float(self._evaluate(table, read_weights(table, self.weight_col, sample_weight)))

    def is_larger_better(self) -> bool:
        """Return whether a better model has a larger metric."""
        return self.metric_name not in self._losses

    def to_metric(self) -> Metric:
        """Return what :func:`skspark.scorer` needs of it, with the parameters as they are now."""
        self.validate_params()
        return Metric(
            copy.copy(self).evaluate,
            self.is_larger_better(),
            getattr(self, "label_col", None),
            self._input_names() + ([self.weight_col] if self.weight_col else []),
            self._needs_class_indices,
        )


def require_rows(table: Table) -> Table:
    if not table.n_rows:
        raise InputError("there are no rows to evaluate. Pass at least one.")
    return table


def read_weights(table: Table, weight_col: str | None, sample_weight: Any = None) -> Weights:
    is_weighted = weight_col or sample_weight is not None
    return weights_of(table, weight_col, sample_weight) if is_weighted else None


def read_numbers(column: Column, what: str) -> np.ndarray:
    """The column as doubles, unless a row lacks its ``what``."""
    scalars = column.as_scalar()
    values = scalars.numbers()
    scalars.require_present(what)
    return values


def divide(numerator: np.ndarray, denominator: Any, if_zero: float) -> np.ndarray:
    """The quotients, with ``if_zero`` where the denominator is 0."""
    result = np.full(len(numerator), if_zero)
    return np.divide(numerator, denominator, out=result, where=denominator != 0)


def f_measure(precision: np.ndarray, recall: np.ndarray, beta: float = 1.0) -> np.ndarray:
    """Their harmonic mean, in which recall counts ``beta`` times as much."""
    squared = beta * beta
    return divide((1 + squared) * precision * recall, squared * precision + recall, 0.0)
