"""A table's rows as a Spark DataFrame, and both engines' values in a form that compares."""

import datetime as dt
from collections.abc import Collection
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow as pa

from skspark._extras import import_extra
from skspark.table import Column, ScalarColumn, Table, VectorColumn
from skspark.table.linalg import SparseVector, Vector

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession


def to_spark_frame(
    table: Table, spark: "SparkSession", nan_is_null: Collection[str]
) -> "DataFrame":
    """The table in one partition, with its attributes.

    In the columns named in `nan_is_null`, NaN becomes null if the container cannot tell them apart.
    """
    types = import_extra("pyspark.sql.types", "spark")
    fields, columns = [], []
    for column in table.columns():
        kind, attribute, values = _spark_column(column, column.name.lower() in nan_is_null)
        metadata = attribute and attribute.to_metadata()
        fields.append(types.StructField(column.name, kind, True, metadata))
        columns.append(values)
    return spark.createDataFrame(list(zip(*columns)), types.StructType(fields)).coalesce(1)


def _spark_column(column: Column, nan_is_null: bool) -> tuple[Any, Any, list[Any]]:
    if isinstance(column, ScalarColumn) and column.holds_float_lists:
        column = column.as_vector()
    if isinstance(column, VectorColumn):
        linalg = import_extra("pyspark.ml.linalg", "spark")

        def convert(row: Vector | None) -> Any:
            if isinstance(row, SparseVector):
                return linalg.SparseVector(row.size, row.indices, row.values)
            return None if row is None else linalg.DenseVector(row.values)

        return linalg.VectorUDT(), column.slots, list(map(convert, column.to_list()))
    values, kind = column.to_list(), column.type
    if column.nan_may_be_null and nan_is_null:
        values = [None if value != value else value for value in values]
    if pa.types.is_timestamp(kind):
        values = [value and _instant(value) for value in values]
    from_arrow = import_extra("pyspark.sql.pandas.types", "spark").from_arrow_type
    return from_arrow(_nearest_spark_type(kind)), column.attribute, values


def _nearest_spark_type(kind: pa.DataType) -> pa.DataType:
    """The nearest type that every Spark has."""
    if isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType):
        return pa.list_(_nearest_spark_type(kind.value_type))
    if pa.types.is_timestamp(kind):
        return pa.timestamp("us", "UTC")
    return pa.int64() if pa.types.is_unsigned_integer(kind) else kind


def _instant(moment: dt.datetime) -> dt.datetime:
    """The moment as a plain datetime with a zone, so that any two can be compared."""
    return dt.datetime.combine(moment.date(), moment.time(), moment.tzinfo or dt.UTC)


class Entries(NamedTuple):
    """A vector, however it is stored."""

    size: int
    non_zeros: dict[int, float]


def comparable(value: Any, from_spark: bool) -> Any:
    """A value of either engine in a form in which equal ones compare equal."""
    if hasattr(value, "toArray"):
        slots = getattr(value, "indices", range(len(value)))
        non_zeros = {int(slot): float(x) for slot, x in zip(slots, value.values) if x}
        return Entries(len(value), non_zeros)
    if isinstance(value, dt.datetime):  # PySpark gives this machine's local time
        return (value if from_spark else _instant(value)).astimezone(dt.UTC)
    if isinstance(value, list):
        return [comparable(item, from_spark) for item in value]
    return value.asDict() if hasattr(value, "asDict") else value
