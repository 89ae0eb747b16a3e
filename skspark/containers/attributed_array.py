"""A NumPy array that carries its columns' attributes from one pipeline step to the next."""

from collections.abc import Callable
from typing import Any

import numpy as np

from skspark.numerics import CSR
from skspark.table import COMPACT, Attribute, Slots, VectorColumn, deferred
from skspark.table.slots import stored_as


class AttributedArray(np.ndarray):
    """A 2-D array with Spark's attributes for its columns: of doubles, or of objects beside text.

    They survive copying, pickling, stacking and the selection of rows or columns. Whatever
    recomputes values gives a plain array, and assignment ends them. What is written through a view
    is noticed when the array is read: see `skspark.containers.edits`.
    """

    slots: Slots | None = None
    storage: str | np.ndarray | None = None

    def __getitem__(self, key: Any) -> Any:
        result = _plain(self)[key]
        keys: Any = (*key, ...)[:3] if isinstance(key, tuple) and key else (key, ...)
        rows, columns, *rest = keys
        if self.slots is None or np.ndim(result) != 2 or rows is None or columns is None:
            return result
        if rest not in ([], [...]) or np.ndim(rows) > 1 or np.ndim(columns) > 1:
            return result
        if columns is ... or (isinstance(columns, slice) and columns == slice(None)):
            by_row = isinstance(self.storage, np.ndarray)
            return attach(result, self.slots, self.storage[rows] if by_row else self.storage)  # type: ignore[index]
        return attach(result, self.slots.select(np.arange(self.shape[1])[columns].tolist()))

    def __setitem__(self, key: Any, value: Any) -> None:
        _end_attributes(self)
        super().__setitem__(key, value)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **kwargs: Any) -> Any:  # type: ignore[override]
        if method == "at":
            _end_attributes(inputs[0])
        if "out" in kwargs:
            _end_attributes(*kwargs["out"])
            kwargs["out"] = _plain(kwargs["out"])
        return getattr(ufunc, method)(*_plain(inputs), **kwargs)

    def __array_function__(self, function: Callable, types: Any, args: Any, kwargs: Any) -> Any:
        _end_attributes(kwargs.get("out"), args[0] if function in _WRITES and args else None)
        result = function(*_plain(args), **{name: _plain(v) for name, v in kwargs.items()})
        if function not in _JOINS or result.ndim != 2 or result.dtype not in (np.float64, object):
            return result
        blocks = [(getattr(b, "slots", None), np.shape(b)) for b in args[0]]
        if all(shape[1:] == result.shape[1:] for _, shape in blocks):  # one below the other
            same = all(slots == self.slots for slots, _ in blocks) and self.slots is not None
            is_compact = all(getattr(b, "storage", None) is COMPACT for b in args[0])
            return attach(result, self.slots, COMPACT if is_compact else None) if same else result  # type: ignore[arg-type]
        parts = [slots or Slots(int(np.prod(shape[1:]))) for slots, shape in blocks]
        return attach(result, Slots(result.shape[1], deferred(_joined_attributes, parts)))

    def fill(self, value: Any) -> None:
        self[...] = value

    def put(self, *args: Any, **kwargs: Any) -> None:
        _end_attributes(self)
        super().put(*args, **kwargs)

    def sort(self, *args: Any, **kwargs: Any) -> None:
        _end_attributes(self)
        super().sort(*args, **kwargs)

    def partition(self, *args: Any, **kwargs: Any) -> None:
        _end_attributes(self)
        super().partition(*args, **kwargs)

    def copy(self, order: Any = "C") -> Any:
        return self._like(np.asarray(self).copy(order))

    def take(self, indices: Any, axis: Any = None, **kwargs: Any) -> Any:  # type: ignore[override]
        if axis in (0, 1) and self.ndim == 2 and not kwargs:
            return self[indices] if axis == 0 else self[:, indices]
        return np.asarray(self).take(indices, axis, **kwargs)

    def __copy__(self) -> Any:
        return self.copy("K")

    def __deepcopy__(self, memo: Any) -> Any:
        return self.copy("K")

    def __reduce_ex__(self, protocol: Any) -> Any:
        if self.slots is None:
            return np.asarray, (_plain(self),)
        return attach, (_plain(self), self.slots, self.storage)

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def _like(self, values: np.ndarray) -> np.ndarray:
        return values if self.slots is None else attach(values, self.slots, self.storage)


_LANES = 509
_JOINS = {np.hstack, np.vstack, np.column_stack, np.concatenate}
_WRITES = {np.copyto, np.fill_diagonal, np.place, np.put, np.put_along_axis, np.putmask}


def _end_attributes(*targets: Any) -> None:
    for target in targets:
        if isinstance(target, AttributedArray):
            target.slots = target.storage = None


def _plain(item: Any) -> Any:
    if type(item) in (list, tuple):
        return type(item)(map(_plain, item))
    if isinstance(item, AttributedArray):
        return np.asarray(item).view(np.float64) if is_marked(item.dtype) else np.asarray(item)
    return item


@stored_as("joined")
def _joined_attributes(parts: list[Slots]) -> list[Attribute]:
    return [attribute for slots in parts for attribute in slots.attributes]


def attach(values: np.ndarray, slots: Slots, storage: Any = None) -> AttributedArray:
    """A view of ``values`` that carries ``slots``."""
    # joblib hashes an array by its bytes and dtype alone. Without the digest there,
    # Pipeline(memory=) would serve the result for other attributes.
    mark = {"attributes": slots.digest, "storage": isinstance(storage, str)}
    dtype = values.dtype if values.dtype == object else np.dtype(np.float64, metadata=mark)
    array = values.view(dtype, AttributedArray)
    array.slots = slots
    array.storage = COMPACT if isinstance(storage, str) else storage
    return array


def is_marked(dtype: np.dtype) -> bool:
    """Whether it is the dtype of an `AttributedArray`."""
    return dtype.metadata is not None and "attributes" in dtype.metadata


def with_attributes(vector: VectorColumn) -> Any:
    """The vector's matrix, with whatever a later stage could learn from the vector."""
    matrix = vector.matrix
    if vector.storage is None and not vector.slots.described:
        return matrix
    if isinstance(matrix, np.ndarray):
        return attach(matrix, vector.slots, vector.storage)
    matrix.slots, matrix.storage = vector.slots, vector.storage
    matrix.checksum = _checksum(matrix)
    return matrix


def is_edited(matrix: CSR) -> bool:
    """Whether a sparse matrix has been changed in place since `with_attributes` returned it.

    To judge its values, as those of an array are judged, would take an attribute for each of what
    may be millions of slots.
    """
    known = getattr(matrix, "checksum", None)
    return known is not None and known != _checksum(matrix)


def _checksum(matrix: CSR) -> bytes:
    return _lane_sums(matrix.data) + _lane_sums(matrix.indices)


def _lane_sums(values: np.ndarray) -> bytes:
    """Sums of the values' bits, in lanes so that moves show too. A CRC takes five times as long."""
    if len(values) <= _LANES:
        return values.tobytes()
    words = np.ascontiguousarray(values).view(f"u{values.itemsize}")
    end = len(words) - len(words) % _LANES
    return words[:end].reshape(-1, _LANES).sum(0, words.dtype).tobytes() + words[end:].tobytes()
