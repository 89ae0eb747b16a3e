"""The table that stages see: its columns, their attributes, and conversion in and out."""

from skspark.table.attributes import BINARY, BLANK, NOMINAL, NUMERIC, Attribute, text_array
from skspark.table.column import Column, either, unless_empty
from skspark.table.scalar import Scalar, with_nulls
from skspark.table.slots import Slots, later
from skspark.table.table import Table
from skspark.table.vector import COMPACT, Vector

__all__ = [
    "BINARY",
    "BLANK",
    "COMPACT",
    "NOMINAL",
    "NUMERIC",
    "Attribute",
    "Column",
    "Scalar",
    "Slots",
    "Table",
    "Vector",
    "either",
    "later",
    "text_array",
    "unless_empty",
    "with_nulls",
]
