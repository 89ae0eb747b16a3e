"""The best split of each of some nodes, with Spark's sums to the last bit."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from skspark.models.trees.training.bins import Bins
from skspark.models.trees.training.cells import Cells
from skspark.models.trees.training.criterion import Criterion
from skspark.models.trees.training.settings import Settings
from skspark.models.trees.training.visits import Histogram, Selection, Visits
from skspark.numerics import map_row_blocks
from skspark.numerics.blocks import map_in_waves
from skspark.table import NO_ROWS

# From this many sums in a bin, adding bin after bin is quicker than NumPy's cumsum.
_MANY_SUMS = 400

Visited = list[tuple[Visits, np.ndarray | None]]
"""Each block of visits, without its terms. If there was one feature to a node, also their bins."""


class Splits(NamedTuple):
    """A split for each node. Where none is allowed the gain is -inf, and the rest means nothing."""

    gain: np.ndarray
    feature: np.ndarray
    goes_right: np.ndarray
    """For each node and each bin of its feature."""
    left: np.ndarray
    right: np.ndarray
    """The sums of each side."""


@dataclass
class Splitter:
    """Tries every candidate of the features that it is given."""

    settings: Settings
    bins: Bins
    cells: Cells
    criterion: Criterion

    @property
    def min_weight(self) -> float:
        return self.settings.min_weight_fraction_per_node * self.criterion.total_weight

    def best_splits(
        self, nodes: np.ndarray, features: np.ndarray, rows: Selection
    ) -> tuple[Splits, Visited]:
        """The first best among each node's row of `features`, and the bins of the rows.

        It gives the roots among the `nodes` the sums and the impurity that Spark gives them.
        """
        (n_nodes, k), criterion = features.shape, self.criterion
        # A candidate is a bin, or a subset of the categories, of one pair of a node and a feature.
        pairs = features.ravel()
        n_bins = int(np.maximum(self.bins.sizes[pairs], self._n_subsets(pairs)).max())
        visited, sums = self._histograms(features, rows, n_bins)
        ranks = self._sort_categories(sums, pairs)
        is_candidate = criterion.count(sums) > 0  # an empty bin only repeats the split before it
        _accumulate_bins(sums)
        totals = sums[:, -1].copy()
        if self.bins.is_unordered[pairs].any():
            self._try_subsets(sums, totals, is_candidate, features, rows)
        if (is_root := nodes["depth"] == 0).any():
            first = sums[:, 0, ::k] + (totals[:, ::k] - sums[:, 0, ::k])
            nodes["sums"][is_root] = first.T[is_root]
            nodes["impurity"][is_root] = criterion.impurity(first, criterion.weight(first))[is_root]

        gains = self._gains(sums, totals, is_candidate, nodes["impurity"].repeat(k))
        gains = gains.reshape(n_nodes, -1)
        best = gains.argmax(axis=1)
        gain = gains[np.arange(n_nodes), best]
        gain[gain < self.settings.min_info_gain] = -np.inf
        choice, candidate = np.divmod(best, n_bins)
        pair = np.arange(n_nodes) * k + choice
        left, goes_right = sums[:, candidate, pair], ranks[pair] > candidate[:, np.newaxis]
        if (subsets := self.bins.is_unordered[pairs[pair]]).any():
            members = candidate[subsets, np.newaxis] + 1 >> np.arange(n_bins).clip(max=63)
            goes_right[subsets] = members % 2 == 0
        return Splits(gain, pairs[pair], goes_right, left, totals[:, pair] - left), visited

    def _histograms(
        self, features: np.ndarray, rows: Selection, n_bins: int
    ) -> tuple[Visited, np.ndarray]:
        """The bins of the rows, and the sums for each bin and pair."""
        k, histogram = features.shape[1], Histogram(rows, n_bins * features.size)
        pairs = histogram.first_cells(k)[:, np.newaxis] + np.arange(k, dtype=np.int32)

        def look_up(block: slice) -> tuple[Visits, np.ndarray, np.ndarray]:
            visits = rows.visits(block)
            bins = self.cells.bins_at(visits.rows, features, visits.owners)
            cells = np.multiply(bins, features.size, dtype=np.int32)
            cells += pairs.take(visits.keys, axis=0)
            return visits, bins, cells

        visited = []
        for visits, bins, cells in map_in_waves(look_up, rows.blocks(k), 4 * rows.size * k):
            histogram.add(visits.terms, cells)
            visited.append((visits._replace(terms=NO_ROWS, keys=NO_ROWS), bins if k == 1 else None))
        return visited, histogram.sums().reshape(-1, n_bins, features.size)

    def _sort_categories(self, sums: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        """Put categories in the order whose beginnings are tried. Return the rank of each bin."""
        n_bins = sums.shape[1]
        ranks = np.broadcast_to(np.arange(n_bins, dtype=np.int32), (len(pairs), n_bins))
        arity = np.where(self.bins.is_unordered[pairs], 0, self.bins.arity[pairs])
        if not arity.any():
            return ranks
        ranks = ranks.copy()
        # One-hot features go apart, or they would be padded to the most categories.
        for chosen in map(np.flatnonzero, (arity == 2, arity > 2)):
            if len(chosen):
                count = arity[chosen].max()
                keys = self.criterion.category_keys(sums[:, :count, chosen])
                order = keys.argsort(axis=0, kind="stable")
                sums[:, :count, chosen] = sums[:, order, chosen]
                ranks[chosen, order] = np.arange(count)[:, np.newaxis]
        return ranks

    def _n_subsets(self, features: np.ndarray) -> np.ndarray:
        return self.bins.slot_sizes[self.bins.slots[features]] * self.bins.is_unordered[features]

    def _try_subsets(
        self,
        sums: np.ndarray,
        totals: np.ndarray,
        is_candidate: np.ndarray,
        features: np.ndarray,
        rows: Selection,
    ) -> None:
        """For unordered features, make candidate i the categories whose bits are set in i + 1."""
        n_subsets, k = self._n_subsets(features.ravel()), features.shape[1]
        (pairs,) = n_subsets.nonzero()
        subsets = np.arange(1, n_subsets.max() + 1)
        is_candidate[:, pairs] = np.arange(len(is_candidate))[:, np.newaxis] < n_subsets[pairs]
        if not self.criterion.is_weighted:  # then the sums are whole, and any order gives them
            categories = np.arange(int(subsets[-1]).bit_length())
            each = np.diff(sums[:, : len(categories), pairs], axis=1, prepend=0)
            sums[:, : len(subsets), pairs] = (subsets[:, np.newaxis] >> categories & 1) @ each
            return
        totals[:, pairs] = rows.totals()[:, pairs // k]
        histogram = Histogram(rows, len(subsets) * features.size)
        for visits in map(rows.visits, rows.blocks(k)):
            entries, choices = n_subsets.reshape(features.shape)[visits.owners].nonzero()
            own = self.cells.bins_at(visits.rows, features, visits.owners)[entries, choices]
            cells = histogram.first_cells(k)[visits.keys[entries]] + choices.astype(np.int32)
            for subset in subsets.tolist():
                (members,) = np.nonzero(subset >> own.astype(np.intp) & 1)
                first = (subset - 1) * features.size
                histogram.add(visits.terms[entries[members]], cells[members] + first)
        by_subset = histogram.sums().reshape(len(sums), len(subsets), -1)
        sums[:, : len(subsets), pairs] = by_subset[:, :, pairs]

    def _gains(
        self, sums: np.ndarray, totals: np.ndarray, is_candidate: np.ndarray, impurity: np.ndarray
    ) -> np.ndarray:
        """The gain for each pair and candidate, or -inf."""
        n_bins, n_pairs = is_candidate.shape
        gains, flat = np.full(n_pairs * n_bins, -np.inf), sums.reshape(len(sums), -1)
        candidates = np.flatnonzero(is_candidate)

        def measure(block: slice) -> None:
            bins = candidates[block] // n_pairs
            pairs = candidates[block] - bins * n_pairs
            left = flat.take(candidates[block], axis=1)
            right = totals.take(pairs, axis=1) - left
            gain, weight, count = self.criterion.gains(left, right, impurity.take(pairs))
            is_allowed = (count >= self.settings.min_instances_per_node) & (
                weight >= self.min_weight
            )
            gains[pairs * n_bins + bins] = np.where(is_allowed, gain, -np.inf)

        map_row_blocks(measure, len(candidates), len(sums))
        return gains


def _accumulate_bins(sums: np.ndarray) -> None:
    if sums[:, 0].size < _MANY_SUMS:
        sums.cumsum(axis=1, out=sums)
        return
    for position in range(1, sums.shape[1]):
        sums[:, position] += sums[:, position - 1]
