"""Some trees that grow together, so that small ones share each array operation."""

from collections.abc import Iterator

import numpy as np

from skspark.models.trees.training.criterion import Visits
from skspark.models.trees.training.nodes import finished_trees, node_dtype
from skspark.models.trees.training.screen import Screen
from skspark.models.trees.training.splits import Splitter
from skspark.models.trees.tree import Tree

# The nodes that are measured in one go have about this many sums in their histograms.
_MAX_SUMS = 1 << 20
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
        self._screen = Screen(splitter, kept_sums)
        n_trees, n_rows = counts.shape
        counts = np.ascontiguousarray(counts)
        self._counts = None if (counts == 1).all() else counts
        most_nodes = n_trees * min(2 << int(splitter.settings.max_depth), 4 * n_rows) + 2 * n_trees
        # The node that each row has reached in each tree. Outside a sample it is an id of no node.
        self._outside = most_nodes
        roots = np.arange(n_trees, dtype=np.min_scalar_type(most_nodes))[:, np.newaxis]
        self._reached = roots + (counts == 0) * (roots.dtype.type(most_nodes) - roots)
        self._categories = [np.empty((2, 0), np.intp)]

        self._nodes, self._n_nodes = np.zeros(64 * n_trees, node_dtype(self._criterion.n_sums)), 0
        nodes = self._new_nodes(n_trees)
        nodes["tree"], nodes["parent"] = nodes["id"], -1
        nodes["sums"] = self._criterion.totals(self._visits(nodes), n_trees).T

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
        is_leaf = (gains <= 0) | (self._splitter.settings.max_depth == 0)
        self._nodes["left"][ids[is_leaf]] = 0
        is_done = is_leaf.repeat(2) | (abs(children["impurity"]) < _PURE)
        is_done |= children["depth"] == self._splitter.settings.max_depth
        return np.where(is_done, -1, np.arange(first, self._n_nodes)).reshape(-1, 2)

    def trees(self, prune: bool) -> list[Tree]:
        nodes, categories = self._nodes[: self._n_nodes], np.hstack(self._categories)
        return finished_trees(nodes, categories, self._splitter.bins, self._criterion, prune)

    def predictions(self) -> np.ndarray | None:
        """Each tree's prediction for each row, if every row is in every sample."""
        if self._counts is not None:
            return None
        return self._criterion.prediction(self._nodes["sums"][: self._n_nodes].T).take(
            self._reached
        )

    def _new_nodes(self, count: int) -> np.ndarray:
        start, self._n_nodes = self._n_nodes, self._n_nodes + count
        if self._n_nodes > len(self._nodes):
            self._nodes = np.concatenate([self._nodes, np.zeros(self._n_nodes, self._nodes.dtype)])
        self._nodes["id"][start : self._n_nodes] = np.arange(start, self._n_nodes)
        return self._nodes[start : self._n_nodes]

    def _groups(self, ids: np.ndarray, features: np.ndarray) -> Iterator[Group]:
        """The nodes with the features that are worth measuring, in groups of a handy size."""
        bins, n_sums = self._splitter.bins, self._criterion.n_sums
        is_usable = features >= 0
        if (is_stuck := ~is_usable.any(axis=1)).any():  # Spark then adds their rows up anew
            visits = self._visits(self._nodes[ids[is_stuck]])
            self._nodes["sums"][ids[is_stuck]] = self._criterion.totals(visits, is_stuck.sum()).T
            if is_stuck.all():
                return
        n_features = int(is_usable.sum()) // len(ids)
        (screened,) = self._screen.pays_for(self._nodes[ids], n_features).nonzero()
        step = max(1, _MAX_SUMS // (n_sums * len(bins.edges)))
        for start in range(0, len(screened), step):
            some = screened[start : start + step]
            nodes, usable = self._nodes[ids[some]], is_usable[some]
            own = np.where(usable, features[some], features[some].max(axis=1, keepdims=True))
            worthy = self._screen.shortlist(nodes, own, self._visits_without_squares)
            worthy[np.arange(len(some)), usable.argmax(axis=1)] |= nodes["depth"] == 0
            is_usable[some] &= worthy
        for positions, chosen in _rectangles(features, is_usable):
            n_bins = bins.slot_sizes[bins.slots[chosen]].max()
            step = max(1, _MAX_SUMS // (n_sums * n_bins * chosen.shape[1]))
            for start in range(0, len(positions), step):
                yield ids[positions[start : start + step]], chosen[start : start + step]

    def _split_group(self, ids: np.ndarray, features: np.ndarray) -> None:
        nodes, bins = self._nodes[ids], self._splitter.bins
        places, visits = self._locate(nodes, squares=True)
        splits, visited = self._splitter.best_splits(nodes, features, visits)
        nodes["gain"], nodes["feature"] = splits.gain, splits.feature
        last_left = (~splits.goes_right).sum(axis=1) - 1
        nodes["threshold"] = bins.edges.take(
            bins.first_cell[splits.feature] + last_left, mode="clip"
        )
        self._nodes[ids] = nodes
        for child, sums in ((nodes["left"], splits.left), (nodes["left"] + 1, splits.right)):
            self._nodes["sums"][child] = sums.T
            self._nodes["impurity"][child] = self._criterion.impurity(
                sums, self._criterion.weight(sums)
            )
        n_bins = splits.goes_right.shape[1]
        if (arity := bins.arity[splits.feature]).any():
            owners, left = np.nonzero(
                ~splits.goes_right & (np.arange(n_bins) < arity[:, np.newaxis])
            )
            self._categories.append(np.array([ids[owners], left]))

        stays = (splits.gain <= 0) | (self._splitter.settings.max_depth == 0)
        children = nodes["left"][:, np.newaxis] + splits.goes_right
        moves = np.where(stays[:, np.newaxis], ids[:, np.newaxis], children)
        moves = moves.astype(self._reached.dtype)
        self._reached.ravel()[places] = moves.take(visits.owners * n_bins + visited)

    def _visits(self, nodes: np.ndarray) -> Visits:
        return self._locate(nodes, squares=True)[1]

    def _visits_without_squares(self, nodes: np.ndarray) -> Visits:
        return self._locate(nodes, squares=False)[1]

    def _locate(self, nodes: np.ndarray, squares: bool) -> tuple[np.ndarray, Visits]:
        """Where the nodes' rows are among those of all the trees, and their visits."""
        position_of = np.full(self._n_nodes + 1, -1, np.int32)
        position_of[nodes["id"]] = np.arange(len(nodes))
        owners = position_of.take(self._reached.ravel(), mode="clip")
        (places,) = np.nonzero(owners >= 0)
        owners = owners.take(places).astype(np.intp)
        rows = places
        if len(self._reached) > 1:
            rows = places - (nodes["tree"] * self._reached.shape[1]).take(owners)
        counts = 1.0 if self._counts is None else self._counts.take(places)
        return places, self._criterion.visits(rows, owners, counts, squares)


def _rectangles(features: np.ndarray, is_chosen: np.ndarray) -> Iterator[Group]:
    """Rows with about as many chosen features, and those features. The last fills a row up."""
    if is_chosen.all():
        yield np.arange(len(features)), features
        return
    counts = is_chosen.sum(axis=1)
    chosen, starts = features[is_chosen], counts.cumsum() - counts
    magnitudes = np.frexp(counts - 0.5)[1] * (counts > 0) - (counts == 0)
    for magnitude in np.unique(magnitudes[counts > 0]):
        (rows,) = np.nonzero(magnitudes == magnitude)
        columns = np.minimum(np.arange(counts[rows].max()), counts[rows, np.newaxis] - 1)
        yield rows, chosen[starts[rows, np.newaxis] + columns]
