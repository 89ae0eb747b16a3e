"""The attributes of columns that keep an ordinary type, which their frame notes by name.

Users compute on a regression's predictions, and index with a clustering's integers. A type of ours
would stand in their way, above all in polars. A note holds while the column has the name and the
type that it was written with, and values that fit the attribute.
"""

from collections.abc import Iterable

import pyarrow as pa

from skspark.containers.edits import with_true_attribute
from skspark.table import Column, ScalarColumn, Table
from skspark.table.attributes import NUMERIC
from skspark.table.slots import from_json, to_json

NOTES_KEY = "skspark.attributes"

type Notes = dict[str, list[str]]
"""Each column's type and attribute, as text: pandas writes ``attrs`` into Parquet files."""


def is_noted(column: Column) -> bool:
    """Whether it has an attribute that goes into a note, and not into its type."""
    if not isinstance(column, ScalarColumn) or column.attribute is None:
        return False
    return column.attribute.kind == NUMERIC or pa.types.is_integer(column.type)


def notes_on(columns: Iterable[Column]) -> Notes:
    noted = (column.as_scalar() for column in columns if is_noted(column))
    return {column.name: [str(column.type), to_json(column.attribute)] for column in noted}


def passed_on(table: Table, notes: Notes, source_names: list[str]) -> Notes:
    """Those ``notes`` of its source that are on columns which the table has kept as they were."""
    entries = zip(table.names, table.entries) if notes else ()
    origins = {name: source_names[entry] for name, entry in entries if isinstance(entry, int)}
    return {name: notes[origin] for name, origin in origins.items() if origin in notes}


def with_noted_attribute(column: Column, notes: Notes) -> Column:
    if column.name not in notes or not isinstance(column, ScalarColumn) or column.attribute:
        return column
    kind, description = notes[column.name]
    attribute = from_json(description)[0] if kind == str(column.type) else None
    return with_true_attribute(column, attribute)  # type: ignore[arg-type]
