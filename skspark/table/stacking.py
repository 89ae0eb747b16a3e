"""Columns side by side as one vector, and a vector apart as columns."""

from collections.abc import Sequence
from itertools import pairwise
from typing import cast

import numpy as np
import pyarrow as pa
from scipy import sparse

from skspark.numerics import CSR, Matrix, OneHot, csr, map_row_blocks, to_dense
from skspark.numerics.sparse import index_dtype
from skspark.table.attributes import BLANK, NUMERIC, Attribute
from skspark.table.scalar_column import FROM_NUMPY, Column, ScalarColumn
from skspark.table.slots import Slots, deferred, stored_as
from skspark.table.vector_column import VectorColumn

Part = tuple[str, Attribute | Slots | None]


def stack(columns: Sequence[Column], n_rows: int, slots: Slots | None = None) -> VectorColumn:
    """One vector of all the columns' values, sparse if any of them is. A null number is NaN.

    ``slots`` are the columns' `stacked_slots`, if the caller has them already.
    """
    blocks: list[Matrix | OneHot] = []
    for column in columns:
        if isinstance(column, ScalarColumn) and not column.is_nested:
            blocks.append(column.numbers()[:, np.newaxis])
        elif isinstance(column.data, OneHot) and column.null is None:
            blocks.append(column.data)
        else:
            blocks.append(column.as_vector().require_complete().matrix)
    slots, kinds = slots or stacked_slots(columns), set(map(type, blocks))
    if kinds <= {np.ndarray}:
        data = _stack_dense(cast(list[np.ndarray], blocks), n_rows, slots.size)
    elif kinds <= {np.ndarray, OneHot}:
        data = _stack_codes(blocks, n_rows, slots.size)
    else:
        as_csr = [b.tocsr() if isinstance(b, OneHot) else sparse.csr_matrix(b) for b in blocks]
        data = sparse.hstack(as_csr, format="csr")
    return VectorColumn("", data, slots)


def stacked_slots(columns: Sequence[Column]) -> Slots:
    """The slots of the vector that `stack` makes: each column's own, named after the column.

    As in Spark, a column of integers makes a numeric slot whatever its attribute.
    """
    parts: list[Part] = []
    for column in columns:
        if isinstance(column, ScalarColumn) and not column.is_nested:
            is_seen = column.attribute is not None and not pa.types.is_integer(column.type)
            parts.append((column.name, column.attribute if is_seen else None))
        else:
            parts.append((column.name, column.as_vector().require_one_width().slots))
    width = sum(known.size if isinstance(known, Slots) else 1 for _, known in parts)
    return Slots(width, deferred(_attributes, parts), deferred(_names, parts))


def _stack_dense(blocks: list[np.ndarray], n_rows: int, width: int) -> np.ndarray:
    # Whichever order the widest block is in makes the copy run along memory.
    widest = max(blocks, key=lambda block: block.shape[1], default=None)
    by_row = widest is not None and not widest.flags.f_contiguous and widest.shape[1] > 1
    stacked = np.empty((n_rows, width), order="C" if by_row else "F")

    def copy(rows: slice) -> None:
        np.concatenate([block[rows] for block in blocks], axis=1, out=stacked[rows])

    if blocks:
        map_row_blocks(copy, n_rows, width if by_row else min(width, 2))
    return stacked


def _stack_codes(blocks: list[np.ndarray | OneHot], n_rows: int, width: int) -> CSR:
    """Give every row one entry for each number and each one-hot column, and then drop the zeros."""
    per_row = sum([1 if isinstance(block, OneHot) else block.shape[1] for block in blocks])
    dtype = index_dtype(n_rows * per_row, width)
    values = np.empty((n_rows, per_row))
    indices: np.ndarray = np.empty(values.shape, dtype)

    def fill(rows: slice) -> bool:
        grid, slots = values[rows], indices[rows]
        entry = offset = 0
        for block in blocks:
            if isinstance(block, OneHot):
                codes = block.codes[rows]
                grid[:, entry] = codes < block.width
                np.add(codes, offset, out=slots[:, entry], dtype=dtype)
                entry, offset = entry + 1, offset + block.width
            else:
                span = block.shape[1]
                grid[:, entry : entry + span] = block[rows]
                slots[:, entry : entry + span] = np.arange(offset, offset + span)
                entry, offset = entry + span, offset + span
        return bool((grid == 0).any())

    has_zeros = any(map_row_blocks(fill, n_rows, min(per_row, 32)))
    pointers: np.ndarray = np.arange(n_rows + 1, dtype=dtype) * per_row
    matrix = csr(values.ravel(), indices.ravel(), pointers, width)
    if has_zeros:
        matrix.eliminate_zeros()
    return matrix


def _slot_name(column: str, name: str | None, position: int) -> str | None:
    return f"{column}_{position if name is None else name}" if column else name


@stored_as("stacked")
def _attributes(parts: list[Part]) -> list[Attribute]:
    attributes: list[Attribute] = []
    for column, known in parts:
        if isinstance(known, Slots):
            own = [a.name for a in known.attributes] if column else known.feature_names()
            names = (_slot_name(column, name, position) for position, name in enumerate(own))
            attributes += map(Attribute.named, known.attributes, names)
        else:
            attributes.append((known or BLANK).named(column))
    return attributes


@stored_as("stacked names")
def _names(parts: list[Part]) -> list[str | None]:
    names: list[str | None] = []
    for column, known in parts:
        if isinstance(known, Slots):
            names += [_slot_name(column, name, i) for i, name in enumerate(known.names)]
        else:
            names.append(column)
    return names


def unstack(vector: VectorColumn) -> list[ScalarColumn]:
    """Each slot as a column of its own, in the dtype of the vector's data."""
    matrix = to_dense(vector.in_own_dtype, "F")
    by_column = matrix.T
    if not matrix.flags.f_contiguous:
        by_column = np.empty(by_column.shape, matrix.dtype)
        width = min(vector.width, 256)
        map_row_blocks(lambda r: np.copyto(by_column[:, r], matrix[r].T), len(vector), width)
    attributes = [None if a.kind == NUMERIC else a for a in vector.slots.attributes]
    by_slot = zip(vector.feature_names(), by_column, attributes)
    return [ScalarColumn(*fields, **FROM_NUMPY) for fields in by_slot]


def split(vector: VectorColumn, widths: Sequence[int]) -> list[VectorColumn]:
    """The vector cut into consecutive vectors of the given widths."""
    parts = (vector.matrix[:, start:end] for start, end in pairwise(np.cumsum([0, *widths])))
    return [VectorColumn(vector.name, part, Slots(part.shape[1])) for part in parts]
