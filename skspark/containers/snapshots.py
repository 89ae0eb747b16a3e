"""A table that later edits of its container do not reach, made with as little copying as can be."""

import copy
from typing import Any

import numpy as np
import pandas as pd

from skspark.containers.arrow_tables import ArrowTable
from skspark.containers.container import writeable
from skspark.containers.dispatch import read_table
from skspark.containers.matrices import Array
from skspark.containers.pandas_frames import PandasFrame
from skspark.containers.records import Records
from skspark.table import Table, VectorColumn
from skspark.table.source import Source
from skspark.table.table import Entry

# These are edited in place. The others copy a column that is shared before they write to it.
_EDITED_IN_PLACE = (Array, PandasFrame) if pd.__version__.startswith("2.") else (Array,)


def snapshot(table: Table) -> Table:
    """The same rows and columns, sharing with the container only what no edit of it changes."""
    given = table.source
    if given.container is None:
        return table
    source = read_table(_copy_container(given)).source
    # Lists were converted into new memory, which even an edit inside a cell does not reach.
    source.converted = {n: column for n, column in given.converted.items() if column.is_nested}
    table = table.replace(source=source)
    # What a stage made may be a view of one of the container's columns.
    return with_copied_columns(table) if isinstance(given, _EDITED_IN_PLACE) else table


def with_copied_columns(table: Table) -> Table:
    """The table with a copy of each column of its own that may be written to by way of a frame."""
    return table.select(list(zip(table.names, map(_copy_entry, table.entries))))


def _copy_container(source: Source) -> Any:
    X = source.container
    if isinstance(source, PandasFrame):
        return X.copy(deep=isinstance(source, _EDITED_IN_PLACE))
    if isinstance(source, Records):
        return list(map(dict, X))
    return X if isinstance(source, ArrowTable) else copy.copy(X)


def _copy_entry(entry: Entry) -> Entry:
    if isinstance(entry, VectorColumn):
        return writeable(entry)
    if isinstance(entry, int) or not isinstance(entry.data, np.ndarray):
        return entry
    return entry.replace(data=entry.data.copy())
