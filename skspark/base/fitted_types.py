"""The types that a stage was fitted on, and bringing each batch to them.

pandas and dicts guess a type for each batch. A row's answer must not change with that guess.
"""

import operator
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import cycle
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa

from skspark.base.conversion import Use, refuse_rounded, to_singles, to_type
from skspark.containers.edits import with_true_attribute
from skspark.exceptions import InputError
from skspark.numerics import minimum
from skspark.numerics.sparse import with_values
from skspark.table import (
    Attribute,
    Column,
    ScalarColumn,
    Table,
    VectorColumn,
    mask_or_none,
    spark_types as types,
    with_nulls,
)
from skspark.table.schemas import parse_type
from skspark.table.spark_types import Type, spark_name, spark_type
from skspark.table.vector_rows import vector_from_arrow

Missing = Literal["null", "NaN", "both", None]

_SINGLES = types.array(types.FLOAT)


class FittedType(NamedTuple):
    """How one input was held in ``fit``."""

    name: str
    """Empty for the one type of all the columns of a matrix."""
    type: Type
    """Spark's type. It is null where no value has shown one."""
    is_stated: bool = True
    """Whether it came as an Arrow type, and not as the guess of pandas or of Python objects."""
    missing: Missing = None
    """What stood for a missing value, or would have. None where that made no difference."""
    width: int | None = None
    """The width of its vectors, if they had one."""
    needs_double: bool = False
    """Whether it held labels that float32 would round."""

    def to_plain(self) -> dict[str, Any]:
        return self._asdict() | {"type": spark_name(self.type)}

    @classmethod
    def from_plain(cls, fields: dict[str, Any]) -> FittedType:
        return cls(**fields | {"type": parse_type(fields["type"])})


def observe(column: Column, use: Use, tells_nan_from_null: bool) -> FittedType:
    """The type of a column of the training data."""
    if isinstance(column, VectorColumn) or (use == "number" and column.is_nested):
        return _observe_vectors(column)
    missing = _missing_in(column) if tells_nan_from_null and len(column) else None
    fitted = FittedType(column.name, spark_type(column.type), not column.type_is_inferred, missing)
    if use == "label" and fitted.type == types.DOUBLE:
        numbers = column.present_numbers()
        return fitted._replace(needs_double=bool((numbers.astype(np.float32) != numbers).any()))
    return fitted


def _missing_in(column: ScalarColumn) -> Missing:
    if column.lacks_null:
        return "NaN"
    null, missing = column.null, column.missing() if types.is_floating(column.type) else None
    if missing is None or (null is not None and np.array_equal(missing, null)):
        return "null"
    return "NaN" if null is None else "both"


def _observe_vectors(column: Column) -> FittedType:
    vector = vector_from_arrow("", column.data) if isinstance(column, ScalarColumn) else column
    if vector is None or vector.widths is not None or vector.lacks_width or not len(vector):
        return FittedType(column.name, types.OPAQUE)
    if isinstance(column, ScalarColumn) and spark_type(column.type) == _SINGLES:
        return FittedType(column.name, _SINGLES, not column.type_is_inferred, width=vector.width)
    return FittedType(column.name, types.OPAQUE, width=vector.width)


def observe_matrix(table: Table, tells_nan_from_null: bool) -> list[FittedType] | None:
    """The types of an X of plain numbers. None if its columns have to be looked at one by one."""
    if (dtypes := table.dtypes()) is None:
        return None
    missing: Missing = None
    if tells_nan_from_null:
        missing = "null" if table.states_types else "NaN"
    if missing == "null" and np.isnan(minimum(table.as_vector().in_own_dtype)):
        return None
    kinds = {dtype: spark_type(pa.from_numpy_dtype(dtype)) for dtype in set(dtypes)}
    named = [("", dtypes[0])] if len(kinds) == 1 else zip(table.names, dtypes)
    return [FittedType(name, kinds[dtype], table.states_types, missing) for name, dtype in named]


class Reading(NamedTuple):
    """How a stage reads one input."""

    fitted: FittedType
    use: Use
    tells_nan_from_null: bool
    attribute: Attribute | None


class InputReader:
    """Brings a stage's inputs to their fitted types. An input without one is left as it is."""

    def __init__(self, readings: Sequence[Reading | None]) -> None:
        self._readings = readings or [None]
        self._has_types = any(self._readings)
        self._takes_numbers = self._all(lambda reading: reading.use == "number")
        # These spare the usual batch, which needs no converting, from any closer look.
        self._ready_forms = [frozenset() if r is None else _ready_forms(r) for r in self._readings]
        widths = (
            r.fitted.width if r and r.fitted.type != _SINGLES else None for r in self._readings
        )
        self._per_input = list(zip(self._readings, self._ready_forms, widths))

    def columns(self, columns: list[Column]) -> list[Column]:
        """The inputs as they were in ``fit``."""
        result = []
        for column, (reading, forms, width) in zip(columns, cycle(self._per_input)):
            if reading is None:
                is_ready = True
            elif isinstance(column, VectorColumn):
                is_ready = column.slots.size == width and column.widths is None
            elif isinstance(data := column.data, np.ndarray):
                is_as_stated = reading.fitted.is_stated and not column.type_is_inferred
                is_ready = (data.dtype, column.nan_may_be_null) in forms
                is_ready = is_ready or (is_as_stated and reading.fitted.width is None)
            else:
                is_ready = (type(data), column.nan_may_be_null) in forms
            result.append(column if reading is None or is_ready else _convert(column, reading))
        return result

    def table(self, table: Table) -> Table:
        """All of X as it was in ``fit``. A matrix stays one where it can."""
        if not self._has_types:
            return table
        if self._takes_numbers and (dtypes := table.dtypes()) is not None:
            forms = [(dtype, not table.states_types) for dtype in dtypes]
            # One type may stand for all the columns, on either side.
            ready = self._ready_forms * (len(forms) if len(self._readings) == 1 else 1)
            if all(map(operator.contains, ready, cycle(forms))):
                return table
            if table.matrix is not None:
                if self._all(lambda reading: reading.fitted.type == types.FLOAT):
                    return table.with_matrix(_in_singles(table.matrix))
                if table.matrix.is_sparse:
                    return table
        return table.select(list(zip(table.names, self.columns(table.columns()))))

    def _all(self, test: Callable[[Reading], bool]) -> bool:
        return all(reading is not None and test(reading) for reading in self._readings)


def _ready_forms(reading: Reading) -> frozenset:
    """The dtypes and Arrow classes that need no converting, each with its ``nan_may_be_null``."""
    if reading.attribute is not None:
        return frozenset()
    fitted = reading.fitted
    return _forms_of(fitted._replace(name=""), reading.use, reading.tells_nan_from_null)


@lru_cache(maxsize=256)  # thousands of columns have but a few types
def _forms_of(fitted: FittedType, use: Use, tells_nan_from_null: bool) -> frozenset:
    if fitted.type == types.STRING:
        own: set[object] = {pa.LargeStringArray, pa.DictionaryArray}
    elif types.is_integral(fitted.type) or types.is_floating(fitted.type):
        own = {np.dtype(fitted.type.to_pandas_dtype())}
    else:
        return frozenset()
    forms = set(own)
    if use == "number" and fitted.type not in (types.FLOAT, types.STRING):
        forms |= set(map(np.dtype, np.typecodes["AllInteger"] + "fd"))
    if tells_nan_from_null and fitted.missing in ("null", "both"):
        forms -= set(map(np.dtype, "fd"))
    # Between Arrow's types nothing is converted, but the rule has to see each other type as such.
    in_arrow = own if fitted.is_stated else set() if tells_nan_from_null else forms
    elsewhere = set() if fitted.is_stated and tells_nan_from_null else forms
    return frozenset([(form, False) for form in in_arrow] + [(form, True) for form in elsewhere])


def _convert(column: Column, reading: Reading) -> Column:
    fitted = reading.fitted
    has_stated_type = isinstance(column, ScalarColumn) and not column.type_is_inferred
    is_as_stated = fitted.is_stated and has_stated_type  # then it is taken as it comes, as in Spark
    if fitted.width is not None:
        vector = _with_width(column, fitted.width)
        return _in_singles(vector) if fitted.type == _SINGLES and not is_as_stated else vector
    if is_as_stated:  # but polars has to guess for a column of nulls, and says text
        is_blank = (null := column.null) is not None and null.all()
        return to_type(column.as_scalar(), fitted.type, reading.use) if is_blank else column
    if isinstance(column, VectorColumn) or (reading.use == "number" and column.is_nested):
        return _with_width(column, 1) if types.is_numeric(fitted.type) else column
    column = _in_fitted_type(column, fitted, reading.use)
    if column.attribute is None and column.type_is_inferred and not column.lacks_null:
        column = with_true_attribute(column, reading.attribute)  # Python's objects carry none
        if column.attribute and types.is_integral(column.type) != types.is_integral(fitted.type):
            # Only doubles bring their attribute into a vector, so here the type matters.
            column = to_type(
                column, fitted.type, "value" if column.attribute.count else reading.use
            )
    return _with_fitted_missing(column, reading) if reading.tells_nan_from_null else column


def _in_fitted_type(column: ScalarColumn, fitted: FittedType, use: Use) -> ScalarColumn:
    if fitted.needs_double and use == "label" and column.type == types.FLOAT:
        refuse_rounded(column)
    try:
        return to_type(column, fitted.type, use)
    except InputError:
        if fitted.is_stated or (wider := _with_more_digits(fitted.type)) is None:
            raise
    return to_type(column, wider, use)


def _with_more_digits(kind: Type) -> Type | None:
    """For a type that was cut to the size of the training values, one that computes alike."""
    if types.is_decimal(kind):  # up to 18 digits hash alike
        return types.decimal(18 if kind.precision < 18 else types.MAX_PRECISION, kind.scale)
    return types.INT if kind in (types.TINYINT, types.SMALLINT) else None


def _with_width(column: Column, width: int) -> VectorColumn:
    if isinstance(column, ScalarColumn) and not column.is_nested:
        missing = column.missing()
        if missing is not None and missing.all():  # pandas has NaN for a missing vector
            column = column.replace(data=pa.nulls(len(column)))
    return column.as_vector().require_one_width().require_width(width)


def _with_fitted_missing(column: ScalarColumn, reading: Reading) -> ScalarColumn:
    fitted = reading.fitted
    if fitted.missing is None or not column.is_numeric:
        return column
    if fitted.missing == "both" and column.lacks_null:
        column.refuse(
            column.missing(),
            "which in a NumPy column may be either of the null and the NaN that fit told apart",
            "Pass it with an Arrow type, such as 'double[pyarrow]'.",
        )
    column = column.replace(nan_may_be_null=not fitted.is_stated)
    is_floating = types.is_floating(column.type)
    if fitted.missing == "null" and is_floating:
        values = column.numbers().astype(column.type.to_pandas_dtype(), copy=False)
        return column.replace(data=with_nulls(values, mask_or_none(np.isnan(values))))
    if fitted.missing == "NaN" and column.null is not None:
        if is_floating:
            return column.replace(data=column.arrow().to_numpy(zero_copy_only=False))
        if reading.use == "number":  # integers would have become floats in training too
            return column.replace(data=column.numbers())
    return column


def _in_singles(matrix: VectorColumn) -> VectorColumn:
    singles = to_singles(matrix.entries)
    return matrix.replace(data=with_values(matrix.csr, singles) if matrix.is_sparse else singles)
