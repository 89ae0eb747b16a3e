"""Some trees that grow together, so that small ones share each array operation."""

from collections.abc import Iterator

import numpy as np

from skspark.models.trees.training.nodes import finished_trees, node_dtype
from skspark.models.trees.training.screen import Screen
from skspark.models.trees.training.splits import Splits, Splitter, Visited
from skspark.models.trees.training.visits import Samples, Selection
from skspark.models.trees.tree import Tree
from skspark.numerics import parallel_map

# The nodes that are measured in one go have about this many sums in their histograms.
_MAX_SUMS = 1 << 19
_PURE = np.finfo(np.float64).eps

Group = tuple[np.ndarray, np.ndarray]
"""The ids of some nodes, and a row of as many features for each."""


class Batch:
    """Trees whose roots have the ids 0, 1, 2, ...

    Parameters
    ----------
    splitter : Splitter
        The data and the settings.
    counts : ndarray of shape (n_trees, n_rows)
        How often each tree's sample holds each row.
    kept_sums : int
        How much the screen may keep from one round to the next.
    """

    def __init__(self, splitter: Splitter, counts: np.ndarray, kept_sums: int) -> None:
        self._splitter, self._criterion = splitter, splitter.criterion
        self._samples, n_trees = Samples(self._criterion, counts), len(counts)
        self._screen = Screen(splitter, self._samples, kept_sums)
        self._categories = [np.empty((2, 0), np.intp)]

        self._nodes, self._n_nodes = np.zeros(64 * n_trees, node_dtype(self._criterion.n_sums)), 0
        nodes = self._new_nodes(n_trees)
        nodes["tree"], nodes["parent"] = nodes["id"], -1
        nodes["sums"] = Selection(self._samples, nodes).totals().T

    def split(self, ids: np.ndarray, features: np.ndarray) -> np.ndarray:
        """Split nodes on their rows of `features`, in which -1 is a constant one.

        Return each node's two children, with -1 for one that will not be split in its turn.
        """
        first = self._n_nodes
        children = self._new_nodes(2 * len(ids))
        children["parent"] = ids.repeat(2)
        children["tree"] = self._nodes["tree"][children["parent"]]
        children["depth"] = self._nodes["depth"][children["parent"]] + 1
        self._nodes["left"][ids], self._nodes["gain"][ids] = children["id"][::2], -np.inf
        for group in self._groups(ids, features):
            self._split_group(*group)

        gains = self._nodes["gain"][ids]
        self._nodes["impurity"][ids[gains == -np.inf]] = -1.0  # Spark's mark for no allowed split
        is_leaf = self._stay_leaves(gains)
        self._nodes["left"][ids[is_leaf]] = 0
        is_done = is_leaf.repeat(2) | (abs(children["impurity"]) < _PURE)
        is_done |= children["depth"] == self._splitter.settings.max_depth
        return np.where(is_done, -1, np.arange(first, self._n_nodes)).reshape(-1, 2)

    def trees(self, prune: bool) -> list[Tree]:
        nodes, categories = self._nodes[: self._n_nodes], np.hstack(self._categories)
        return finished_trees(nodes, categories, self._splitter.bins, self._criterion, prune)

    def predictions(self) -> np.ndarray | None:
        """Each tree's prediction for each row in turn, if every row is in every sample."""
        if self._samples.counts is not None:
            return None
        by_node = self._criterion.prediction(self._nodes["sums"][: self._n_nodes].T)
        return by_node.take(self._samples.reached)

    def _new_nodes(self, count: int) -> np.ndarray:
        start, self._n_nodes = self._n_nodes, self._n_nodes + count
        self._samples.make_room(self._n_nodes)
        if self._n_nodes > len(self._nodes):
            earlier, self._nodes = self._nodes, np.zeros(2 * self._n_nodes, self._nodes.dtype)
            self._nodes.view(np.uint8)[: earlier.nbytes] = earlier.view(np.uint8)
        self._nodes["id"][start : self._n_nodes] = np.arange(start, self._n_nodes)
        return self._nodes[start : self._n_nodes]

    def _groups(self, ids: np.ndarray, features: np.ndarray) -> Iterator[Group]:
        """The nodes with the features that are worth measuring, in groups of a handy size."""
        bins, n_sums = self._splitter.bins, self._criterion.n_sums
        is_usable = features >= 0
        if (is_stuck := ~is_usable.any(axis=1)).any():  # Spark then adds their rows up anew
            stuck = self._nodes.take(ids[is_stuck])
            self._nodes["sums"][stuck["id"]] = Selection(self._samples, stuck).totals().T
            if is_stuck.all():
                return
        n_features = int(is_usable.sum()) // len(ids)
        (screened,) = self._screen.pays_for(self._nodes.take(ids), n_features).nonzero()
        step = max(1, _MAX_SUMS // (n_sums * len(bins.edges)))
        for start in range(0, len(screened), step):
            some = screened[start : start + step]
            nodes, usable = self._nodes.take(ids[some]), is_usable[some]
            own = np.where(usable, features[some], features[some].max(axis=1, keepdims=True))
            worthy = self._screen.shortlist(nodes, own)
            worthy[np.arange(len(some)), usable.argmax(axis=1)] |= nodes["depth"] == 0
            is_usable[some] &= worthy
        for positions, chosen in _rectangles(features, is_usable):
            n_bins = bins.slot_sizes[bins.slots[chosen]].max()
            step = max(1, _MAX_SUMS // (n_sums * n_bins * chosen.shape[1]))
            for start in range(0, len(positions), step):
                yield ids[positions[start : start + step]], chosen[start : start + step]

    def _split_group(self, ids: np.ndarray, features: np.ndarray) -> None:
        nodes, bins, criterion = self._nodes.take(ids), self._splitter.bins, self._criterion
        rows = Selection(self._samples, nodes)
        splits, visited = self._splitter.best_splits(nodes, features, rows)
        chosen, goes_left = splits.feature, ~splits.goes_right
        last_left = bins.first_cell[chosen] + goes_left.sum(axis=1) - 1
        nodes["gain"], nodes["feature"] = splits.gain, chosen
        nodes["threshold"] = bins.edges.take(last_left, mode="clip")
        self._nodes.put(ids, nodes)
        if (arity := bins.arity[chosen, np.newaxis]).any():
            owners, categories = np.nonzero(goes_left & (np.arange(goes_left.shape[1]) < arity))
            self._categories.append(np.array([ids[owners], categories]))
        children = np.concatenate([nodes["left"], nodes["left"] + 1])
        sums = np.concatenate([splits.left, splits.right], axis=1)
        self._nodes["sums"][children] = sums.T
        self._nodes["impurity"][children] = criterion.impurity(sums, criterion.weight(sums))
        is_last = (nodes["depth"] + 1 == self._splitter.settings.max_depth).all()
        if not is_last or self._samples.counts is None:  # only `predictions` reads the last level
            self._move_rows(nodes, splits, visited, rows.size)

    def _move_rows(self, nodes: np.ndarray, splits: Splits, visited: Visited, size: int) -> None:
        """Send the rows of the nodes that are split on to the children."""
        reached, n_bins = self._samples.reached, splits.goes_right.shape[1]
        moves = (nodes["left"][:, np.newaxis] + splits.goes_right).astype(reached.dtype)
        stays = self._stay_leaves(splits.gain)
        moves[stays] = nodes["id"][stays, np.newaxis]

        def move(position: int) -> None:
            (places, rows, owners, *_), bins = visited[position]
            if bins is None:
                bins = self._splitter.cells.bins_at(rows, splits.feature[:, np.newaxis], owners)
            reached[places] = moves.take(owners * n_bins + bins.ravel())

        parallel_map(move, range(len(visited)), size)

    def _stay_leaves(self, gains: np.ndarray) -> np.ndarray:
        return (gains <= 0) | (self._splitter.settings.max_depth == 0)


def _rectangles(features: np.ndarray, is_chosen: np.ndarray) -> Iterator[Group]:
    """Rows with about as many chosen features, and those features. The last fills a row up."""
    if is_chosen.all():
        yield np.arange(len(features)), features
        return
    counts = is_chosen.sum(axis=1)
    chosen, starts = features[is_chosen], counts.cumsum() - counts
    magnitudes = np.ceil(np.log2(counts))  # 1, 2, up to 4, up to 8, ...
    for magnitude in np.unique(magnitudes[counts > 0]):
        (rows,) = np.nonzero(magnitudes == magnitude)
        columns = np.minimum(np.arange(counts[rows].max()), counts[rows, np.newaxis] - 1)
        yield rows, chosen[starts[rows, np.newaxis] + columns]
