"""A column with one vector in each row, held as a matrix."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NoReturn, Self

import numpy as np
from scipy import sparse

from skspark.exceptions import InputError, InputTypeError
from skspark.numerics import CSR, Matrix, OneHot, csr, entry_rows, map_row_blocks, to_dense
from skspark.numerics.blocks import map_tiles, take_slots
from skspark.numerics.sparse import require_dense_size
from skspark.table.column import BaseColumn
from skspark.table.linalg import DenseVector, SparseVector
from skspark.table.slots import Slots

COMPACT = "compact"


@dataclass(eq=False, repr=False)
class VectorColumn(BaseColumn):
    """A vector column.

    Attributes
    ----------
    data : ndarray, csr_matrix or OneHot
        Stages read it as `matrix`. CSR has sorted indices and no duplicates.
    slots : Slots
        Spark's metadata, and the feature names.
    null : ndarray of bool or None
        The rows that hold no vector. Their values mean nothing.
    storage : None, "compact" or ndarray of bool
        Which rows Spark would store sparse. None: all if ``data`` is sparse, else none. "compact":
        those that are smaller that way. Or a mask of them. Stages read it as `sparse_rows`.
    widths : ndarray or None
        Each row's own width, if they differ; ``data`` is then padded to the largest.
    as_vector_list : bool
        Whether Spark shows a row as a list of one-entry vectors, as it does LSH hashes.
    """

    data: Matrix | OneHot
    slots: Slots
    null: np.ndarray | None = None
    storage: str | np.ndarray | None = None
    widths: np.ndarray | None = None
    as_vector_list: bool = False

    is_nested = True

    def __len__(self) -> int:
        return self.data.shape[0]

    @property
    def width(self) -> int:
        return self.data.shape[1]

    @property
    def dtype(self) -> np.dtype:
        """That of the values as they came, before they are widened."""
        return np.dtype(np.float64) if isinstance(self.data, OneHot) else self.data.dtype

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.data, np.ndarray)

    @cached_property
    def matrix(self) -> Matrix:
        """The rows as doubles, in an array or a CSR matrix."""
        data = self.data
        if isinstance(data, OneHot):
            return data.tocsr()
        if not isinstance(data, np.ndarray):
            return data if data.data.dtype == np.float64 else data.astype(np.float64)
        if data.dtype == np.float64:
            return data
        widened = np.empty_like(data, np.float64)
        map_tiles(lambda *tile: np.copyto(widened[tile], data[tile]), data)
        return widened

    @property
    def csr(self) -> CSR:
        """`matrix`, for code that knows the column to be sparse."""
        return self.matrix

    @property
    def in_own_dtype(self) -> Matrix:
        """`matrix`, but an array keeps its dtype: for code that widens it a block at a time."""
        return self.data if isinstance(self.data, np.ndarray) else self.matrix

    @property
    def entries(self) -> np.ndarray:
        """The array, or the values that CSR stores."""
        return self.csr.data if self.is_sparse else self.matrix

    def dense(self) -> np.ndarray:
        """The rows as an array, within the limit on densifying."""
        return to_dense(self.matrix)

    def feature_names(self) -> list[str]:
        return self.slots.feature_names(self.name)

    @cached_property
    def sparse_rows(self) -> np.ndarray:
        """Which rows Spark would store sparse."""
        if self.storage is None:
            return np.full(len(self), self.is_sparse)
        if not isinstance(self.storage, str):
            return self.storage
        if self.is_sparse:
            rows = entry_rows(self.matrix)[self.csr.data != 0]
            filled = np.bincount(rows, minlength=len(self))
        else:
            matrix = self.matrix
            count = partial(np.einsum, "ij->i", dtype=np.int32)
            filled = np.concatenate(map_row_blocks(lambda r: count(matrix[r] != 0), *matrix.shape))
        # Spark counts 12 bytes an entry plus 16 for a sparse row, and 8 a slot for a dense one.
        return filled < (8 * self.width - 16) / 12

    def storage_by_row(self) -> np.ndarray | None:
        """The ``storage`` for a result whose rows are sparse just where these rows are."""
        return None if self.storage is None else self.sparse_rows

    def stored(self) -> CSR:
        """A CSR matrix of just the entries that Spark stores: dense rows keep their zeros."""
        whole = ~self.sparse_rows
        if self.is_sparse and (self.widths is not None or not whole.any()):
            return self.matrix
        require_dense_size(int(whole.sum()), self.width)
        entries = sparse.coo_matrix(self.matrix)
        listed = ~whole[entries.row]
        (whole_rows,) = whole.nonzero()
        rows = np.concatenate([entries.row[listed], np.repeat(whole_rows, self.width)])
        every_slot = np.tile(np.arange(self.width), len(whole_rows))
        indices = np.concatenate([entries.col[listed], every_slot])
        values = np.concatenate([entries.data[listed], to_dense(self.matrix[whole]).ravel()])
        order = np.argsort(rows, kind="stable")
        pointers = np.searchsorted(rows[order], np.arange(len(self) + 1))
        return csr(values[order], indices[order], pointers, self.width)

    def take(self, rows: np.ndarray) -> Self:
        data = self.data
        data = OneHot(data.codes[rows], self.width) if isinstance(data, OneHot) else data[rows]
        by_row = {"null": self.null, "storage": self.storage, "widths": self.widths}
        taken = {name: v[rows] for name, v in by_row.items() if isinstance(v, np.ndarray)}
        return self.replace(data=data, drop=None, **taken)

    def read_only(self) -> Self:
        """The same column over a view that cannot be written to."""
        if isinstance(self.data, OneHot):
            return self  # each matrix that is made from it is a new one
        view = self.entries.view()
        view.flags.writeable = False
        if self.is_sparse:
            return self.replace(data=csr(view, self.csr.indices, self.csr.indptr, self.width))
        return self.replace(data=view)

    def select(self, positions: np.ndarray) -> VectorColumn:
        """The slots at the given positions, in that order."""
        if self.is_sparse:
            data = self.csr[:, positions]
            data.sort_indices()
        else:
            data = take_slots(self.matrix, positions)
        slots = self.slots.select(positions, self.name)
        return VectorColumn(self.name, data, slots, storage=self.storage_by_row())

    def value(self, row: int) -> Any:
        if self.null is not None and self.null[row]:
            return None
        width = self.width if self.widths is None else int(self.widths[row])
        if self.is_sparse:
            entries = slice(*self.csr.indptr[row : row + 2])
            indices, values = self.csr.indices[entries], self.csr.data[entries]
        elif self.as_vector_list:
            return [DenseVector([value]) for value in self.matrix[row]]
        elif not self.sparse_rows[row]:
            return DenseVector(self.matrix[row])
        else:
            (indices,) = self.matrix[row].nonzero()
            values = self.matrix[row, indices]
        vector = SparseVector(width, indices, values)
        return vector if self.sparse_rows[row] else DenseVector(vector.toArray())

    def as_scalar(self) -> NoReturn:
        raise InputTypeError(f"{self.title} holds vectors, not single values. Name another column.")

    def as_vector(self) -> Self:
        return self

    def require_one_width(self) -> Self:
        """This column, unless its rows differ in width."""
        if self.widths is None:
            return self
        widths = np.unique(self.widths if self.null is None else self.widths[~self.null])
        if len(widths) > 1:
            raise InputError(
                f"{self.title} holds vectors of {widths[0]} and of {widths[-1]} entries. Give "
                "them one width, or drop the others with VectorSizeHint(handle_invalid='skip')."
            )
        width = int(widths[0]) if len(widths) else self.width
        slots = self.slots if self.slots.size == width else Slots(width, declared=False)
        return self.replace(data=self.in_own_dtype[:, :width], slots=slots, widths=None)

    def require_complete(self) -> Self:
        """This column, unless it has null or ragged rows."""
        if self.null is not None:
            self.refuse(self.null, "which is no vector", "Fill or drop such rows first.")
        return self if self.widths is None else self.require_one_width()

    @property
    def lacks_width(self) -> bool:
        """Whether neither the metadata nor any row has shown a width."""
        shown = len(self) and (self.null is None or not self.null.all())
        return not (self.width or self.slots.declared or shown)

    def require_width(self, width: int) -> Self:
        """This column, unless its vectors have another width."""
        if width == self.width:
            return self
        if self.lacks_width:
            slots = Slots(width, declared=False)
            return self.replace(data=np.zeros((len(self), width)), slots=slots)
        raise InputError(
            f"{self.title} holds vectors of {self.width} entries, but {width} are expected. "
            "Build it from the same columns as the data that the stage was set up for."
        )

    def refuse_values(self, mask: np.ndarray, problem: str, remedy: str) -> None:
        """Raise about the first value in a ``mask`` over `entries`."""
        if mask.any():
            first = int(mask.argmax())
            if self.is_sparse:
                value, slot = self.csr.data[first], self.csr.indices[first]
            else:
                value, slot = self.matrix.flat[first], first % self.width
            shown = "NaN" if np.isnan(value) else value
            feature = self.feature_names()[slot]
            raise InputError(f"{self.title} holds {shown} in {feature!r}, {problem}. {remedy}")
