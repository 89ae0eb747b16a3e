"""Single vectors, with the interface and the spelling of ``pyspark.ml.linalg``."""

from typing import Any

import numpy as np
from scipy import sparse

from skspark.exceptions import InputError


class Vector:
    """What dense and sparse vectors have in common."""

    size: int
    values: np.ndarray

    def toArray(self) -> np.ndarray:
        """All the entries, as an array."""
        raise NotImplementedError

    def _non_zeros(self) -> tuple[np.ndarray, np.ndarray]:
        raise NotImplementedError

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.toArray(), dtype=dtype, copy=copy)

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, item: Any) -> Any:
        return self.toArray()[item]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Vector):
            return NotImplemented
        entries = map(np.array_equal, self._non_zeros(), other._non_zeros())
        return self.size == other.size and all(entries)

    def __hash__(self) -> int:
        return hash((self.size, self._non_zeros()[1].tobytes()))

    def numNonzeros(self) -> int:
        """How many entries are not zero."""
        return int(np.count_nonzero(self.values))

    def norm(self, p: float) -> float:
        """The p-norm."""
        return float(np.linalg.norm(self.values, p))

    def dot(self, other: Any) -> Any:
        """The dot product with a vector, a list or an array."""
        return self.toArray() @ self._matching(other, max_ndim=2)

    def squared_distance(self, other: Any) -> float:
        """The squared Euclidean distance to a vector, a list or an array."""
        return float(np.sum((self.toArray() - self._matching(other)) ** 2))

    def _matching(self, other: Any, max_ndim: int = 1) -> Any:
        """``other`` as an array, unless NumPy would have to broadcast it."""
        array = other if sparse.issparse(other) else as_array(other)
        if array.shape[:1] != (self.size,) or array.ndim > max_ndim:
            raise InputError(
                f"{type(self).__name__}: dimension mismatch between {self.size} entries and the "
                f"shape {array.shape}. Give both vectors the same size."
            )
        return array


def _elementwise(name: str) -> Any:
    def operator(self: DenseVector, *other: Any) -> DenseVector:
        operands = (self._matching(o) if as_array(o).ndim else o for o in other)
        return DenseVector(getattr(self.values, name)(*operands))

    return operator


class DenseVector(Vector):
    """A vector that stores every entry.

    >>> print(DenseVector([1, 2]) * 2)
    [2.0,4.0]
    """

    def __init__(self, ar: Any) -> None:
        self.values = np.array(ar, np.float64)
        self.size = len(self.values)

    @property
    def array(self) -> np.ndarray:
        return self.values

    def toArray(self) -> np.ndarray:
        return self.values

    def _non_zeros(self) -> tuple[np.ndarray, np.ndarray]:
        (indices,) = self.values.nonzero()
        return indices, self.values[indices]

    def __str__(self) -> str:
        return _bracketed(self.values)

    def __repr__(self) -> str:
        return f"DenseVector([{', '.join(map(_rounded, self.values))}])"

    __neg__ = _elementwise("__neg__")
    __add__ = __radd__ = _elementwise("__add__")
    __mul__ = __rmul__ = _elementwise("__mul__")
    __sub__, __rsub__ = _elementwise("__sub__"), _elementwise("__rsub__")
    __mod__, __rmod__ = _elementwise("__mod__"), _elementwise("__rmod__")
    __truediv__, __rtruediv__ = _elementwise("__truediv__"), _elementwise("__rtruediv__")


class SparseVector(Vector):
    """A vector given by its size and a dict, a list of pairs, or indices and values.

    >>> print(SparseVector(4, {1: 2.0, 3: 5.5}))
    (4,[1,3],[2.0,5.5])
    """

    def __init__(self, size: int, *args: Any) -> None:
        if len(args) == 1:
            pairs = sorted(args[0].items() if isinstance(args[0], dict) else args[0])
            args = [index for index, _ in pairs], [value for _, value in pairs]
        indices, values = args
        self.size = int(size)
        self.indices = np.array(indices, np.int32)
        self.values = np.array(values, np.float64)
        bounded = np.concatenate([[-1], self.indices, [self.size]])
        if len(self.indices) != len(self.values) or (bounded[1:] <= bounded[:-1]).any():
            raise InputError(
                f"SparseVector: indices {self.indices} do not fit {len(self.values)} values and "
                f"size {size}. Give each value one index, in ascending order and below the size."
            )

    def toArray(self) -> np.ndarray:
        array = np.zeros(self.size)
        array[self.indices] = self.values
        return array

    def _non_zeros(self) -> tuple[np.ndarray, np.ndarray]:
        present = self.values != 0
        return self.indices[present], self.values[present]

    def __getitem__(self, item: Any) -> Any:
        position = range(self.size)[item]
        if isinstance(position, range):
            return super().__getitem__(item)
        return self.values[self.indices == position].sum()

    def __str__(self) -> str:
        return f"({self.size},[{','.join(map(str, self.indices))}],{_bracketed(self.values)})"

    def __repr__(self) -> str:
        entries = (f"{i}: {_rounded(value)}" for i, value in zip(self.indices, self.values))
        return f"SparseVector({self.size}, {{{', '.join(entries)}}})"


def _bracketed(values: np.ndarray) -> str:
    return f"[{','.join(map(str, values.tolist()))}]"


def _rounded(value: float) -> str:
    return str(round(float(value), 4))


class Vectors:
    """Makers of vectors.

    >>> Vectors.dense(1, 2), Vectors.sparse(3, [2], [4.0])
    (DenseVector([1.0, 2.0]), SparseVector(3, {2: 4.0}))
    """

    @staticmethod
    def dense(*elements: Any) -> DenseVector:
        """A dense vector of the given numbers, or of one sequence of them."""
        is_sequence = len(elements) == 1 and not np.isscalar(elements[0])
        return DenseVector(elements[0] if is_sequence else elements)

    @staticmethod
    def sparse(size: int, *args: Any) -> SparseVector:
        """A `SparseVector`."""
        return SparseVector(size, *args)

    @staticmethod
    def zeros(size: int) -> DenseVector:
        """A dense vector of zeros."""
        return DenseVector(np.zeros(size))

    norm = staticmethod(Vector.norm)

    @staticmethod
    def squared_distance(v1: Any, v2: Any) -> float:
        """The squared Euclidean distance between two vectors, lists or arrays."""
        return DenseVector(as_array(v1)).squared_distance(v2)


def as_array(value: Any) -> np.ndarray:
    """A vector or matrix (pyspark's too), or anything that NumPy takes, as an array."""
    return np.asarray(value.toArray() if hasattr(value, "toArray") else value)
