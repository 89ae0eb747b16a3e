"""A column with one number, text, date or list in each row."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa

from skspark.exceptions import InputTypeError
from skspark.table.attributes import Attribute
from skspark.table.column import BaseColumn, is_plain_number, mask_or_none, union_masks
from skspark.table.slots import Slots, deferred
from skspark.table.vector_column import VectorColumn
from skspark.table.vector_rows import vector_from_arrow


@dataclass(eq=False, repr=False)
class ScalarColumn(BaseColumn):
    """A column that is not a vector.

    Attributes
    ----------
    data : ndarray or pyarrow.Array
        NumPy for numbers without nulls, in their own dtype; Arrow for anything. Text is
        ``large_string``, perhaps dictionary-encoded. A column with no value at all has Arrow's
        null type, and passes for any other.
    attribute : Attribute or None
        Spark's metadata.
    nan_may_be_null : bool
        Whether NaN counts as null for a stage that declares ``nan_is_null``: outside Arrow and
        polars, and after ``fit`` as it did in the training data.
    type_is_inferred : bool
        Whether its type is the guess of pandas or of Python objects, and so depends on the batch.
    lacks_null : bool
        Whether it comes from NumPy's numbers, where only NaN can say "missing".
    had_integers : bool
        Whether its doubles come from Python objects of which some were integers.
    indexed_from : str or None
        For indices, the column that holds their labels.
    """

    data: np.ndarray | pa.Array
    attribute: Attribute | None = None
    nan_may_be_null: bool = False
    type_is_inferred: bool = False
    lacks_null: bool = False
    had_integers: bool = False
    indexed_from: str | None = None

    def __len__(self) -> int:
        return len(self.data)

    def take(self, rows: np.ndarray) -> Self:
        if not len(rows) and isinstance(self.data, pa.DictionaryArray):
            return self.replace(data=pa.array([], self.type), drop=None)  # so that no label is kept
        return self.replace(data=self.data.take(rows), drop=None)

    def value(self, row: int) -> Any:
        value = self.data[row]
        return value.item() if isinstance(value, np.generic) else value.as_py()

    def to_list(self) -> list[Any]:
        return self.data.tolist()

    @property
    def type(self) -> pa.DataType:
        """The Arrow type of the values."""
        if isinstance(self.data, np.ndarray):
            return pa.from_numpy_dtype(self.data.dtype)
        kind = self.data.type
        return kind.value_type if isinstance(kind, pa.DictionaryType) else kind

    @property
    def is_numeric(self) -> bool:
        if isinstance(self.data, np.ndarray | pa.BooleanArray | pa.NullArray):
            return True
        return is_plain_number(self.type) or pa.types.is_decimal(self.type)

    @property
    def null(self) -> np.ndarray | None:
        """Which rows are null, or None if none is. NaN is not null."""
        if isinstance(self.data, np.ndarray) or not self.data.null_count:
            return None
        return self.data.is_null().to_numpy(zero_copy_only=False)

    def arrow(self) -> pa.Array:
        """The values as a plain Arrow array."""
        if isinstance(self.data, pa.DictionaryArray):
            return self.data.dictionary_decode()
        return pa.array(self.data) if isinstance(self.data, np.ndarray) else self.data

    def in_own_dtype(self) -> np.ndarray:
        """`numbers`, but integers without nulls stay integers."""
        data = self.data
        is_ready = isinstance(data, np.ndarray) and (data.dtype.kind == "i" or data.dtype == float)
        return data if is_ready else self.numbers()

    def numbers(self) -> np.ndarray:
        """The values widened to doubles, with NaN for null."""
        if isinstance(self.data, np.ndarray):
            return self.data.astype(np.float64, copy=False)
        return self._arrow_numbers

    @cached_property
    def _arrow_numbers(self) -> np.ndarray:
        if not self.is_numeric:
            raise self.wrong_type("numbers", "Convert it, or index it with StringIndexer first.")
        data = self.arrow()
        if pa.types.is_decimal(data.type):  # Arrow's direct cast does not round to nearest
            data = data.cast(pa.string())
        return data.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)

    def present_numbers(self) -> np.ndarray:
        """The values widened to doubles, without null and NaN."""
        missing = self.missing()
        return self.numbers() if missing is None else self.numbers()[~missing]

    def missing(self) -> np.ndarray | None:
        """Which rows are null or NaN, or None if none is."""
        if isinstance(self.data, np.ndarray):
            return mask_or_none(np.isnan(self.data)) if self.data.dtype.kind == "f" else None
        floating = pa.types.is_floating(self.data.type)
        return union_masks(self.null, mask_or_none(np.isnan(self.numbers())) if floating else None)

    def require_present(self, what: str) -> None:
        """Refuse null and NaN, which are no ``what``."""
        self.refuse(self.missing(), f"which is no {what}", "Fill or drop such rows first.")

    def wrong_type(self, wanted: str, remedy: str) -> InputTypeError:
        """The error for a column that does not hold what is ``wanted``."""
        present = self.arrow().drop_null()
        example = f" such as {present[0].as_py()!r:.80}" if len(present) else ""
        kind = str(self.type).replace("large_", "")
        return InputTypeError(f"{self.title} holds {kind} values{example}, not {wanted}. {remedy}")

    def as_scalar(self) -> Self:
        return self

    @property
    def is_nested(self) -> bool:
        """Whether each row is a list or a struct, and so may stand for a vector."""
        return not isinstance(self.data, np.ndarray) and pa.types.is_nested(self.data.type)

    @property
    def holds_float_lists(self) -> bool:
        """Whether its rows are Python's lists or arrays of floats, which stand for vectors."""
        kind = self.type
        is_list = self.type_is_inferred and pa.types.is_list(kind)
        return is_list and pa.types.is_floating(kind.value_type)

    def as_vector(self) -> VectorColumn:
        if self.is_nested or isinstance(self.data, pa.NullArray):
            vector = vector_from_arrow(self.name, self.data)
            if vector is None:
                raise self.wrong_type("vectors", "Turn it into numbers first.")
            return vector
        slots = Slots(1, name=deferred(list, [self.name]), declared=False)
        return VectorColumn(self.name, self.numbers()[:, np.newaxis], slots, null=self.null)


type Column = ScalarColumn | VectorColumn

FROM_PYTHON: dict[str, Any] = {"nan_may_be_null": True, "type_is_inferred": True}
FROM_NUMPY: dict[str, Any] = FROM_PYTHON | {"lacks_null": True}
"""What a `ScalarColumn` says of values that did not come in Arrow's types."""


def as_scalars(columns: Sequence[Column]) -> Sequence[ScalarColumn]:
    """The columns, unless one holds vectors."""
    if VectorColumn in map(type, columns):
        return [column.as_scalar() for column in columns]
    return columns  # type: ignore[return-value]


def with_nulls(values: np.ndarray, null: np.ndarray | None) -> np.ndarray | pa.Array:
    """The data of a `ScalarColumn` that holds ``values`` except in the ``null`` rows."""
    return values if null is None else pa.array(values, mask=null)
