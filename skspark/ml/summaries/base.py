"""What all summaries share: the rows, and the predictions that are made when first needed."""

import copy
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from skspark.base import Runner, new_uid
from skspark.containers import read_table, write_table
from skspark.containers.snapshots import snapshot, with_copied_columns
from skspark.evaluation.base import read_numbers, require_rows
from skspark.table import Column, ScalarColumn, Table


class Summary:
    """A model and some rows as they were when it was made. Nothing is computed before it is read.

    Each frame that it gives is a new one, of the kind in which the rows came.
    """

    _needed_outputs: ClassVar[tuple[str, ...]] = ("prediction_col",)
    """The outputs that get a made-up name, as in Spark, if the model has them switched off."""

    def __init__(self, model: Any, rows: Table) -> None:
        self._model, self._rows = copy.copy(model), snapshot(rows)
        for output in self._needed_outputs:
            if not getattr(model, output):
                setattr(self._model, output, new_uid(model.param_specs[output].spark_default))

    @cached_property
    def _table(self) -> Table:
        return Runner(self._rows).run([self._model]).data

    @property
    def predictions(self) -> Any:
        """The rows as the model's ``transform`` returns them."""
        return write_table(with_copied_columns(self._table))

    @property
    def predictionCol(self) -> str:
        """The column of `predictions` that holds the prediction."""
        return self._model.prediction_col

    def _beside_rows(self, column: Column) -> Any:
        """A frame of one column, which has a value for each of the rows."""
        return write_table(with_copied_columns(self._table.select([(column.name, column)])))

    def _frame(self, columns: dict[str, np.ndarray]) -> Any:
        """A frame of other rows."""
        made = [ScalarColumn(name, values.copy()) for name, values in columns.items()]
        return write_table(self._table.regroup(made, len(made[0])))


class WithLabel(Summary):
    @classmethod
    def of_other_rows(cls, model: Any, dataset: Any) -> Self:
        """One that predicts at once, so that a frame which will not do is refused at once."""
        summary = cls(model, require_rows(read_table(dataset)))
        read_numbers(summary._table[summary.labelCol], "label")
        return summary

    @property
    def labelCol(self) -> str:
        """The column of `predictions` that holds the label."""
        return self._model.label_col


class WithFeatures(Summary):
    @property
    def featuresCol(self) -> str:
        """The column of `predictions` that holds the vector."""
        return self._model.features_col


class TrainingSummary(Summary):
    @property
    def objectiveHistory(self) -> list[float]:
        """The penalised loss at the start and after each iteration, or [0.0] if there was none."""
        return list(map(float, self._model.objective_history_))

    @property
    def totalIterations(self) -> int:
        """How many iterations the training made."""
        return len(self.objectiveHistory) - 1
