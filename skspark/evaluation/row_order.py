"""The order into which Spark sorts rows by all their columns."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from skspark.containers.columns import from_arrow, unreadable
from skspark.jvm.text_order import text_order
from skspark.numerics import CSR, map_row_blocks, row_pointers
from skspark.table import Column, ScalarColumn, Table, VectorColumn
from skspark.table.vector_rows import is_spark_vector

Key = Callable[[np.ndarray], np.ndarray]
"""From the positions of some rows to their ranks: small integers from 0, equal where rows tie."""


def sorted_rows(table: Table) -> np.ndarray:
    """The positions of the rows, sorted by each column in turn. Equal rows keep their order."""
    if table.matrix is not None and table.matrix.is_sparse:
        keys: Iterable[Key] = _keys(table.matrix)
    else:
        keys = (key for position in range(table.width) for key in _keys(table.column(position)))
    return _sort(keys, table.n_rows)[0]


def _sort(keys: Iterable[Key], n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The sorted positions, and whether each of those rows differs from the one before it.

    A key is asked only about the rows that still tie, and none is drawn once no row does.
    """
    order, differs = np.arange(n_rows), np.zeros(n_rows, bool)
    # The places in `order` that still tie, the rows there, and which run of ties each is in.
    places, rows, runs = order.copy(), order.copy(), np.zeros(n_rows, np.int64)
    for key in keys if n_rows > 1 else ():
        ranks = key(rows)
        combined = runs * (int(ranks.max()) + 1) + ranks
        if (combined[1:] < combined[:-1]).any():
            ranking = combined.argsort(kind="stable")
            order[places] = rows = rows[ranking]
            combined = combined[ranking]
        starts = np.concatenate([[True], combined[1:] != combined[:-1], [True]])
        differs[places] = starts[:-1]
        (tied,) = np.nonzero(~(starts[:-1] & starts[1:]))
        if not len(tied):
            break
        places, rows, runs = places[tied], rows[tied], starts[tied].cumsum()
    return order, differs


def _keys(column: Column) -> Iterator[Key]:
    """What the column is compared by. Spark passes over a column that it cannot sort."""
    if isinstance(column, VectorColumn) or is_spark_vector(column.type):
        yield from _vector_keys(column.as_vector())
    elif _is_orderable(column.type):
        yield lambda rows: _scalar_ranks(column.take(rows))


def _is_orderable(kind: pa.DataType) -> bool:
    if pa.types.is_map(kind) or pa.types.is_interval(kind):
        return False
    return all(_is_orderable(kind.field(position).type) for position in range(kind.num_fields))


def _vector_keys(vector: VectorColumn) -> Iterator[Key]:
    """Nulls come first, then sparse rows by size, indices and values, then dense rows by values."""

    def by_indices(rows: np.ndarray) -> np.ndarray:
        stored = _stored(vector, rows)
        return _sequence_ranks(stored.indices, stored.indptr)

    def by_values(rows: np.ndarray) -> np.ndarray:
        stored = _stored(vector, rows)
        return _sequence_ranks(_number_ranks(stored.data), stored.indptr)

    def by_slot(slot: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return _number_ranks(slot[rows])

    present = np.ones(len(vector), bool) if vector.null is None else ~vector.null
    is_sparse, is_dense = present & vector.sparse_rows, present & ~vector.sparse_rows
    yield (is_sparse + 2 * is_dense).take
    if vector.widths is not None:
        yield partial(_ranks_among, is_sparse, vector.widths.take)
    yield partial(_ranks_among, is_sparse, by_indices)
    yield partial(_ranks_among, is_sparse, by_values)
    if vector.is_sparse:
        yield partial(_ranks_among, is_dense, by_values)
    elif is_dense.any():  # the first slots mostly settle it
        for slot in vector.in_own_dtype.T:
            yield partial(_ranks_among, is_dense, partial(by_slot, slot))


def _stored(vector: VectorColumn, rows: np.ndarray) -> CSR:
    """What Spark stores of the rows. Working that out is done in blocks, to save memory."""
    width = 1 if vector.is_sparse else vector.width
    blocks = map_row_blocks(lambda block: vector.take(rows[block]).stored(), len(rows), width)
    return sparse.vstack(blocks, "csr")


def _ranks_among(chosen: np.ndarray, key: Key, rows: np.ndarray) -> np.ndarray:
    """The key's ranks for the rows in a mask. The others all tie."""
    ranks, inside = np.zeros(len(rows), np.int64), chosen[rows]
    if inside.any():
        ranks[inside] = key(rows[inside])
    return ranks


def _scalar_ranks(column: ScalarColumn) -> np.ndarray:
    if pa.types.is_floating(column.type):
        null = column.missing() if column.nan_may_be_null else column.null
        return _nulls_first(_number_ranks(column.numbers()), null)
    if isinstance(column.data, np.ndarray):
        return _number_ranks(column.data)
    with unreadable(column.name):
        return _nulls_first(_arrow_ranks(column.data), column.null)


def _nested_ranks(values: pa.Array) -> np.ndarray:
    """Those of the items of lists, or of a field of structs. There NaN is never null."""
    return _scalar_ranks(from_arrow("", values))


def _arrow_ranks(values: pa.Array) -> np.ndarray:
    """The ranks of any values but floats. Those of nulls mean nothing."""
    if values.null_count == len(values):
        return np.zeros(len(values), np.int64)
    if isinstance(values, pa.ExtensionArray):
        return _nested_ranks(values.storage)
    if isinstance(values, pa.StructArray):
        return _tuple_ranks(list(map(_nested_ranks, values.flatten())), len(values))
    if pa.types.is_nested(values.type):
        lengths = pc.list_value_length(values).fill_null(0).to_numpy()
        return _sequence_ranks(_nested_ranks(pc.list_flatten(values)), row_pointers(lengths))
    encoded = pc.dictionary_encode(values)
    distinct = encoded.dictionary
    ranks = np.zeros(len(distinct), np.int64)
    is_text = isinstance(distinct, pa.LargeStringArray)
    order = text_order(distinct, ranks) if is_text else pc.sort_indices(distinct).to_numpy()
    ranks[order] = np.arange(len(distinct))
    return ranks[encoded.indices.fill_null(0).to_numpy()]


def _number_ranks(values: np.ndarray) -> np.ndarray:
    """NaN comes last, and -0 equals 0."""
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    return np.unique(distinct, return_inverse=True)[1][codes]


def _sequence_ranks(items: np.ndarray, pointers: np.ndarray) -> np.ndarray:
    """Sequences of ranks compare as their big-endian bytes do."""
    buffers = [None, pa.py_buffer(4 * pointers.astype(np.int64)), pa.py_buffer(items.astype(">u4"))]
    return _arrow_ranks(pa.Array.from_buffers(pa.large_binary(), len(pointers) - 1, buffers))


def _tuple_ranks(fields: list[np.ndarray], n_rows: int) -> np.ndarray:
    order, differs = _sort((field.take for field in fields), n_rows)
    ranks = np.empty(n_rows, np.int64)
    ranks[order] = differs.cumsum()
    return ranks


def _nulls_first(ranks: np.ndarray, null: np.ndarray | None) -> np.ndarray:
    return ranks if null is None else np.where(null, 0, ranks + 1)
