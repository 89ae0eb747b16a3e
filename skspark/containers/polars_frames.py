"""polars frames. polars is optional, and is imported only for a result that needs it."""

import sys
from functools import cache
from typing import Any

import numpy as np

from skspark._extras import import_extra
from skspark.containers.columns import from_arrow, unreadable
from skspark.containers.container import Container, named_matrix
from skspark.containers.descriptions import from_described, to_described
from skspark.containers.frame_notes import (
    NOTES_KEY,
    Notes,
    is_noted,
    notes_on,
    passed_on,
    with_noted_attribute,
)
from skspark.containers.slot_runs import Block, slot_runs
from skspark.table import Column, Table, VectorColumn

_EXTENSION = "skspark.attributes"
_NUMBERS = [f"{kind}{bits}" for kind in ("Int", "UInt") for bits in (8, 16, 32, 64)]
_NUMPY_DTYPES = {name: np.dtype(name.lower()) for name in (*_NUMBERS, "Float32", "Float64")}


def is_polars(X: object, kind: str = "DataFrame") -> bool:
    return "polars" in sys.modules and isinstance(X, getattr(sys.modules["polars"], kind))


class PolarsFrame(Container):
    """A polars frame, in which a column with attributes has an extension type, or else a note."""

    states_types = True
    recognises = staticmethod(is_polars)

    @staticmethod
    def read_sequence(values: Any, name: str) -> Column | None:
        return _read(values.alias(values.name or name)) if is_polars(values, "Series") else None

    def read(self) -> Table:
        return Table(self, self.container.height, self.container.columns)

    def convert(self, position: int) -> Column:
        return with_noted_attribute(_read(self.container.to_series(position)), self._notes)

    @property
    def _notes(self) -> Notes:
        """polars has no metadata, so they are on the Python object, and end with any operation."""
        return vars(self.container).get(NOTES_KEY, {})

    def dtypes(self) -> list[np.dtype] | None:
        frame = self.container
        dtypes = [_NUMPY_DTYPES.get(type(kind).__name__) for kind in frame.dtypes]
        are_plain = dtypes and all(dtype is not None for dtype in dtypes)
        return dtypes if are_plain and not any(frame.null_count().row(0)) else None  # type: ignore[return-value]

    def as_matrix(self, widen: bool) -> VectorColumn | None:
        frame, dtypes = self.container, set(self.dtypes() or ())
        if not dtypes or not (widen or len(dtypes) == 1):
            return None
        same = frame if len(dtypes) == 1 else frame.cast(float)
        return named_matrix(same.to_numpy(), frame.columns)

    @staticmethod
    def write(table: Table) -> Any:
        if table.matrix is not None:
            return _polars().concat(map(_frame, slot_runs(table.matrix)), how="horizontal")
        source, columns = table.source, []
        notes: Notes = {}
        if isinstance(source, PolarsFrame):
            notes = passed_on(table, source._notes, source.container.columns)
        for position, (name, entry) in enumerate(zip(table.names, table.entries)):
            if isinstance(entry, int) and isinstance(source, PolarsFrame):
                series = source.container.to_series(entry).alias(name)
                columns.append(series if table.rows is None else series.gather(table.rows))
            else:
                columns.append(_write(column := table.column(position)))
                notes |= notes_on([column])
        frame = _polars().DataFrame(columns)
        vars(frame)[NOTES_KEY] = notes
        return frame


@cache
def _polars() -> Any:
    polars = import_extra("polars", "polars")
    polars.register_extension_type(_EXTENSION, polars.Extension)
    return polars


def _read(series: Any) -> Column:
    if isinstance(series.dtype, _polars().Extension) and series.dtype.ext_name() == _EXTENSION:
        array = series.ext.storage().to_arrow()
        return from_described(series.name, array, series.dtype.ext_metadata())
    with unreadable(series.name):
        return from_arrow(series.name, series.to_arrow())


def _frame(run: Block | list[Column]) -> Any:
    polars = _polars()
    if not isinstance(run, Block):
        return polars.DataFrame(list(map(_write, run)))
    if 0 < len(run.values) < len(run.names):  # polars is slow to take many columns from NumPy
        return polars.from_numpy(run.values.T, orient="row").transpose(column_names=run.names)
    return polars.from_numpy(run.values, run.names, orient="row")


def _write(column: Column) -> Any:
    polars, (array, description) = _polars(), to_described(column)
    series = polars.Series(column.name, array)
    if description is None or is_noted(column):
        return series
    return series.ext.to(polars.Extension(_EXTENSION, series.dtype, description))
