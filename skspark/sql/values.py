"""A compiled expression, and the means to build one from DuckDB templates."""

import math
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import numpy as np

from skspark.exceptions import InputError, LimitError
from skspark.jvm.spelling import spell_float
from skspark.sql import datatypes as dt, limits

# A longer expression is evaluated once and named, so that nested templates do not multiply.
_MAX_INLINED_LENGTH = 160
_MAX_LABEL_LENGTH = 60


@dataclass(frozen=True)
class Value:
    """DuckDB's SQL for an expression, with the type and the name that Spark gives it."""

    sql: str
    type: dt.Type
    name: str = ""
    is_constant: bool = False
    constant: Any = None  # the Python value of a literal
    is_input: bool = False  # whether it is just a column of the input

    def named(self, name: str) -> Value:
        return replace(self, name=name)

    @property
    def label(self) -> str:
        """The name, cut to a length that suits an error message."""
        cut = len(self.name) > _MAX_LABEL_LENGTH
        return self.name[:_MAX_LABEL_LENGTH] + "..." * cut

    @property
    def description(self) -> str:
        return f"{self.label}, of type {dt.spark_name(self.type)}"

    @property
    def can_fail(self) -> bool:
        return "error(" in self.sql

    @property
    def has_subquery(self) -> bool:
        return "(SELECT " in self.sql


def quote(text: str) -> str:
    """Any text as a DuckDB string."""
    pieces = ["'" + piece.replace("'", "''") + "'" for piece in text.split("\0")]
    return pieces[0] if len(pieces) == 1 else f"concat({', chr(0), '.join(pieces)})"


def literal(constant: Any, kind: dt.Type | None = None) -> Value:
    """A Python constant; unless `kind` says otherwise, of the type that Spark gives it."""
    kind = _literal_type(constant) if kind is None else kind
    if constant is None:
        return Value(f"CAST(NULL AS {dt.duckdb_name(kind)})", kind, "NULL", True)
    if dt.is_floating(kind):
        name = spell_float(np.float32(constant) if kind == dt.FLOAT else constant)
    elif dt.is_decimal(kind):
        name = f"{constant:f}"
    else:
        name = str(constant).lower() if kind == dt.BOOLEAN else str(constant)
    sql = quote(name) if kind == dt.STRING else f"CAST('{name}' AS {dt.duckdb_name(kind)})"
    return Value(sql, kind, name, True, constant)


def _literal_type(constant: object) -> dt.Type:
    if isinstance(constant, int) and not isinstance(constant, bool):
        return dt.INT if -(2**31) <= constant < 2**31 else dt.BIGINT
    if isinstance(constant, Decimal):
        _, digits, exponent = constant.as_tuple()
        scale = max(-int(exponent), 0)
        precision = max(len(digits) + max(int(exponent), 0), scale)
        if precision > dt.MAX_PRECISION:
            raise InputError(f"the number {constant} has more than {dt.MAX_PRECISION} digits")
        return dt.decimal(precision, scale)
    return {bool: dt.BOOLEAN, float: dt.DOUBLE, str: dt.STRING}.get(type(constant), dt.NULL)


NAN, INFINITY = literal(math.nan), literal(math.inf)


def fill(kind: dt.Type, template: str, *values: Value) -> Value:
    """Put values in the placeholders ``{0}``, ``{1}``, ... of SQL whose result has type `kind`.

    A template is always this package's own text. Whatever a user wrote enters it as a value.
    """
    repeated = [
        place
        for place, value in enumerate(values)
        if (_is_long(value) or value.sql.startswith("python_"))
        and template.count(f"{{{place}}}") > 1
    ]
    if repeated and not any(value.has_subquery for value in values):
        return _bind(values, repeated, lambda *bound: fill(kind, template, *bound))
    sql = template.format(*(value.sql for value in values))
    if len(sql) > limits.COMPILED_CHARACTERS:
        raise LimitError(limits.TOO_COMPLEX)
    return Value(f"({sql})", kind)


def let(value: Value, body: Callable[[Value], Value]) -> Value:
    """``body(value)``, with `value` evaluated once however often it is used."""
    return let_all([value], body)


def let_all(values: Sequence[Value], body: Callable[..., Value]) -> Value:
    """As `let`, for several values."""
    long = [i for i, value in enumerate(values) if _is_long(value) and not value.has_subquery]
    return _bind(values, long, body) if long else body(*values)


def _is_long(value: Value) -> bool:
    return len(value.sql) > _MAX_INLINED_LENGTH and not value.is_constant


def _bind(values: Sequence[Value], places: list[int], body: Callable[..., Value]) -> Value:
    """``body(*values)``, in a lambda whose variable holds the values at `places`.

    They share one lambda, because DuckDB's time to compile doubles with each that is nested.
    """
    listed = ", ".join(values[place].sql for place in places)
    variable, several = f"let{zlib.crc32(listed.encode())}", len(places) > 1
    bound = list(values)
    for field, place in enumerate(places, 1):
        bound[place] = replace(values[place], sql=f"{variable}[{field}]" if several else variable)
    result = body(*bound)
    if result.has_subquery:  # which DuckDB does not allow in a lambda
        return body(*values)
    held = f"row({listed})" if several else listed
    return Value(f"list_transform([{held}], lambda {variable}: {result.sql})[1]", result.type)


def fill_as(kind: dt.Type, template: str, *values: Value) -> Value:
    """As `fill`, with a CAST to `kind`, for a template to which DuckDB gives another type."""
    return fill(kind, f"CAST({template} AS {dt.duckdb_name(kind)})", *values)


def placeholders(count: int, template: str = "{}", separator: str = ", ", start: int = 0) -> str:
    """A template repeated for each of `count` values.

    >>> placeholders(2, "{} IS NULL", " OR ")
    '{0} IS NULL OR {1} IS NULL'
    """
    return separator.join(template.replace("{}", f"{{{i}}}") for i in range(start, start + count))
