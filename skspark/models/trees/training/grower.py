"""The one grower behind all the tree models. It splits nodes in the order that Spark does."""

from collections.abc import Callable

import numpy as np

from skspark.jvm.map_order import map_order
from skspark.jvm.poisson import poisson_variates
from skspark.jvm.random import as_long
from skspark.jvm.xorshift import XorShiftRandom
from skspark.models.training import TrainingRows
from skspark.models.trees.training.batch import Batch
from skspark.models.trees.training.bins import Bins, require_known_categories
from skspark.models.trees.training.cells import sparse_if_mostly_zero, to_cells
from skspark.models.trees.training.criterion import Criterion
from skspark.models.trees.training.settings import MAX_ROW_COUNTS, Settings
from skspark.models.trees.training.splits import Splitter
from skspark.models.trees.training.subsets import Subsets
from skspark.numerics import MAX_CELLS, parallel_map, require_within

# A batch has as many trees as give it about this many rows.
_BATCH_ROWS = 1 << 18
# What all the screens together keep between rounds, and the nodes times features of one round.
_KEPT_SUMS, _ROUND_FEATURES = 1 << 22, 1 << 22
_BLOCK = 1 << 20


def sample_counts(n_trees: int, n_rows: int, rate: float, bootstrap: bool, seed: int) -> np.ndarray:
    """How often each tree's sample holds each row. Spark draws for all the trees, row by row."""
    count, seed = n_rows * n_trees, as_long(seed + 1)
    require_within(count, MAX_ROW_COUNTS, "rows over all trees", "Use fewer trees, or fewer rows.")
    if bootstrap:
        counts = poisson_variates(rate, seed, count)
    elif rate < 1:
        draw = XorShiftRandom(seed).next_doubles
        blocks = [draw(min(_BLOCK, count - start)) < rate for start in range(0, count, _BLOCK)]
        counts = np.concatenate(blocks).view(np.uint8)
    else:
        counts = np.broadcast_to(np.uint8(1), count)
    return np.ascontiguousarray(counts.reshape(n_rows, n_trees).T)


class Grower:
    """Bins the rows once, and then grows any number of forests on them."""

    def __init__(self, settings: Settings, rows: TrainingRows, seed: int) -> None:
        require_known_categories(rows.features)
        matrix = sparse_if_mostly_zero(rows.features.matrix)
        self._settings = settings
        self._bins = Bins(
            rows.features, matrix, rows.weights, rows.n_classes, settings.max_bins, seed
        )
        n_sums = len(self._bins.edges) * max(rows.n_classes, 3)
        require_within(n_sums, MAX_CELLS // 10, "sums for each node", "Lower max_bins.")
        self._cells = to_cells(matrix, self._bins)

    def grow(
        self,
        criterion: Criterion,
        counts: np.ndarray,
        n_features: int,
        seed: int,
        advance: Callable[[int], None],
    ) -> list[Batch]:
        """A tree for each row of `counts`, with so many features to choose from at each node.

        `advance` is told of each level that a tree has gained.
        """
        n_trees, n_rows = counts.shape
        splitter = Splitter(self._settings, self._bins, self._cells, criterion)
        step, width = max(1, _BATCH_ROWS // n_rows), len(self._bins.feature_of)
        starts, kept_sums = range(0, n_trees, step), _KEPT_SUMS * step // max(n_trees, step)
        batches = parallel_map(
            lambda start: Batch(splitter, counts[start : start + step], kept_sums),
            starts,
            counts.size,
        )
        subsets = Subsets(width, n_features, seed) if n_features < width else None

        # Each waiting node's tree and id. The next to be split is the last.
        waiting = np.column_stack([np.arange(n_trees), np.arange(n_trees) % step])
        while len(waiting):
            features = self._next_features(subsets, len(waiting), criterion.n_stats)
            trees, ids = waiting[::-1][: len(features)].T
            children = _split(batches, trees // step, ids, features, step * n_rows)
            distinct, inverse = np.unique(trees, return_inverse=True)
            order = map_order(distinct).argsort()[inverse].argsort(kind="stable")
            new = np.column_stack([trees[order].repeat(2), children[order].ravel()])
            waiting = np.vstack([waiting[: -len(features)], new[new[:, 1] >= 0]])
            advance(len(distinct))
        return batches

    def _next_features(self, subsets: Subsets | None, n_waiting: int, n_stats: int) -> np.ndarray:
        """A row of features for each node of the next round: as many as Spark has memory for."""
        if subsets is None:  # then the order makes no difference
            every = np.arange(len(self._bins.slots), dtype=np.int32)
            n_nodes = min(n_waiting, _ROUND_FEATURES // (len(every) + 1) + 1)
            return np.broadcast_to(every, (n_nodes, len(every)))
        memory, count = int(self._settings.max_memory_in_mb) << 20, 1
        while True:
            count = min(64 * count, n_waiting)
            slots = subsets.peek(count)
            needs = 8 * n_stats * self._bins.slot_sizes.take(slots).sum(axis=1).cumsum()
            if needs[-1] > memory or count == n_waiting:
                break
        fitting = max(1, int(needs.searchsorted(memory, "right")))
        subsets.use(min(fitting + 1, n_waiting))  # Spark also draws for the node that does not fit
        return self._bins.feature_of.take(slots[:fitting])


def _split(
    batches: list[Batch], owners: np.ndarray, ids: np.ndarray, features: np.ndarray, rows_each: int
) -> np.ndarray:
    """Have each node split by the batch that owns it, and return the ids of their children."""
    order, children = owners.argsort(kind="stable"), np.empty((len(ids), 2), np.intp)
    shares = np.split(order, np.flatnonzero(np.diff(owners[order])) + 1)

    def split(share: np.ndarray) -> None:
        children[share] = batches[owners[share[0]]].split(ids[share], features[share])

    parallel_map(split, shares, len(shares) * rows_each * features.shape[1])
    return children
