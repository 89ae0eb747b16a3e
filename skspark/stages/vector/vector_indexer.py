from typing import NamedTuple

import numpy as np

from skspark.base import VectorStage, cached, integer, learned, one_of, param
from skspark.jvm.spelling import spell_float
from skspark.numerics import CSR, Lookup, entry_rows, map_row_blocks
from skspark.numerics.sparse import with_values
from skspark.numerics.statistics import distinct_entries
from skspark.stages.categorical.string_indexer import UNKNOWN
from skspark.table import ScalarColumn, Slots, VectorColumn, deferred
from skspark.table.attributes import BINARY, NOMINAL, Attribute, text_array
from skspark.table.slots import stored_as


class VectorIndexer(VectorStage):
    """Find the features with few distinct values, and replace those values with indices.

    Zero, if present, gets index 0, and the others follow in ascending order. NaN counts as a
    value in `fit`, but is always invalid in `transform`.

    Parameters
    ----------
    input_col : str, default=None
        The vector column. By default, X is the vector.
    output_col : str, default=None
        The vector column to append. By default the matrix is returned alone.
    max_categories : int, default=20
        A feature with more distinct values is continuous, and is left alone.
    handle_invalid : {"error", "skip", "keep"}, default="error"
        For an unseen value: raise, drop the row, or give the index after the last.

    Attributes
    ----------
    num_features_ : int
        The vector's width.
    category_maps_ : dict of int to dict of float to int
        For each categorical feature, the index of each value.

    Examples
    --------
    >>> from skspark import VectorIndexer
    >>> VectorIndexer(max_categories=2).fit_transform([[5.0, 0.1], [9.0, 0.2], [5.0, 0.3]])
    array([[0. , 0.1],
           [1. , 0.2],
           [0. , 0.3]])
    """

    max_categories: int = param(20, integer(2))
    handle_invalid: str = param("error", one_of("error", "skip", "keep"))

    num_features_: int = learned()
    category_maps_: dict[int, dict[float, int]] = learned()

    _input_tags = {"categorical": True}
    _takes_empty_vectors = True

    def _fit_vector(self, vector: VectorColumn, label: ScalarColumn | None) -> None:
        find = _sparse_categories if vector.is_sparse else _dense_categories
        self.num_features_ = vector.width
        self.category_maps_ = {
            slot: {value + 0.0: i for i, value in enumerate(sorted(values, key=bool))}
            for slot, values in find(vector.matrix, self.max_categories).items()
        }

    @cached
    def _lookup(self) -> _Lookup:
        return _Lookup.of(self.category_maps_, self.num_features_)

    def _transform_vector(self, vector: VectorColumn) -> VectorColumn:
        vector, lookup = vector.require_width(self.num_features_), self._lookup
        if vector.is_sparse:
            # A zero that Spark stores is invalid where none was seen; an omitted one never is.
            entries = vector.csr if lookup.all_have_zero else vector.stored()
            indices, invalid = lookup.find(entries.data, entries.indices)
            data, checked = with_values(entries, indices), vector.replace(data=entries)
        else:
            (data, invalid), checked = self._index_dense(vector), vector
        if self.handle_invalid == "error":
            remedy = "Set handle_invalid to 'keep' or 'skip', or lower max_categories."
            checked.refuse_values(invalid, "which fit did not see there", remedy)
        keep = self.handle_invalid == "keep"
        describe = deferred(_attributes, vector.slots, lookup.slots, lookup.values, keep)
        slots = Slots(vector.width, describe, vector.slots.name)
        drop = _rows_with(invalid, checked) if self.drops_rows else None
        return VectorColumn(vector.name, data, slots, storage=vector.storage_by_row(), drop=drop)

    def _index_dense(self, vector: VectorColumn) -> tuple[np.ndarray, np.ndarray]:
        matrix, lookup = vector.matrix, self._lookup
        data, invalid = np.empty_like(matrix), np.zeros_like(matrix, bool)
        (slots,) = lookup.counts.nonzero()
        chosen = slice(None) if len(slots) == vector.width else slots

        def fill(rows: slice) -> None:
            data[rows] = matrix[rows]
            data[rows, chosen], invalid[rows, chosen] = lookup.find(matrix[rows, chosen], slots)

        map_row_blocks(fill, *matrix.shape)
        if not lookup.all_have_zero and invalid.any():
            omitted = (matrix == 0) & vector.sparse_rows[:, np.newaxis]
            data[omitted], invalid[omitted] = 0, False
        return data, invalid

    @property
    def _refuses_nan(self) -> bool:
        return self.handle_invalid == "error"


def _rows_with(entries: np.ndarray, vector: VectorColumn) -> np.ndarray:
    rows = entry_rows(vector.matrix)[entries] if vector.is_sparse else entries.nonzero()[0]
    return np.bincount(rows, minlength=len(vector)) > 0


class _Lookup(NamedTuple):
    """All the features' categories as one list, sorted by slot and then by value."""

    slots: np.ndarray
    values: np.ndarray
    indices: np.ndarray
    counts: np.ndarray
    distinct: Lookup
    pairs: Lookup
    all_have_zero: bool

    @classmethod
    def of(cls, maps: dict[int, dict[float, int]], width: int) -> _Lookup:
        listed = [(slot, *item) for slot, indices in maps.items() for item in indices.items()]
        triples = np.array(listed, np.float64).reshape(-1, 3)
        positions, values, indices = triples[np.lexsort(triples.T[1::-1])].T
        slots = positions.astype(np.int64)
        distinct, codes = np.unique(values, return_inverse=True)
        counts = np.bincount(slots, minlength=width)
        all_have_zero = np.count_nonzero(values == 0) == len(maps)
        pairs = Lookup(codes * width + slots)
        indices = np.append(indices, 0.0)  # for what is not found
        return cls(slots, values, indices, counts, Lookup(distinct), pairs, all_have_zero)

    def find(self, values: np.ndarray, slots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What each value in the given slots becomes, and which are invalid."""
        found = self.pairs.find(self.distinct.find(values) * len(self.counts) + slots)
        indices, invalid = self.indices.take(found, mode="wrap"), found < 0
        if invalid.any():
            counts = self.counts[slots]
            indices = np.where(invalid, np.where(counts > 0, counts, values), indices)
            invalid &= counts > 0
        return indices, invalid


def _dense_categories(matrix: np.ndarray, most: int) -> dict[int, list[float]]:
    # The first rows are enough to rule out most continuous features.
    head = np.sort(matrix[: 4 * most], axis=0)
    (slots,) = np.nonzero(np.count_nonzero(head[1:] > head[:-1], axis=0) < most)

    def distinct(rows: slice) -> list[np.ndarray]:
        return [np.unique(values)[: most + 1] for values in matrix[rows].T[slots]]

    parts = map_row_blocks(distinct, len(matrix), min(len(slots), 16), 1 << 18)
    found = parts[0] if len(parts) == 1 else (np.unique(np.concatenate(p)) for p in zip(*parts))
    return {int(s): values.tolist() for s, values in zip(slots, found) if len(values) <= most}


def _sparse_categories(matrix: CSR, most: int) -> dict[int, list[float]]:
    n_rows, width = matrix.shape
    slots, values, _ = distinct_entries(matrix)
    slots, values = slots[values != 0], values[values != 0]
    has_zero = np.bincount(matrix.indices[matrix.data != 0], minlength=width) < n_rows
    ends = slots.searchsorted(np.arange(width + 1))
    return {
        slot: [0.0] * int(has_zero[slot]) + values[ends[slot] : ends[slot + 1]].tolist()
        for slot in np.flatnonzero(np.diff(ends) + has_zero <= most).tolist()
    }


@stored_as("indexed")
def _attributes(given: Slots, slots: np.ndarray, values: np.ndarray, keep: bool) -> list[Attribute]:
    labels: dict[int, list[str]] = {}
    for slot, value in zip(slots.tolist(), values.tolist()):
        labels.setdefault(slot, []).append(spell_float(value))
    attributes = list(given.attributes)
    for slot, texts in labels.items():
        name = attributes[slot].name
        if len(texts) == 2 and not keep:
            attributes[slot] = Attribute(BINARY, name, text_array(texts))
        else:
            attributes[slot] = Attribute(NOMINAL, name, text_array(texts + [UNKNOWN] * keep), False)
    return attributes
