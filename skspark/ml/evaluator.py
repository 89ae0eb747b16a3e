"""PySpark's ``Evaluator``, and its interface around one of skspark's evaluators."""

from typing import Any

from skspark.base import is_unaltered
from skspark.containers import write_table
from skspark.exceptions import InputTypeError, require_type
from skspark.ml.param import Param, ParamMap, Params
from skspark.ml.util import MLReadable, MLWritable
from skspark.ml.wrapper import Wrapped
from skspark.pipeline.predictions import Metric
from skspark.table import Table

_EVALUATING = ("evaluate", "_evaluate", "isLargerBetter")
"""The methods that a user's subclass may override, and that then have to be called."""


class Evaluator(Params):
    """Turns a frame of predictions into one number.

    A subclass of your own defines ``_evaluate(dataset)`` and, for a loss, `isLargerBetter`.

    Examples
    --------
    >>> import pandas as pd
    >>> from skspark.ml.evaluation import Evaluator
    >>> class WorstError(Evaluator):
    ...     def _evaluate(self, dataset):
    ...         return float((dataset["label"] - dataset["prediction"]).abs().max())
    ...
    ...     def isLargerBetter(self):
    ...         return False
    >>> WorstError().evaluate(pd.DataFrame({"label": [1, 5], "prediction": [2, 3]}))
    2.0
    """

    def evaluate(self, dataset: Any, params: ParamMap | None = None) -> float:
        """Return the metric of ``dataset``, under the ``params`` for this call."""
        require_type("evaluate: params", params, dict | None, "a param map")
        return (self.copy(params) if params else self)._evaluate(dataset)

    def _evaluate(self, dataset: Any) -> float:
        raise NotImplementedError

    def isLargerBetter(self) -> bool:
        """Whether a better model has a larger metric."""
        return True

    def to_metric(self) -> Metric:
        """Return what :func:`skspark.scorer` needs of it."""
        label = getattr(self, "labelCol", "label")  # a plain attribute, or a parameter
        label = self.getOrDefault(label) if isinstance(label, Param) else label
        return Metric(self._evaluate_table, self.isLargerBetter(), label)

    def _evaluate_table(self, table: Table, sample_weight: Any) -> float:
        if sample_weight is not None:
            raise InputTypeError(
                f"{type(self).__name__} takes no sample_weight. Put the weights in a column of X, "
                "and have it read that."
            )
        return self.evaluate(write_table(table))


class WrappedEvaluator(Wrapped, Evaluator, MLReadable, MLWritable):
    def _evaluate(self, dataset: Any) -> float:
        return self._estimator.evaluate(dataset)

    def isLargerBetter(self) -> bool:
        """Whether a better model has a larger metric."""
        return self._estimator.is_larger_better()

    def to_sklearn(self) -> Any:
        """Return the evaluator inside. Changing it does not change this object."""
        if not is_unaltered(type(self), _EVALUATING):
            raise InputTypeError(
                f"{type(self).__name__}: its own way to evaluate would not run in the "
                "scikit-learn form. Pass it to skspark.scorer as it is."
            )
        return super().to_sklearn()

    def to_metric(self) -> Metric:
        """Return what :func:`skspark.scorer` needs of it, with the parameters as they are now."""
        inner = self._estimator.to_metric()
        if is_unaltered(type(self), _EVALUATING):
            return inner
        own = {"evaluate": self.copy()._evaluate_table, "is_larger_better": self.isLargerBetter()}
        return inner._replace(input_names=None, **own)
