"""A quick estimate of every feature's best gain, which rules most features out.

It adds rows up in any order, passes over zeros, and takes a node's sums from those of its parent
and its sibling. That changes the last bits, so the features that come within rounding of the best
are then measured as Spark measures them.
"""

import numpy as np

from skspark.models.trees.training.splits import Splitter
from skspark.models.trees.training.visits import Histogram, Samples, Selection
from skspark.numerics.blocks import parallel_map, thread_count

# The time to find a row, to estimate the gain at a cell, and to start at all. The unit is the time
# to add up one entry.
_ROW_COST, _CELL_COST, _START_COST = 8, 12, 150_000


class Screen:
    """The screen of one batch of trees. It keeps up to `capacity` sums for the next round."""

    def __init__(self, splitter: Splitter, samples: Samples, capacity: int) -> None:
        self._splitter, self._criterion, self._bins = splitter, splitter.criterion, splitter.bins
        self._samples, self._capacity = samples, capacity
        self._parent_sums: np.ndarray = np.empty(0)
        self._position_of: np.ndarray = np.full(1, -1)
        """Where each node is among those sums, or -1. It starts at the roots' parent, -1."""

    def pays_for(self, nodes: np.ndarray, n_features: int) -> np.ndarray:
        """Which of the nodes are quicker to screen than to measure on so many features."""
        cells, n_cells = self._splitter.cells, len(self._bins.edges)
        n_spared = n_features * np.mean(self._bins.arity <= 2) - 1
        per_row = n_spared * (1 + cells.lookup_cost) - 0.7 * cells.entries_per_row - _ROW_COST
        per_node = n_features * self._bins.sizes.max() * 2 - n_cells * _CELL_COST
        saving = self._criterion.count(nodes["sums"].T) * per_row + per_node
        return (saving > 0) & (saving[saving > 0].sum() > _START_COST)

    def shortlist(self, nodes: np.ndarray, features: np.ndarray) -> np.ndarray:
        """Which of each node's `features` may hold its best split."""
        criterion, bins, splitter = self._criterion, self._bins, self._splitter
        totals = np.ascontiguousarray(nodes["sums"].T)
        if not criterion.n_classes:
            totals[2] = 0  # the squares cancel out of every gain
        left = self._left_sums(self._histograms(nodes), totals)
        impurity = criterion.impurity(totals, criterion.weight(totals))[:, np.newaxis]
        gains, weight, count = criterion.gains(left, totals[..., np.newaxis] - left, impurity)

        def best(min_weight: float) -> np.ndarray:
            allowed = (count >= splitter.settings.min_instances_per_node) & (weight >= min_weight)
            largest = np.maximum.reduceat(np.where(allowed, gains, -np.inf), bins.first_cell, 1)
            return np.take_along_axis(largest, features, 1)

        # Sums are off by a share of the root's at most, since they come from it by subtraction.
        slack = 8 * np.finfo(float).eps * (len(criterion.labels) + len(bins.sizes))
        slack *= criterion.total_weight
        doubt = slack if criterion.is_weighted else 0
        surely = best(splitter.min_weight + doubt)
        possibly = best(splitter.min_weight - doubt) if doubt else surely
        scale = 64 if criterion.n_classes else criterion.largest_label**2
        tolerance = slack * scale / criterion.weight(totals)
        is_judged = (bins.arity <= 2)[features]  # more categories have no fixed order
        needed = np.where(is_judged, surely, -np.inf).max(axis=1) - tolerance
        is_out = (possibly < needed[:, np.newaxis]) | (possibly == -np.inf)
        return ~(is_out & is_judged)

    def _histograms(self, nodes: np.ndarray) -> np.ndarray:
        """The sums for each node and cell. Of two siblings only the smaller is read."""
        order = np.lexsort((self._criterion.count(nodes["sums"].T), nodes["parent"]))
        parents = nodes["parent"][order]
        kept = self._position_of.take(parents[1:] + 1, mode="clip")
        (twins,) = np.nonzero((parents[1:] == parents[:-1]) & (kept >= 0))
        smaller, larger = order[twins], order[twins + 1]
        read = np.delete(np.arange(len(nodes)), larger)
        sums = np.zeros((self._criterion.n_sums, len(nodes), len(self._bins.edges)))
        partial = self._add_up(Selection(self._samples, nodes.take(read)))
        stored = [i for i in range(len(sums)) if self._criterion.n_classes or i != 2]  # no squares
        sums[np.c_[stored], read] = partial
        if len(twins):
            sums[:, larger] = self._parent_sums[:, kept[twins]] - sums[:, smaller]
        if sums.size <= self._capacity:
            self._parent_sums, self._position_of = sums, np.full(nodes["id"].max() + 3, -1)
            self._position_of[nodes["id"] + 1] = np.arange(len(nodes))
        return sums

    def _add_up(self, rows: Selection) -> np.ndarray:
        cells, n_cells = self._splitter.cells, len(self._bins.edges)
        blocks = rows.blocks(cells.entries_per_row)

        def add(share: list[slice]) -> np.ndarray:
            histogram = Histogram(rows, rows.n_nodes * n_cells, squares=False)
            offsets = cells.offsets(histogram.first_cells(n_cells))
            for block in share:
                visits = rows.visits(block, squares=False)
                entries = cells.entries(visits.rows, offsets.take(visits.keys, axis=0))
                histogram.add(visits.terms, *entries)
            return histogram.sums()

        n_shares = min(thread_count(), len(blocks))
        shares = [blocks[first::n_shares] for first in range(n_shares)]
        first, *others = parallel_map(add, shares, int(rows.size * cells.entries_per_row))
        return sum(others, first).reshape(-1, rows.n_nodes, n_cells)

    def _left_sums(self, sums: np.ndarray, totals: np.ndarray) -> np.ndarray:
        """The running sums within each feature, with the rows that it lacks in its bin for 0."""
        first, zero = self._bins.first_cell, self._bins.first_cell + self._bins.zero_bin
        left = sums.copy()
        left[..., zero] += totals[..., np.newaxis] - np.add.reduceat(sums, first, axis=2)
        left[..., first[1:]] -= totals[..., np.newaxis]  # which starts each feature from 0 again
        return np.cumsum(left, axis=2, out=left)
