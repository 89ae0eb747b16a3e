"""NumPy arrays, lists of rows, and SciPy's sparse matrices."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from skspark.containers.attributed_array import is_edited, with_attributes
from skspark.containers.columns import as_native, from_numpy
from skspark.containers.container import Container, writeable
from skspark.containers.edits import true_slots, with_true_attribute
from skspark.containers.pandas_frames import PandasFrame
from skspark.exceptions import InputError, as_refusal
from skspark.numerics import Matrix, csr
from skspark.table import Column, ScalarColumn, Slots, Table, VectorColumn, as_scalars, stack
from skspark.table.attributes import BLANK, NUMERIC


class Array(Container):
    """Whatever NumPy takes for an array. Its columns are called ``x0``, ``x1`` and so on."""

    named = has_labels = False

    def read(self) -> Table:
        X = self.container
        if isinstance(X, np.ma.MaskedArray):
            X = np.ma.filled(X.astype(np.float64 if X.dtype.kind in "biuf" else object), np.nan)
        with as_refusal():  # rows of different lengths
            array = to_array(X)
        if isinstance(X, list) and not X:
            raise InputError("X is an empty list, which has no columns. Pass an empty frame.")
        if array.ndim != 2:
            raise InputError(
                f"X has {array.ndim} dimensions, not 2. Reshape your data: frame[[name]] or "
                "X.reshape(-1, 1) for one column, X.reshape(1, -1) for one row."
            )
        if array.dtype.kind in "biuf":
            return self._of_numbers(as_native(array))
        self._array = array
        return Table(self, len(array), [f"x{position}" for position in range(array.shape[1])])

    def _of_numbers(self, data: Matrix) -> Table:
        if (slots := self._slots(data)) is not None:
            slots = true_slots(slots, data) if isinstance(data, np.ndarray) else slots
            vector = VectorColumn("", data, slots, storage=self.container.storage)
        else:
            vector = VectorColumn("", data, Slots(data.shape[1], declared=False))
        return Table(self, data.shape[0]).replace(matrix=vector)

    def _slots(self, data: Matrix) -> Slots | None:
        """The slots that a stage left on the container, whose values are ``data``."""
        slots = getattr(self.container, "slots", None)
        return slots if isinstance(slots, Slots) and slots.size == data.shape[1] else None

    def convert(self, position: int) -> Column:
        column = from_numpy(f"x{position}", self._array[:, position])
        slots = self._slots(self._array)
        if slots is None or slots.attributes[position].kind == NUMERIC:
            return column
        return with_true_attribute(column.as_scalar(), slots.attributes[position])

    @staticmethod
    def write(table: Table) -> Any:
        if not table.return_as_matrix:  # it has gained named columns
            return PandasFrame.write(table)
        if table.matrix is not None:
            return with_attributes(writeable(table.matrix))
        columns = as_scalars(table.columns())
        if all(column.is_numeric for column in columns):
            vector = stack(columns, table.n_rows)
            is_plain = all(column.attribute in (None, BLANK) for column in columns)
            return vector.matrix if is_plain else with_attributes(vector)
        if len(columns) == 1 and columns[0].is_nested:
            return PandasFrame.write(table).iloc[:, 0]  # token lists stay in Arrow's form
        objects = list(map(_objects, columns))
        return objects[0][:, np.newaxis] if len(objects) == 1 else np.column_stack(objects)


class SparseMatrix(Array):
    """A sparse matrix or array of any format, which is read as CSR."""

    @staticmethod
    def recognises(X: Any) -> bool:
        return sparse.issparse(X) and X.ndim == 2

    def read(self) -> Table:
        X = self.container
        if X.dtype.kind == "c":
            raise InputError("Complex data not supported. Take the real part.")
        matrix = X if type(X) is sparse.csr_matrix else sparse.csr_matrix(X)
        if not matrix.has_canonical_format:
            matrix = matrix.copy()
            matrix.sum_duplicates()
        values = as_native(matrix.data)
        return self._of_numbers(csr(values, matrix.indices, matrix.indptr, X.shape[1]))

    def _slots(self, data: Matrix) -> Slots | None:
        return None if is_edited(self.container) else super()._slots(data)


def to_array(values: Any) -> np.ndarray:
    """``np.asarray``, which would spell numbers among text, and pad every text to the longest."""
    has_text = isinstance(values, Sequence) and _has_text(values)
    return np.asarray(values, object if has_text else None)


def _has_text(items: Sequence[Any], depth: int = 3) -> bool:
    """Whether there is text among the items, or in the lists and arrays among them."""
    kinds = set(map(type, items))
    if any(issubclass(kind, str | bytes) for kind in kinds):
        return True
    if not depth or not any(issubclass(kind, Sequence | np.ndarray) for kind in kinds):
        return False
    if not kinds <= {list, tuple}:  # an array's first item stands for them all
        items = [i.flat[:1] if isinstance(i, np.ndarray) else i for i in items]
        items = [i for i in items if isinstance(i, Sequence | np.ndarray)]
    return _has_text(list(chain.from_iterable(items)), depth - 1)


def _objects(column: ScalarColumn) -> np.ndarray:
    data = column.data
    if isinstance(data, pa.DictionaryArray) and not data.null_count:
        return data.dictionary.to_numpy(zero_copy_only=False).take(data.indices.to_numpy())
    return column.arrow().to_numpy(zero_copy_only=False).astype(object)
