"""Spark's types, held as Arrow types: their names, and the one that an Arrow column has."""

import pyarrow as pa

type Type = pa.DataType

NULL = pa.null()
BOOLEAN = pa.bool_()
TINYINT, SMALLINT, INT, BIGINT = pa.int8(), pa.int16(), pa.int32(), pa.int64()
FLOAT, DOUBLE = pa.float32(), pa.float64()
STRING = pa.large_string()
DATE, TIMESTAMP = pa.date32(), pa.timestamp("us")
DAYS, DURATION, MONTHS = pa.duration("s"), pa.duration("us"), pa.month_day_nano_interval()
OPAQUE = pa.struct([])
"""Vectors, and whatever else has no values to look into."""

MAX_PRECISION = 38
NAMES = {
    NULL: "void",
    BOOLEAN: "boolean",
    TINYINT: "tinyint",
    SMALLINT: "smallint",
    INT: "int",
    BIGINT: "bigint",
    FLOAT: "float",
    DOUBLE: "double",
    STRING: "string",
    DATE: "date",
    TIMESTAMP: "timestamp",
    DAYS: "interval day",
    DURATION: "interval day to second",
    MONTHS: "interval month",
    OPAQUE: "vector or object",
}
_SIGNED = {pa.uint8(): SMALLINT, pa.uint16(): INT, pa.uint32(): BIGINT, pa.uint64(): BIGINT}
_READ_AS = _SIGNED | {pa.float16(): FLOAT, pa.date64(): DATE}

decimal = pa.decimal128
array = pa.list_
map_of = pa.map_

is_integral = pa.types.is_integer
is_floating = pa.types.is_floating
is_decimal = pa.types.is_decimal
is_array = pa.types.is_list
is_map = pa.types.is_map


def is_numeric(kind: Type) -> bool:
    return is_integral(kind) or is_floating(kind) or is_decimal(kind)


def is_atomic(kind: Type) -> bool:
    return is_numeric(kind) or kind in (BOOLEAN, STRING, DATE, TIMESTAMP)


def spark_name(kind: Type) -> str:
    if is_decimal(kind):
        return f"decimal({kind.precision},{kind.scale})"
    if is_array(kind):
        return f"array<{spark_name(kind.value_type)}>"
    if is_map(kind):
        return f"map<{spark_name(kind.key_type)},{spark_name(kind.item_type)}>"
    return NAMES[kind]


def spark_type(kind: Type) -> Type:
    """Spark's type for the values of an Arrow column."""
    if pa.types.is_dictionary(kind):
        return spark_type(kind.value_type)
    if pa.types.is_string(kind) or pa.types.is_string_view(kind):
        return STRING
    if pa.types.is_timestamp(kind):
        return TIMESTAMP
    if pa.types.is_duration(kind):
        return DURATION
    if is_decimal(kind):
        fits = 0 <= kind.scale <= kind.precision <= MAX_PRECISION
        return decimal(kind.precision, kind.scale) if fits else OPAQUE
    if is_array(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        item = spark_type(kind.value_type)
        return OPAQUE if item in (OPAQUE, DURATION) else array(item)
    if is_map(kind):
        key, item = spark_type(kind.key_type), spark_type(kind.item_type)
        return map_of(key, item) if is_atomic(key) and is_atomic(item) else OPAQUE
    if isinstance(kind, pa.BaseExtensionType):
        return OPAQUE
    kind = _READ_AS.get(kind, kind)
    return kind if kind == NULL or is_atomic(kind) else OPAQUE
