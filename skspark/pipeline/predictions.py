"""The table on which Spark's evaluators judge a model that was fitted in scikit-learn's way."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from skspark.base import Runner, Step, TableStage
from skspark.base.targets import read_y
from skspark.containers import read_sequence, read_table
from skspark.containers.rows import Rows, count_rows
from skspark.exceptions import SkSparkError
from skspark.table import Column, ScalarColumn, Slots, Table, VectorColumn

# For each of Spark's outputs: its parameter, its default name, and the methods that can make it.
_OUTPUTS = [
    ("raw_prediction_col", "rawPrediction", ("predict_raw", "decision_function", "predict_proba")),
    ("probability_col", "probability", ("predict_proba",)),
    ("prediction_col", "prediction", ("predict",)),
]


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


@dataclass
class Predictions:
    """A model's outputs on the rows that are scored. Only those that a metric reads are made."""

    predictor: Step
    """The last step, whose parameters name the outputs."""
    model: Step
    """What predicts: the predictor, or a pipeline subclass around it."""
    model_input: Any
    predictor_input: Any
    frames: list[Table]
    """Where other columns are looked for: in the predictor's input, and then in X."""

    def table_for(self, metric: Metric, y: Any) -> Table:
        """What Spark's ``transform`` would give, with ``y`` as the label if there is one."""
        data = self.predictor_input
        n_rows = data.n_rows if isinstance(data, Table) else count_rows(data)
        table = self.frames[0] if self.frames else Table.of([], n_rows)
        makers, names = self._makers(), metric.input_names
        if names is None:  # a frame shows the features already, which may be of any type
            names = [name for name in makers if name != "features" or not self.frames]
        makers = {name.lower(): make for name, make in makers.items()}  # as Spark finds columns
        added = {name: makers.get(name.lower(), partial(self._find, name))() for name in names}
        if metric.label_name is not None:
            label = self._own_label(metric.label_name) if y is None else read_y(table, y)
            if label is not None:
                added[metric.label_name] = self._as_numbers(label, metric.needs_class_indices)
        # The evaluator itself refuses a column that was found nowhere.
        found = [column.replace(name=name) for name, column in added.items() if column is not None]
        return table.append(found, overwrite=True)

    def _makers(self) -> dict[str, Callable[[], Column]]:
        """For the name of each column that the model stands for, a function that makes it."""
        makers: dict[str, Callable[[], Column]] = {}
        if getattr(self.predictor, "features_col", None) is None:
            makers["features"] = lambda: read_table(self.predictor_input).as_vector()
        for parameter, default, methods in _OUTPUTS:
            if offered := [method for method in methods if hasattr(self.model, method)]:
                name = getattr(self.predictor, parameter, None) or default
                makers[name] = partial(self._output, offered[0])
        if isinstance(self.model, TableStage) and as_frames(self.model_input):
            for name in self.model.output_names or ():
                makers[name] = partial(self._appended, name)
        return makers

    @cached_property
    def _transformed(self) -> Table:
        return read_table(Runner(self.model_input).transform([self.model]).data)

    def _appended(self, name: str) -> Column:
        """An output of a stage on named columns, which makes Spark's columns itself."""
        column = self._transformed[name]
        is_text = isinstance(column, ScalarColumn) and not column.is_numeric
        return self._as_numbers(column, as_indices=False) if is_text else column

    def _output(self, method: str) -> Column:
        values = np.asarray(getattr(self.model, method)(self.model_input))
        if method == "predict":
            return self._as_numbers(read_sequence(values, "prediction"), as_indices=False)
        scores = np.column_stack([-values, values]) if values.ndim == 1 else values
        return VectorColumn("", scores, Slots(scores.shape[1]))

    def _find(self, name: str) -> Column | None:
        return next((frame[name] for frame in self.frames if frame.find(name) is not None), None)

    def _own_label(self, name: str) -> Column | None:
        """The evaluator's label column or, if it has only the default name, the predictor's."""
        if name == "label" and self._find(name) is None:
            name = getattr(self.predictor, "label_col", None) or name
        return self._find(name)

    def _as_numbers(self, column: Column, as_indices: bool) -> Column:
        """Labels or predictions, with a class that is no number replaced by its index."""
        classes = np.asarray(getattr(self.predictor, "classes_", ()))
        are_numbers = classes.dtype.kind in "biuf"
        # Scores may also have a slot for each index, even one that no training row had.
        has_all_slots = getattr(self.predictor, "n_class_slots_", 0) > 0
        are_indices = has_all_slots or np.array_equal(classes, np.arange(len(classes)))
        if are_numbers and (are_indices or not as_indices):
            return column
        labels = column.as_scalar()
        labels.require_present("label")
        values = labels.arrow().to_pandas()
        indices = pd.Index(classes).get_indexer(values)
        unseen = indices < 0
        if as_indices or (labels.is_numeric and unseen.all()):  # or numbers meet text
            problem = f"which is not among the model's classes {classes[:20].tolist()}"
            labels.refuse(unseen, problem, "Score on the classes that it was trained on.")
        indices[unseen] = len(classes) + pd.factorize(values[unseen])[0]
        return ScalarColumn(column.name, indices.astype(np.float64))


def as_frames(X: Any, rows: Rows = None) -> list[Table]:
    """The ``rows`` of X as a table if it has named columns, and otherwise nothing."""
    try:
        table = read_table(X)
    except SkSparkError:  # a step that is not ours may take anything
        return []
    if not table.has_labels or table.matrix is not None:
        return []
    return [table if rows is None else table.take(rows)]
