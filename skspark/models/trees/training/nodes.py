"""The nodes of growing trees, and the finished trees that they become."""

import numpy as np

from skspark.models.trees.training.bins import Bins
from skspark.models.trees.training.criterion import Criterion
from skspark.models.trees.tree import Tree
from skspark.numerics import row_pointers


def node_dtype(n_sums: int) -> np.dtype:
    """A node's record. Its right child follows the `left` one, and a leaf has 0 for that."""
    whole = [(name, np.intp) for name in ("id", "parent", "tree", "depth", "left", "feature")]
    real = [(name, np.float64) for name in ("impurity", "gain", "threshold")]
    return np.dtype([*whole, *real, ("sums", np.float64, (n_sums,))])


def finished_trees(
    nodes: np.ndarray, categories: np.ndarray, bins: Bins, criterion: Criterion, prune: bool
) -> list[Tree]:
    """The trees in Spark's form. A column of `categories` is a node's id and a left category."""
    sums, left = nodes["sums"].T, nodes["left"].copy()
    prediction = criterion.prediction(sums)
    (split,) = left.nonzero()
    depths = nodes["depth"][split]
    levels = [split[depths == depth] for depth in range(depths.max(initial=-1) + 1)]
    sizes = np.ones(len(nodes), np.intp)
    for level in reversed(levels):
        first, second = left[level], left[level] + 1
        sizes[level] += sizes[first] + sizes[second]
        if prune:  # two leaves that predict the same become one
            merged = level[(sizes[level] == 3) & (prediction[first] == prediction[second])]
            prediction[merged], sizes[merged], left[merged] = prediction[left[merged]], 1, 0

    # The nodes of all the trees in one row, each before its left and then its right descendants.
    n_trees = int(nodes["tree"].max()) + 1
    starts, places = row_pointers(sizes[:n_trees]), np.full(len(nodes), -1)
    places[:n_trees] = starts[:-1]
    for level in levels:
        level = level[left[level] > 0]
        places[left[level]] = places[level] + 1
        places[left[level] + 1] = places[level] + 1 + sizes[left[level]]
    (kept,) = np.nonzero(places >= 0)
    order = np.empty_like(kept)
    order[places[kept]] = kept

    nodes, is_split = nodes.take(order), left[order] > 0
    ids = np.arange(len(order)) - starts[nodes["tree"]]
    arity = np.zeros(len(order), np.intp)
    slots = np.full(len(order), -1)
    features = nodes["feature"][is_split]
    arity[is_split], slots[is_split] = bins.arity[features], bins.slots[features]
    owners, values = categories[:, left[categories[0]] > 0]
    (continuous,) = np.nonzero(is_split & (arity == 0))
    owners = np.append(places[owners], continuous)
    values = np.append(values, nodes["threshold"][continuous])[owners.argsort(kind="stable")]
    stats, n_values = nodes["sums"][:, : criterion.n_stats], np.bincount(owners, minlength=len(ids))
    fields = {
        "id": ids,
        "prediction": prediction[order],
        "impurity": nodes["impurity"],
        "rawCount": criterion.count(nodes["sums"].T).astype(np.int64),
        "gain": np.where(is_split, nodes["gain"], -1.0),
        "leftChild": np.where(is_split, ids + 1, -1),
        "rightChild": np.where(is_split, ids + 1 + sizes[left[order]], -1),
        "split.featureIndex": slots,
        "split.numCategories": np.where(arity, arity, -1),
    }

    def tree(own: slice, split_values: np.ndarray) -> Tree:
        lists = {
            "impurityStats": (stats[own].ravel(), np.full(len(ids[own]), criterion.n_stats)),
            "split.leftCategoriesOrThreshold": (split_values, n_values[own]),
        }
        return Tree.from_plain({name: array[own] for name, array in fields.items()} | lists)

    value_starts = row_pointers(n_values)[starts]
    return list(map(tree, map(slice, starts, starts[1:]), np.split(values, value_starts[1:-1])))
