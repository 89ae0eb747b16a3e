"""Which rows have reached which nodes, and their sums."""

from typing import NamedTuple

import numpy as np

from skspark.models.trees.training.criterion import Criterion
from skspark.numerics.blocks import take_rows
from skspark.numerics.scatter import add_to_cells

# A block has up to this many rows, or as many as give about this many entries.
_BLOCK_ROWS, _BLOCK_ENTRIES = 1 << 16, 1 << 18


class Visits(NamedTuple):
    """Some rows in some nodes. A row may be in several trees, and each node's are in order."""

    places: np.ndarray | slice
    """Where they are among the rows of all the trees."""
    rows: np.ndarray | slice
    owners: np.ndarray
    """The position of each one's node."""
    terms: np.ndarray
    """A row of what each adds to the sums."""
    keys: np.ndarray
    """The owner, and for a classifier also the class, as one number."""


class Samples:
    """The rows of some trees, from how often each tree's sample holds each row."""

    def __init__(self, criterion: Criterion, counts: np.ndarray) -> None:
        self.criterion, self.n_rows = criterion, counts.shape[1]
        self.counts = None if (counts == 1).all() else counts
        ids = np.arange(len(counts), dtype=np.min_scalar_type(len(counts)))[:, np.newaxis]
        self.reached = np.maximum(ids, (counts == 0) * ~ids.dtype.type(0)).ravel()
        """The id of the node that each row has reached, tree after tree.

        A row outside a tree's sample has the largest number that the dtype holds.
        """

    def make_room(self, n_nodes: int) -> None:
        """Widen `reached` if need be. It is most of a forest's memory, so it starts narrow."""
        if n_nodes > (outside := np.iinfo(self.reached.dtype).max):
            dtype = np.min_scalar_type(n_nodes)
            self.reached = np.maximum(self.reached, (self.reached == outside) * ~dtype.type(0))


class Selection:
    """The rows of some nodes, a block at a time."""

    def __init__(self, samples: Samples, nodes: np.ndarray) -> None:
        self._samples, self.criterion, self.n_nodes = samples, samples.criterion, len(nodes)
        self._position_of = np.full(nodes["id"].max() + 2, -1)
        self._position_of[nodes["id"]] = np.arange(len(nodes))
        self._tree_starts = nodes["tree"] * samples.n_rows
        # At the roots this is not known yet. It only sizes the blocks.
        self.size = int(self.criterion.count(nodes["sums"].T).sum()) or len(samples.reached)

    def blocks(self, entries_per_row: float) -> list[slice]:
        start, stop = self._tree_starts.min(), self._tree_starts.max() + self._samples.n_rows
        n_visits = min(_BLOCK_ROWS, _BLOCK_ENTRIES / entries_per_row)
        step = int(n_visits * max((stop - start) / self.size, 1)) + 1
        return [slice(first, min(first + step, stop)) for first in range(start, stop, step)]

    def visits(self, block: slice, squares: bool = True) -> Visits:
        samples, criterion = self._samples, self.criterion
        owners = self._position_of.take(samples.reached[block], mode="clip")
        places: np.ndarray | slice = block
        rows: np.ndarray | slice = block
        is_inside, is_first_tree = owners >= 0, block.stop <= samples.n_rows
        if not (is_first_tree and is_inside.all()):
            (inside,) = is_inside.nonzero()
            owners, places = owners.take(inside), inside + block.start
            rows = places if is_first_tree else places - self._tree_starts.take(owners)
        counts = None if samples.counts is None else take_rows(samples.counts.ravel(), places)
        keys = owners
        if criterion.n_classes:
            keys = np.multiply(take_rows(criterion.labels, rows), self.n_nodes, dtype=np.intp)
            keys += owners
        return Visits(places, rows, owners, criterion.terms(rows, counts, squares), keys)

    def totals(self) -> np.ndarray:
        """The sums of each node."""
        histogram = Histogram(self, self.n_nodes)
        for visits in map(self.visits, self.blocks(1)):
            histogram.add(visits.terms, visits.keys.astype(np.int32))
        return histogram.sums()


class Histogram:
    """Sums in `size` cells, to which rows are added in the order that they come in."""

    def __init__(self, rows: Selection, size: int, squares: bool = True) -> None:
        criterion = rows.criterion
        self._criterion, self._size, self._n_nodes = criterion, size, rows.n_nodes
        n_terms = (1 if criterion.n_classes else 2 + squares) + criterion.is_weighted
        self._sums = np.zeros((size * max(criterion.n_classes, 1), n_terms))

    def first_cells(self, stride: int) -> np.ndarray:
        """For each of the visits' `keys`, its first cell, if each node has `stride` of them."""
        classes = np.arange(max(self._criterion.n_classes, 1), dtype=np.int32) * self._size
        return np.add.outer(classes, np.arange(self._n_nodes, dtype=np.int32) * stride).ravel()

    def add(self, terms: np.ndarray, cells: np.ndarray, ends: np.ndarray | None = None) -> None:
        """Add each row of terms to ``cells[ends[i]:ends[i + 1]]``, or else to its row of cells."""
        if ends is None and len(terms):
            ends = np.arange(0, cells.size + 1, cells.size // len(terms), dtype=np.int32)
        if ends is not None:
            add_to_cells(self._sums, terms, cells.ravel(), ends)

    def sums(self) -> np.ndarray:
        """A row for each sum."""
        if not self._criterion.n_classes:
            return np.ascontiguousarray(self._sums.T)
        by_class = self._sums.reshape(self._criterion.n_classes, self._size, -1)
        if not self._criterion.is_weighted:
            return by_class[:, :, 0]
        return np.vstack([by_class[:, :, 0], by_class[:, :, 1].sum(axis=0)])
