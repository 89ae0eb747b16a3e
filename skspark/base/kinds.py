"""The kinds of stage: which columns they name, and what their rule is given."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numpy as np

from skspark.base.params import param
from skspark.base.stage import Stage
from skspark.base.table_stage import Makes, Reads, require_count
from skspark.exceptions import InputError
from skspark.numerics import MAX_SLOTS, parallel_map, require_within
from skspark.numerics.blocks import THREADED_ITEM_CELLS
from skspark.table import Column, ScalarColumn, Table, VectorColumn, as_scalars
from skspark.table.stacking import split


class ColumnwiseStage(Stage):
    """Treats each of one or several input columns alone, and makes one output for each."""

    input_col: str | None = param(None, str, names="input")
    output_col: str | None = param(None, str, names="output")
    input_cols: Sequence[str] | None = param(None, list[str], names="input")
    output_cols: Sequence[str] | None = param(None, list[str], names="output")

    reads: ClassVar[Reads] = "numbers"
    makes: ClassVar[Makes] = "numbers"
    _prefixes_slots = True

    def _transform_column(self, column: ScalarColumn, position: int) -> Column:
        """The output for the input at ``position``, under that input's name."""
        raise NotImplementedError

    def _transform(self, inputs: list[Column]) -> list[Column]:
        return map_columns(self._transform_column, as_scalars(inputs))

    def _check_params(self) -> None:
        single = [name for name in ("input_col", "output_col") if getattr(self, name) is not None]
        multi = [name for name in ("input_cols", "output_cols") if getattr(self, name) is not None]
        if single and multi:
            raise InputError(
                f"{single[0]} and {multi[0]} are both set. Use input_col with output_col, "
                "or input_cols with output_cols."
            )

    def _per_input(self, name: str, count: int) -> list[Any]:
        """The setting for each of ``count`` inputs: from the list ``name``, or all the same."""
        settings, single = getattr(self, name), str(self.param_specs[name].per_input_of)
        if settings is None:
            return [getattr(self, single)] * count
        is_default = np.array_equal(getattr(self, single), self.param_specs[single].default)
        if self.input_col is not None or not is_default:
            raise InputError(
                f"{name} is set beside {single} or input_col. "
                f"Use {single} for all the inputs, or {name} with input_cols."
            )
        require_count(settings, count, name)
        return list(settings)

    def _invert(
        self, X: Any, invert: Callable[[Column, int], Column], widths: Sequence[int] | None = None
    ) -> Any:
        """The inputs from a result. ``widths`` are those of the outputs, if they are vectors."""
        table = _read_result(self, X)
        if self.output_names is not None:
            outputs = [table[name] for name in self.output_names]
        elif widths is not None:
            outputs = list(split(table.as_vector().require_width(sum(widths)), widths))
        else:
            outputs = table.columns()
        require_count(self.fitted_inputs or outputs, len(outputs), "X")
        return self._write_inputs(table, [invert(column, i) for i, column in enumerate(outputs)])


def _read_result(stage: Stage, X: Any) -> Table:
    """What the stage's ``transform`` returned, with a frame's columns back in their order."""
    stage.require_ready()
    table = stage.read_input(X)
    if stage.output_names is not None or not table.named or stage.fitted_inputs is None:
        return table
    names = stage.get_feature_names_out().tolist()
    if names == table.names or set(names).isdisjoint(table.names):
        return table
    return table.select([(name, table[name]) for name in names])


def map_columns[Input: Column, Result](
    work: Callable[[Input, int], Result], columns: Sequence[Input]
) -> list[Result]:
    """``work(column, position)`` for each column, on threads if they are long."""
    cells = len(columns) * len(columns[0]) if len(columns) > 1 else 0
    if cells < THREADED_ITEM_CELLS:
        return list(map(work, columns, range(len(columns))))
    return parallel_map(lambda i: work(columns[i], i), range(len(columns)), cells)


class CombiningStage(Stage):
    """Makes one vector from several input columns."""

    reads = "columns"
    input_cols: Sequence[str] | None = param(None, list[str], names="input")
    output_col: str | None = param(None, str, names="output")


class SingleColumnStage(Stage):
    """Makes one output from one input. With none named, X is that column."""

    input_col: str | None = param(None, str, names="input")
    output_col: str | None = param(None, str, names="output")

    def _default_inputs(self, table: Table) -> list[Column]:
        if table.width != 1:
            raise InputError(
                f"X has {table.width} columns, {table.names[:20]}. Pass one, or set input_col."
            )
        return table.columns()


class VectorRule(Stage):
    """Makes one output from one vector without null rows. With none named, X is the vector."""

    reads = "vector"
    _takes_empty_vectors: ClassVar[bool] = False
    """Whether Spark lets it read vectors of no entries."""

    def _fit_vector(self, vector: VectorColumn, label: ScalarColumn | None) -> None:
        """Learn from a vector column that has rows."""

    def _transform_vector(self, vector: VectorColumn) -> Column:
        raise NotImplementedError

    def _default_inputs(self, table: Table) -> list[Column]:
        return [table.as_vector()]

    def _require_finite(
        self, vector: VectorColumn, statistics: np.ndarray, skips_nan: bool = False
    ) -> None:
        """Refuse an X in which a NaN or an infinity has wiped out a feature's statistic.

        X stands for what Spark's default VectorAssembler makes. A named vector has Spark's answer.
        """
        if self.input_names is None and (wiped := ~np.isfinite(statistics)).any():
            invalid = np.isinf(vector.entries) if skips_nan else ~np.isfinite(vector.entries)
            invalid &= wiped[vector.csr.indices] if vector.is_sparse else wiped
            remedy = "Fill it first with Imputer, or drop such rows."
            vector.refuse_values(invalid, "which would wipe out that feature", remedy)

    def _fit(self, inputs: list[Column], label: ScalarColumn | None) -> None:
        vector = self._vector(inputs)
        if self.learns:
            if not len(vector):
                raise InputError(f"{vector.title} has no rows to learn from. Pass at least one.")
            require_within(vector.width, MAX_SLOTS, "features", "Use a narrower vector.")
        self._fit_vector(vector, label)

    def _transform(self, inputs: list[Column]) -> list[Column]:
        return [self._transform_vector(self._vector(inputs))]

    def _vector(self, inputs: list[Column]) -> VectorColumn:
        vector = inputs[0].as_vector().require_complete()
        if not (vector.data.shape[1] or self._takes_empty_vectors) and len(vector):
            raise InputError(f"{vector.title} has 0 feature(s). Keep some in the stage before.")
        return vector

    def _invert(self, X: Any, invert: Callable[[VectorColumn], VectorColumn]) -> Any:
        """The input from a result."""
        table, names = _read_result(self, X), self.output_names
        result = table.as_vector() if names is None else table[names[0]].as_vector()
        return self._write_inputs(table, [invert(result.require_complete())])


class VectorStage(VectorRule):
    """A `VectorRule` whose input is named by ``input_col``."""

    input_col: str | None = param(None, str, names="input")
    output_col: str | None = param(None, str, names="output")
