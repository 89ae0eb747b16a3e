"""Arrow arrays, NumPy arrays and Python objects as columns. Every container reads through these."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from skspark.exceptions import InputError, InputTypeError
from skspark.jvm.strings import TOKEN_LISTS
from skspark.table import Column, ScalarColumn, is_plain_number, mask_or_none, with_nulls
from skspark.table.scalar_column import FROM_NUMPY, FROM_PYTHON
from skspark.table.vector_rows import vector_from_objects

_TEXT = pa.large_string()
_LISTS = pa.ListType | pa.FixedSizeListType | pa.LargeListType
_SAMPLE_ROWS = 4096


def from_arrow(name: str, array: Any, nan_may_be_null: bool = False) -> ScalarColumn:
    """From an Arrow array: one of the user's, or else one that holds what pandas or Python did."""
    return ScalarColumn(name, _canonical(array), **FROM_PYTHON if nan_may_be_null else {})


def _with_wide_offsets(kind: pa.DataType) -> pa.DataType:
    """For text and token lists, the type that holds over 2 GB in one array."""
    if isinstance(kind, _LISTS):
        return TOKEN_LISTS if kind.value_type in (pa.string(), _TEXT) else kind
    return _TEXT if pa.types.is_string(kind) or pa.types.is_string_view(kind) else kind


def type_for_taking(array: pa.Array | pa.ChunkedArray) -> pa.DataType:
    """The array's own type, unless Arrow cannot take its rows, or overflows joining its chunks."""
    must_widen = pa.types.is_string_view(array.type) or array.nbytes >= 2**31 - 1
    return _with_wide_offsets(array.type) if must_widen else array.type


def _canonical(array: Any) -> Any:
    if type(array) is pa.LargeStringArray:
        return array
    kind = array.type
    if (wide := _with_wide_offsets(kind)) != kind:
        array = array.cast(wide)  # before combining: 32-bit offsets could overflow
    if isinstance(array, pa.ChunkedArray):
        array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    if isinstance(array, pa.DictionaryArray):
        values = _canonical(array.dictionary)
        is_text = isinstance(values, pa.LargeStringArray)
        if is_text and len(values.drop_null().unique()) == len(values):
            return pa.DictionaryArray.from_arrays(array.indices, values, safe=False)
        return _canonical(array.dictionary_decode())
    if pa.types.is_float16(kind):
        return _canonical(array.cast(pa.float32()))
    if array.null_count:
        return array
    if is_plain_number(kind) or pa.types.is_boolean(kind):
        return array.to_numpy(zero_copy_only=False)
    return array


def from_numpy(name: str, values: np.ndarray) -> Column:
    if values.dtype.kind in "biuf":
        return ScalarColumn(name, as_native(values), **FROM_NUMPY)
    if values.dtype.kind == "c":
        raise InputError(f"Complex data not supported, as in column {name!r}. Take the real part.")
    if values.dtype.kind in "mM":
        with unreadable(name):
            return from_arrow(name, pa.array(values), nan_may_be_null=True)
    return from_objects(name, values.astype(object, copy=False))


@contextmanager
def unreadable(name: str) -> Iterator[None]:
    """Refuse a column of a type that Arrow does not have."""
    try:
        yield
    except pa.ArrowException as error:
        raise InputTypeError(f"column {name!r} cannot be read ({error}). Convert it.") from None


@cache
def native_dtype(dtype: np.dtype) -> np.dtype:
    """The nearest dtype that Arrow and Spark have too."""
    if dtype.kind == "f":
        return np.dtype(np.float32 if dtype.itemsize <= 4 else np.float64)
    return np.dtype(f"{dtype.kind}{dtype.itemsize}")


def as_native(values: np.ndarray) -> np.ndarray:
    """A read-only view of the user's numbers, in their `native_dtype`."""
    if (dtype := values.dtype) != native_dtype(dtype):
        return values.astype(native_dtype(dtype))
    view = values.view(dtype.str) if dtype.metadata else values.view()
    view.flags.writeable = False
    return view


def from_objects(name: str, values: Sequence[Any] | np.ndarray) -> Column:
    """From Python objects: None, ``pd.NA`` and ``NaT`` are null, as is NaN outside numbers."""
    if isinstance(values, list):  # a few numbers or texts, as in a dict, need no closer look
        kinds = set(map(type, values))
        if kinds == {float} or (kinds == {int} and -(2**63) <= min(values) <= max(values) < 2**63):
            return ScalarColumn(name, np.array(values), **FROM_PYTHON)
        if kinds == {str} and all(map(str.isascii, values)):
            return ScalarColumn(name, pa.array(values, _TEXT), **FROM_PYTHON)
    first = next((value for value in values if not _is_missing(value)), None)
    if hasattr(first, "toArray"):
        return vector_from_objects(name, values)  # type: ignore[arg-type]
    try:
        if type(first) is str and (shared := _shared_texts(values)) is not None:
            return ScalarColumn(name, shared, **FROM_PYTHON)
        array = pa.array(values, _TEXT if type(first) is str else None, from_pandas=True)
        if isinstance(first, list | tuple | np.ndarray) and _holds_floats(array.type):
            array = pa.array([None if _is_missing(row) else row for row in values])  # NaN stays
    except (pa.ArrowException, OverflowError, UnicodeError, TypeError) as error:
        odd = next((v for v in values if type(v) is not type(first) and not _is_missing(v)), first)
        if hasattr(odd, "toArray"):
            return vector_from_objects(name, values)  # type: ignore[arg-type]
        raise InputTypeError(
            f"column {name!r} holds {odd!r:.80} beside {first!r:.80} ({error}). Each argument "
            "must be a string throughout or a number throughout: convert the column to one type."
        ) from None
    column = from_arrow(name, array, nan_may_be_null=True)
    column.had_integers = array.type == pa.float64() and int in set(map(type, values))
    return _with_nans(column, values) if array.null_count else column


def _shared_texts(values: Sequence[Any] | np.ndarray) -> pa.Array | None:
    """Text whose rows point to a few shared strings, as after ``read_csv``: read each once."""
    if not isinstance(values, np.ndarray) or len(values) < 4 * _SAMPLE_ROWS:
        return None
    if len(set(map(id, values[:_SAMPLE_ROWS]))) > _SAMPLE_ROWS * 3 // 4:
        return None
    codes, addresses = pd.factorize(np.frombuffer(values.tobytes(), np.intp))
    examples = np.empty(len(addresses), np.intp)
    examples[codes] = np.arange(len(codes))
    return pa.array(values[examples], _TEXT, from_pandas=True).dictionary_encode().take(codes)


def _with_nans(column: ScalarColumn, values: Sequence[Any] | np.ndarray) -> ScalarColumn:
    """Among numbers that doubles hold exactly, a NaN is no null."""
    kind = column.type
    if not (is_plain_number(kind) or pa.types.is_null(kind)):
        return column
    is_nan = np.fromiter((isinstance(value, float) and value != value for value in values), bool)
    if not is_nan.any() or (pa.types.is_integer(kind) and (abs(column.numbers()) >= 2**53).any()):
        return column
    null = np.asarray(column.null) & ~is_nan
    return column.replace(data=with_nulls(column.numbers(), mask_or_none(null)))


def _is_missing(value: Any) -> bool:
    is_nan = isinstance(value, float) and value != value
    return is_nan or value is None or value is pd.NA or value is pd.NaT


def _holds_floats(kind: pa.DataType) -> bool:
    return pa.types.is_list(kind) and pa.types.is_floating(kind.value_type)
