"""pandas frames."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from skspark.containers.columns import (
    as_native,
    from_arrow,
    from_numpy,
    native_dtype,
    type_for_taking,
)
from skspark.containers.container import Container, named_matrix, writeable
from skspark.containers.edits import with_true_attribute
from skspark.containers.frame_notes import (
    NOTES_KEY,
    is_noted,
    notes_on,
    passed_on,
    with_noted_attribute,
)
from skspark.containers.list_dtype import ListArray
from skspark.containers.scalar_dtype import AttributedDoubles
from skspark.containers.slot_runs import Block, slot_runs
from skspark.containers.vector_dtype import VectorArray
from skspark.table import Column, ScalarColumn, Table, VectorColumn, mask_or_none, with_nulls
from skspark.table.scalar_column import FROM_PYTHON

_AUTO_NAMED_KEY = "skspark.auto_named"
"""The key in ``DataFrame.attrs`` of the columns whose names SQL made up."""


class PandasFrame(Container):
    """A pandas frame, in which vectors and columns with attributes have dtypes of ours."""

    @staticmethod
    def recognises(X: object) -> bool:
        return isinstance(X, pd.DataFrame)

    @staticmethod
    def read_sequence(values: Any, name: str) -> Column | None:
        if not isinstance(values, pd.Series | pd.Index):
            return None
        return _read(name if values.name is None else str(values.name), values)

    def read(self) -> Table:
        self._labels = self.container.columns.tolist()
        self._names = list(map(str, self._labels))
        self.named = self._names == self._labels
        return Table(self, len(self.container), self._names)

    def convert(self, position: int) -> Column:
        frame, name = self.container, self._names[position]
        by_label = frame.columns.is_unique  # which is quicker than by position
        column = _read(name, frame[self._labels[position]] if by_label else frame.iloc[:, position])
        column.auto_named = name in frame.attrs.get(_AUTO_NAMED_KEY, ())
        return with_noted_attribute(column, frame.attrs.get(NOTES_KEY, {}))

    def dtypes(self) -> list[np.dtype] | None:
        return self._plain_dtypes

    @cached_property
    def _plain_dtypes(self) -> list[np.dtype] | None:
        dtypes = self.container.dtypes.tolist()
        plain = all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in set(dtypes))
        return list(map(native_dtype, dtypes)) if dtypes and plain else None

    def as_matrix(self, widen: bool) -> VectorColumn | None:
        dtypes = set(self._plain_dtypes or ())
        if not dtypes or not (len(dtypes) == 1 or (widen and np.dtype(bool) not in dtypes)):
            return None
        values = self.container.to_numpy(None if len(dtypes) == 1 else np.float64)
        return named_matrix(values, self._names)

    @staticmethod
    def write(table: Table) -> pd.DataFrame:
        source = table.source.container
        if isinstance(source, pd.DataFrame | pd.Series) and not table.regrouped:
            index = source.index if table.rows is None else source.index.take(table.rows)
        else:
            index = pd.RangeIndex(table.n_rows) if table.rows is None else pd.Index(table.rows)
        if table.matrix is not None:
            parts = [
                pd.DataFrame(run.values, index, run.names, copy=False)
                if isinstance(run, Block)
                else _frame(run, index)
                for run in slot_runs(table.matrix)
            ]
            return parts[0] if len(parts) == 1 else pd.concat(parts, axis=1)
        unchanged = [entry for entry in table.entries if isinstance(entry, int)]
        if not (unchanged and isinstance(source, pd.DataFrame)):
            return _frame(table.columns(), index)
        kept = source if unchanged == list(range(source.shape[1])) else source.iloc[:, unchanged]
        if table.rows is not None:
            kept = _take(kept, table.rows).set_axis(index)
        own = [i for i, entry in enumerate(table.entries) if not isinstance(entry, int)]
        added = _frame([table.column(position) for position in own], index)
        frame = pd.concat([kept, added], axis=1) if own else kept.copy(deep=False)
        if own and own[0] < len(unchanged):
            others = [i for i, entry in enumerate(table.entries) if isinstance(entry, int)]
            frame = frame.iloc[:, np.argsort(others + own)]
        frame.columns = _column_labels(table.names, source.columns)
        frame.attrs = source.attrs | added.attrs
        if NOTES_KEY in source.attrs:
            notes = passed_on(table, source.attrs[NOTES_KEY], list(map(str, source.columns)))
            frame.attrs[NOTES_KEY] = notes | added.attrs.get(NOTES_KEY, {})
        return frame


def _read(name: str, series: pd.Series | pd.Index) -> Column:
    if isinstance(series.dtype, np.dtype):
        return from_numpy(name, series.to_numpy())
    array = series.array
    if isinstance(array, VectorArray):
        return array.vector.replace(name=name)
    if isinstance(array, AttributedDoubles):
        null = array.isna()
        data = with_nulls(as_native(np.asarray(array)), null if null.any() else None)
        return with_true_attribute(ScalarColumn(name, data), array.dtype.attribute)
    if isinstance(array, pd.Categorical):
        categories = _read(name, array.categories).as_scalar()
        if isinstance(categories.data, np.ndarray) and categories.data.dtype.kind == "f":
            return from_numpy(name, np.asarray(array))
        codes = pa.array(array.codes, mask=mask_or_none(array.codes < 0))
        if isinstance(categories.data, pa.LargeStringArray):  # known to be distinct
            encoded = pa.DictionaryArray.from_arrays(codes, categories.data)
            return ScalarColumn(name, encoded, **FROM_PYTHON)
        return from_arrow(name, categories.arrow().take(codes), nan_may_be_null=True)
    if isinstance(array, pd.arrays.SparseArray):
        return from_numpy(name, array.to_dense())
    is_arrow = isinstance(array.dtype, pd.ArrowDtype)
    return from_arrow(name, pa.array(series), nan_may_be_null=not is_arrow)


def _take(frame: pd.DataFrame, rows: np.ndarray) -> pd.DataFrame:
    frame = frame.copy(deep=False)
    for position, dtype in enumerate(frame.dtypes):
        if isinstance(dtype, pd.ArrowDtype):
            array = pa.array(frame.iloc[:, position])
            if (kind := type_for_taking(array)) != array.type:
                frame.isetitem(position, ListArray(array.cast(kind)))
    return frame.take(rows)


def _column_labels(names: list[str], given: pd.Index) -> pd.Index:
    """The names as column labels: the user's own, where they are not strings."""
    if given.inferred_type == "string":
        return pd.Index(names, name=given.name)
    own = {str(label): label for label in given}
    if given.nlevels == 1:
        return pd.Index([own.get(name, name) for name in names], name=given.name)
    blanks = [""] * (given.nlevels - 1)
    return pd.MultiIndex.from_tuples([own.get(n, (n, *blanks)) for n in names], names=given.names)


def _frame(columns: list[Column], index: pd.Index) -> pd.DataFrame:
    arrays = map(_write, columns)
    frame = pd.DataFrame(dict(enumerate(arrays)), index, copy=False)
    frame.columns = [column.name for column in columns]
    if auto_named := [column.name for column in columns if column.auto_named]:
        frame.attrs[_AUTO_NAMED_KEY] = auto_named
    if notes := notes_on(columns):
        frame.attrs[NOTES_KEY] = notes
    return frame


def _write(column: Column) -> Any:
    if isinstance(column, VectorColumn):
        return VectorArray(writeable(column))
    if column.attribute is not None and not is_noted(column):
        return AttributedDoubles(np.require(column.numbers(), requirements="W"), column.attribute)
    if isinstance(column.data, np.ndarray):
        return np.require(column.data, requirements="W")
    array = column.arrow()
    if column.is_nested:
        return ListArray(array)
    plain_text = isinstance(array, pa.LargeStringArray) and not array.null_count
    if plain_text or column.nan_may_be_null:
        return array.to_pandas().array
    return pd.arrays.ArrowExtensionArray(array)
